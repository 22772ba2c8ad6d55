# LLVM and MLIR, which every folder uses. A folder finds its other libraries itself.

find_package(MLIR REQUIRED CONFIG HINTS /usr/lib/llvm-${INGOT_LLVM_VERSION}/lib/cmake/mlir)
if(NOT LLVM_VERSION_MAJOR EQUAL INGOT_LLVM_VERSION)
  message(FATAL_ERROR "ingot needs LLVM ${INGOT_LLVM_VERSION}, but found ${LLVM_VERSION}")
endif()
find_program(INGOT_TABLEGEN mlir-tblgen HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
