ingot_schema(IngotXlaSchema xla)
target_link_libraries(IngotXlaSchema PUBLIC IngotSchema)

ingot_library(IngotOpTable SOURCES
  Activations.cpp
  Checks.cpp
  Complex.cpp
  Convolutions.cpp
  Cudnn.cpp
  Formulas.cpp
  Fourier.cpp
  FunctionAttribute.cpp
  Fused.cpp
  Gamma.cpp
  Generators.cpp
  Hashing.cpp
  Images.cpp
  Indexing.cpp
  LinearAlgebra.cpp
  Math.cpp
  Matrices.cpp
  Node.cpp
  Normalization.cpp
  Optimizers.cpp
  Pooling.cpp
  Products.cpp
  Quantization.cpp
  Ragged.cpp
  Random.cpp
  Recurrent.cpp
  Reductions.cpp
  Resizing.cpp
  Sets.cpp
  Shapes.cpp
  Slicing.cpp
  Sparse.cpp
  StridedSlice.cpp
  Suppression.cpp
  Table.cpp
  Variables.cpp
  Xla.cpp
  USES IngotFormats IngotImporting IngotXlaSchema
)
