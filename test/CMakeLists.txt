find_program(INGOT_LIT NAMES lit lit.py
  HINTS ${LLVM_TOOLS_BINARY_DIR} ${LLVM_TOOLS_BINARY_DIR}/../build/utils/lit REQUIRED)
find_program(INGOT_PYTHON python3 HINTS /usr/bin REQUIRED DOC "A Python 3 that has NumPy")

# Code for AArch64 runs under qemu, with `ingot run --runner build/bin/ingot-runner-aarch64`.
find_program(INGOT_QEMU qemu-aarch64)
if(INGOT_QEMU AND EXISTS /usr/aarch64-linux-gnu/include/c++)
  set(runner ${PROJECT_SOURCE_DIR}/tools/ingot-runner.cpp)
  add_custom_command(OUTPUT aarch64-runner DEPENDS ${runner} ingot-runner
    COMMAND ${INGOT_CLANG} --driver-mode=g++ --target=aarch64-linux-gnu -fuse-ld=lld -std=c++20
            -I${PROJECT_SOURCE_DIR} ${runner} -o aarch64-runner VERBATIM)
  add_custom_target(ingot-runner-aarch64 ALL DEPENDS aarch64-runner)
  configure_file(support/aarch64-runner.sh.in ${PROJECT_BINARY_DIR}/bin/ingot-runner-aarch64 @ONLY)
endif()

# These link a runner with each library, and start an emulator.
foreach(platform musl armv7 windows wasm cortex-m4 cortex-m55)
  configure_file(support/platform-runner.sh.in ${PROJECT_BINARY_DIR}/bin/ingot-runner-${platform} @ONLY)
endforeach()

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND ${INGOT_PYTHON} ${INGOT_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR})

find_package(GTest REQUIRED)
ingot_program(ingot-unit-tests USES IngotView GTest::gtest_main SOURCES
  compiler/frontends/FrontendTest.cpp
  compiler/frontends/tensorflow/formats/FormatsTest.cpp
  compiler/SessionTest.cpp
  dialect/DimTest.cpp
  dialect/EvaluatorTest.cpp
  dialect/ExamplesTest.cpp
  dialect/MovementTest.cpp
  dialect/SizeFinderTest.cpp
  dialect/TypesTest.cpp
  passes/DifferentiateTest.cpp
)
target_compile_definitions(ingot-unit-tests PRIVATE INGOT_TEST_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}")
add_dependencies(ingot-unit-tests ingot-runner)
add_test(NAME unit COMMAND ingot-unit-tests)

add_subdirectory(miscompiles)
add_subdirectory(fuzz EXCLUDE_FROM_ALL)
