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
  ops/ControlFlow.cpp
  ops/Generators.cpp
  ops/Identities.cpp
  ops/Indexing.cpp
  ops/LinearModels.cpp
  ops/Math.cpp
  ops/Optimizers.cpp
  ops/Predictions.cpp
  ops/Preprocessing.cpp
  ops/Products.cpp
  ops/Random.cpp
  ops/Reductions.cpp
  ops/Sequences.cpp
  ops/Shapes.cpp
  ops/Slicing.cpp
  ops/Table.cpp
  ops/Trees.cpp
)
