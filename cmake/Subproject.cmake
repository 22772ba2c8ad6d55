# What another project gets from FetchContent or add_subdirectory: the same as from find_package.
#
# ingot runs on the build machine and has its own toolchain, so it is a build of its own, which the
# project's compiler, flags and target do not reach.

set(INGOT_BUILD_DIR ${CMAKE_CURRENT_BINARY_DIR}/compiler CACHE PATH
    "Where ingot is built; projects that name one folder share the work")
set(INGOT_CMAKE_FLAGS "" CACHE STRING "A list of flags for configuring that build")

if(NOT EXISTS ${INGOT_BUILD_DIR}/build.ninja)
  set(unset CC CXX CFLAGS CXXFLAGS LDFLAGS CMAKE_TOOLCHAIN_FILE)
  list(TRANSFORM unset PREPEND --unset=)
  execute_process(COMMAND ${CMAKE_COMMAND} -E env ${unset}
    ${CMAKE_COMMAND} -S ${CMAKE_CURRENT_SOURCE_DIR} -B ${INGOT_BUILD_DIR} -G Ninja
    -DBUILD_TESTING=OFF ${INGOT_CMAKE_FLAGS}
    RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "ingot cannot be configured. To install what it needs, run\n"
                        "  ${CMAKE_CURRENT_SOURCE_DIR}/scripts/install-packages build")
  endif()
endif()

set(program ${INGOT_BUILD_DIR}/bin/ingot)
add_custom_target(ingot_compiler BYPRODUCTS ${program} USES_TERMINAL VERBATIM
  COMMAND ${CMAKE_COMMAND} --build ${INGOT_BUILD_DIR} --target ingot)
add_executable(Ingot::ingot IMPORTED GLOBAL)
set_target_properties(Ingot::ingot PROPERTIES IMPORTED_LOCATION ${program})
add_dependencies(Ingot::ingot ingot_compiler)

include(${CMAKE_CURRENT_LIST_DIR}/IngotConfig.cmake)
