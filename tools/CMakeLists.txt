ingot_program(ingot-opt SOURCES ingot-opt.cpp USES IngotCodegen IngotKernels IngotPasses)

# A program that `ingot` starts. It must not link LLVM, so it takes none of the project's options.
function(ingot_helper name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${name} PRIVATE -Wall -Wextra)
  target_link_libraries(${name} PRIVATE IngotSanitizers)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/ingot)
endfunction()

ingot_helper(ingot-runner ingot-runner.cpp)
target_link_libraries(ingot-runner PRIVATE ${CMAKE_DL_LIBS})

find_package(OpenCL REQUIRED)
ingot_helper(ingot-devices ingot-devices.c ../runtime/opencl/devices.c ../runtime/opencl/error.c)
target_link_libraries(ingot-devices PRIVATE OpenCL::OpenCL)

add_subdirectory(ingot)
