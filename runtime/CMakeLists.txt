# The runtime is not linked into the compiler. It becomes bitcode for each architecture, which the
# compiler carries and puts into every library that it writes.

find_program(INGOT_CLANG clang HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_program(INGOT_LLVM_LINK llvm-link HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)

set(sources cpu.c half.c model.c pool.c report.c)
set(headers cpu.h features.def ingot.h pool.h program.h)
set(flags -std=gnu11 -Wall -Wextra -I${PROJECT_SOURCE_DIR})

# Never built: it tells editors and clang-tidy how the files are compiled.
add_library(IngotRuntimeSources OBJECT EXCLUDE_FROM_ALL ${sources})
target_compile_options(IngotRuntimeSources PRIVATE ${flags})

function(ingot_embed input output)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DINPUT=${input} -DOUTPUT=${output}
            -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    DEPENDS ${input} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake VERBATIM)
  target_sources(IngotRuntime PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${output})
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
    continue()
  endif()

  set(parts)
  foreach(source ${sources})
    add_custom_command(OUTPUT ${arch}-${source}.bc
      COMMAND ${INGOT_CLANG} ${target} ${flags} -Os -fPIC -fno-ident -fno-stack-protector -emit-llvm
              -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=
              -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${arch}-${source}.bc
      DEPENDS ${source} ${headers} VERBATIM)
    list(APPEND parts ${arch}-${source}.bc)
  endforeach()
  add_custom_command(OUTPUT ${arch}.bc
    COMMAND ${INGOT_LLVM_LINK} ${parts} -o ${arch}.bc DEPENDS ${parts} VERBATIM)
  ingot_embed(${CMAKE_CURRENT_BINARY_DIR}/${arch}.bc ${arch}.bc.inc)
endforeach()
