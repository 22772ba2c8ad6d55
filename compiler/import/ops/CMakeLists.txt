ingot_library(IngotOpTable SOURCES
  Activations.cpp
  Checks.cpp
  Convolutions.cpp
  Formulas.cpp
  Fused.cpp
  Generators.cpp
  Indexing.cpp
  Math.cpp
  Node.cpp
  Normalization.cpp
  Optimizers.cpp
  Pooling.cpp
  Products.cpp
  Random.cpp
  Reductions.cpp
  Shapes.cpp
  Slicing.cpp
  StridedSlice.cpp
  Table.cpp
  Variables.cpp
  USES IngotDialect IngotFormats
)
