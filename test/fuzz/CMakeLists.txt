# Without INGOT_FUZZ the targets are not instrumented, and only replay the inputs given to them.

# ingot_fuzzer(NAME SOURCE libraries...)
function(ingot_fuzzer name source)
  ingot_program(${name} SOURCES ${source} Fuzz.cpp USES ${ARGN})
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endfunction()

ingot_fuzzer(fuzz-arrays Arrays.cpp IngotFormats)
ingot_fuzzer(fuzz-checkpoint Checkpoint.cpp IngotFormats)
ingot_fuzzer(fuzz-model Model.cpp IngotFormats)
ingot_fuzzer(fuzz-import Import.cpp IngotCompiler)
