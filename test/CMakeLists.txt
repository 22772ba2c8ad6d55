find_program(INGOT_LIT NAMES lit lit.py
  HINTS ${LLVM_TOOLS_BINARY_DIR} ${LLVM_TOOLS_BINARY_DIR}/../build/utils/lit REQUIRED)
find_program(INGOT_PYTHON python3 HINTS /usr/bin REQUIRED DOC "A Python 3 that has NumPy")

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND ${INGOT_PYTHON} ${INGOT_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR})
