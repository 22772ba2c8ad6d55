# Without INGOT_SANITIZE the targets are not instrumented, and only replay the inputs given to them.

# ingot_fuzzer(NAME SOURCE libraries...)
function(ingot_fuzzer name source)
  ingot_program(${name} SOURCES ${source} Fuzz.cpp USES ${ARGN})
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endfunction()

ingot_fuzzer(fuzz-arrays Arrays.cpp IngotFiles)
ingot_fuzzer(fuzz-checkpoint Checkpoint.cpp IngotFormats)
# Its own copy of the table reader compares no checksums.
target_sources(fuzz-checkpoint PRIVATE ${PROJECT_SOURCE_DIR}/compiler/frontends/tensorflow/formats/SortedTable.cpp)
target_compile_definitions(fuzz-checkpoint PRIVATE FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
ingot_fuzzer(fuzz-model Model.cpp IngotFormats)
ingot_fuzzer(fuzz-import Import.cpp IngotDriver)
ingot_fuzzer(fuzz-frontends Frontends.cpp IngotFrontends)
