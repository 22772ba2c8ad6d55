# Defaults that must be set before project(): the compiler, the build type and ccache.

set(INGOT_LLVM_VERSION 22)

if(NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(CMAKE_C_COMPILER clang-${INGOT_LLVM_VERSION})
  find_program(CMAKE_CXX_COMPILER clang++-${INGOT_LLVM_VERSION})
endif()

set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build")

find_program(INGOT_CCACHE ccache)
if(INGOT_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Without this sloppiness ccache refuses files that use a precompiled header. That header
  # holds its own path, so despite the base directory, checkouts share only what does not use it.
  set(CMAKE_CXX_COMPILER_LAUNCHER env
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
      CCACHE_BASEDIR=${CMAKE_CURRENT_SOURCE_DIR} ${INGOT_CCACHE})
endif()
