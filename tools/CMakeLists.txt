ingot_program(ingot-opt SOURCES ingot-opt.cpp USES IngotCodegen IngotKernels IngotPasses)

# It must not link LLVM, so it takes none of the project's options.
add_executable(ingot-runner ingot-runner.cpp)
target_include_directories(ingot-runner PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(ingot-runner PRIVATE -Wall -Wextra)
target_link_libraries(ingot-runner PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(ingot-runner PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/ingot)

add_subdirectory(ingot)
