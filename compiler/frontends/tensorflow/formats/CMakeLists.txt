find_package(PkgConfig REQUIRED)
pkg_check_modules(Snappy REQUIRED IMPORTED_TARGET snappy)

ingot_schema(IngotSchema graph saved_model tfcompile)

ingot_library(IngotFormats SOURCES
  Checkpoint.cpp
  CheckpointV1.cpp
  CheckpointV2.cpp
  GradientRules.cpp
  GraphDefModel.cpp
  MetaGraph.cpp
  ObjectGraph.cpp
  OtherFormats.cpp
  SortedTable.cpp
  TensorFlowJs.cpp
  TensorStream.cpp
  TensorStreamSyntax.cpp
  Tensors.cpp
  Text.cpp
  Variables.cpp
  USES IngotFiles IngotSchema
)
target_link_libraries(IngotFormats PRIVATE PkgConfig::Snappy)
