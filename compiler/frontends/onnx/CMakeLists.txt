ingot_schema(IngotOnnxSchema onnx)

ingot_library(IngotOnnx USES IngotImporting IngotOnnxSchema SOURCES
  Extract.cpp
  File.cpp
  Functions.cpp
  Node.cpp
  Onnx.cpp
  Outline.cpp
  Scope.cpp
  Structure.cpp
  Tensors.cpp
  Types.cpp
  WeightUses.cpp
  ops/Identities.cpp
  ops/Table.cpp
)
