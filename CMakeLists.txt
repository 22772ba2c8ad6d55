cmake_minimum_required(VERSION 3.25)

if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  include(cmake/Subproject.cmake)
  return()
endif()

include(cmake/Toolchain.cmake)
project(Ingot VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "An ahead-of-time compiler for ONNX, TensorFlow and TFLite models")

include(cmake/Dependencies.cmake)
include(cmake/Sanitizers.cmake)
include(cmake/Targets.cmake)

add_subdirectory(dialect)
add_subdirectory(kernels)
add_subdirectory(passes)
add_subdirectory(runtime)
add_subdirectory(codegen)
add_subdirectory(compiler)
add_subdirectory(tools)
add_subdirectory(python)

include(cmake/Install.cmake)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(test)
endif()
