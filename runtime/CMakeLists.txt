# The runtime is not linked into the compiler. It becomes bitcode for each system and architecture,
# which the compiler carries and puts into every library that it writes.

find_program(INGOT_CLANG clang HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_program(INGOT_LLVM_LINK llvm-link HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)

set(common builtins.c layouts.c model.c report.c sizes.c weights.c)
set(posix pool.c system/posix.c)
set(linux ${posix} system/cgroup.c system/linux.c)
set(opencl build.c cache.c call.c devices.c error.c instance.c kernel.c lock.c shared.c
           timers.c tune.c variants.c)
list(TRANSFORM opencl PREPEND opencl/)
file(GLOB_RECURSE headers *.h *.def)
set(flags -std=gnu11 -Wall -Wextra -Werror=switch -I${PROJECT_SOURCE_DIR})
set(freestanding -ffreestanding -nostdlibinc)

# Never built: it tells editors and clang-tidy how the files are compiled.
add_library(IngotRuntimeSources OBJECT EXCLUDE_FROM_ALL)
target_compile_options(IngotRuntimeSources PRIVATE ${flags})

function(ingot_embed input output)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DINPUT=${input} -DOUTPUT=${output}
            -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    DEPENDS ${input} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake VERBATIM)
  target_sources(IngotRuntime PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${output})
endfunction()

# ingot_runtime(NAME FLAGS ... SOURCES ... [WITH runtime]): writes NAME.bc.inc.
function(ingot_runtime name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" WITH "FLAGS;SOURCES")
  list(TRANSFORM ARG_WITH APPEND .bc OUTPUT_VARIABLE parts)
  foreach(source ${ARG_SOURCES})
    string(REPLACE / - part ${source})
    add_custom_command(OUTPUT ${name}/${part}.bc
      COMMAND ${INGOT_CLANG} ${ARG_FLAGS} ${flags} -Os -fno-ident -fno-stack-protector -emit-llvm
              -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=
              -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${name}/${part}.bc
      DEPENDS ${source} ${headers} VERBATIM)
    list(APPEND parts ${name}/${part}.bc)
    get_source_file_property(known ${source} COMPILE_OPTIONS)
    if(NOT known)
      target_sources(IngotRuntimeSources PRIVATE ${source})
      set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS "${ARG_FLAGS}")
    endif()
  endforeach()
  add_custom_command(OUTPUT ${name}.bc
    COMMAND ${INGOT_LLVM_LINK} ${parts} -o ${name}.bc DEPENDS ${parts} VERBATIM)
  ingot_embed(${CMAKE_CURRENT_BINARY_DIR}/${name}.bc ${name}.bc.inc)
endfunction()

add_custom_target(IngotRuntime)
ingot_embed(${CMAKE_CURRENT_SOURCE_DIR}/ingot.h ingot.h.inc)
ingot_embed(${CMAKE_CURRENT_SOURCE_DIR}/web/loader.mjs loader.mjs.inc)

ingot_runtime(linux-x86_64 FLAGS --target=x86_64-linux-gnu -fPIC ${freestanding}
              SOURCES ${common} ${linux} x86.c)
ingot_runtime(linux-aarch64 FLAGS --target=aarch64-linux-gnu -fPIC ${freestanding}
              SOURCES ${common} ${linux})
ingot_runtime(linux-arm FLAGS --target=armv7-linux-gnueabihf -fPIC ${freestanding}
              SOURCES ${common} ${linux})
ingot_runtime(darwin FLAGS --target=arm64-apple-macos12 ${freestanding}
              SOURCES ${common} ${posix} system/darwin.c)
ingot_runtime(windows FLAGS --target=x86_64-windows-gnu ${freestanding}
              SOURCES ${common} pool.c system/windows.c x86.c)
ingot_runtime(wasi FLAGS --target=wasm32-wasip1 ${freestanding} SOURCES ${common} system/wasi.c)
ingot_runtime(cortex-m FLAGS --target=thumbv7em-none-eabihf ${freestanding}
              SOURCES ${common} system/bare.c)

# Only OpenCL's part takes headers of the target's C library.
foreach(arch x86_64 aarch64)
  set(target --target=${arch}-linux-gnu)
  execute_process(COMMAND ${INGOT_CLANG} ${target} -fsyntax-only -include pthread.h -xc /dev/null
                  RESULT_VARIABLE lacksHeaders OUTPUT_QUIET ERROR_QUIET)
  if(lacksHeaders)
    message(STATUS "No C library headers for ${arch}: ingot will not compile for OpenCL there")
    file(CONFIGURE OUTPUT opencl-${arch}.bc.inc CONTENT "\"\"\n")
  else()
    ingot_runtime(opencl-${arch} FLAGS ${target} -fPIC SOURCES ${opencl} WITH linux-${arch})
  endif()
endforeach()
