find_package(FlatBuffers REQUIRED CONFIG NAMES FlatBuffers flatbuffers
             PATH_SUFFIXES flatbuffers)
find_program(INGOT_FLATC flatc REQUIRED)

add_custom_command(OUTPUT schema_generated.h
  COMMAND ${INGOT_FLATC} --cpp --scoped-enums --gen-mutable ${CMAKE_CURRENT_SOURCE_DIR}/schema.fbs
  DEPENDS schema.fbs VERBATIM)

ingot_library(IngotTflite USES IngotImporting flatbuffers::flatbuffers SOURCES
  CustomOptions.cpp
  File.cpp
  ListWrites.cpp
  Node.cpp
  Outline.cpp
  Quantization.cpp
  Save.cpp
  Sparsity.cpp
  Tensors.cpp
  Tflite.cpp
  VariableUses.cpp
  ops/Arrays.cpp
  ops/Control.cpp
  ops/Detection.cpp
  ops/Indexing.cpp
  ops/Layers.cpp
  ops/Math.cpp
  ops/MediaPipe.cpp
  ops/Recurrent.cpp
  ops/Signals.cpp
  ops/StableHlo.cpp
  ops/Table.cpp
  schema_generated.h
)
