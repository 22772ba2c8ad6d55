# The runtime is not linked into the compiler. It becomes bitcode for each architecture, which the
# compiler carries and puts into every library that it writes.

find_program(INGOT_CLANG clang HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_program(INGOT_LLVM_LINK llvm-link HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)

set(sources cpu.c half.c layouts.c model.c pool.c report.c sizes.c)
set(opencl build.c cache.c call.c devices.c error.c instance.c lock.c shared.c timers.c)
list(TRANSFORM opencl PREPEND opencl/)
file(GLOB_RECURSE headers *.h *.def)
set(flags -std=gnu11 -Wall -Wextra -Werror=switch -I${PROJECT_SOURCE_DIR})

# Never built: it tells editors and clang-tidy how the files are compiled.
add_library(IngotRuntimeSources OBJECT EXCLUDE_FROM_ALL ${sources} ${opencl})
target_compile_options(IngotRuntimeSources PRIVATE ${flags})

function(ingot_embed input output)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DINPUT=${input} -DOUTPUT=${output}
            -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    DEPENDS ${input} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake VERBATIM)
  target_sources(IngotRuntime PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${output})
endfunction()

# ingot_bitcode(OUTPUT ARCH sources...)
function(ingot_bitcode output arch)
  list(TRANSFORM ARGN REPLACE "(.+)" "${arch}/\\1.bc" OUTPUT_VARIABLE parts)
  add_custom_command(OUTPUT ${output}
    COMMAND ${INGOT_LLVM_LINK} ${parts} -o ${output} DEPENDS ${parts} VERBATIM)
  ingot_embed(${CMAKE_CURRENT_BINARY_DIR}/${output} ${output}.inc)
endfunction()

add_custom_target(IngotRuntime)
ingot_embed(${CMAKE_CURRENT_SOURCE_DIR}/ingot.h ingot.h.inc)

foreach(arch x86_64 aarch64)
  set(target --target=${arch}-linux-gnu)
  execute_process(COMMAND ${INGOT_CLANG} ${target} -fsyntax-only -include pthread.h -xc /dev/null
                  RESULT_VARIABLE lacksHeaders OUTPUT_QUIET ERROR_QUIET)
  if(lacksHeaders)
    message(STATUS "No C library headers for ${arch}: ingot will not compile models for it")
    file(CONFIGURE OUTPUT ${arch}.bc.inc CONTENT "\"\"\n")
    file(CONFIGURE OUTPUT ${arch}-opencl.bc.inc CONTENT "\"\"\n")
    continue()
  endif()

  foreach(source ${sources} ${opencl})
    add_custom_command(OUTPUT ${arch}/${source}.bc
      COMMAND ${INGOT_CLANG} ${target} ${flags} -Os -fPIC -fno-ident -fno-stack-protector -emit-llvm
              -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=
              -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${arch}/${source}.bc
      DEPENDS ${source} ${headers} VERBATIM)
  endforeach()
  ingot_bitcode(${arch}.bc ${arch} ${sources})
  ingot_bitcode(${arch}-opencl.bc ${arch} ${sources} ${opencl})
endforeach()
