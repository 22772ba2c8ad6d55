# `make sanitize`: AddressSanitizer and UBSan, with the coverage that the fuzz targets steer by.

option(INGOT_SANITIZE "Instrument the compiler for the sanitizers and for fuzzing" OFF)

add_library(IngotSanitizers INTERFACE)
if(INGOT_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,fuzzer-no-link)
  target_compile_options(IngotSanitizers INTERFACE
    ${sanitizers} -fno-sanitize=vptr -fno-sanitize-recover=all -gline-tables-only)

  add_library(IngotSanitizerOptions OBJECT test/support/SanitizerOptions.cpp)
  target_link_options(IngotSanitizers INTERFACE ${sanitizers})
  target_link_libraries(IngotSanitizers INTERFACE $<TARGET_OBJECTS:IngotSanitizerOptions>)
  add_dependencies(IngotSanitizers IngotSanitizerOptions)
endif()
