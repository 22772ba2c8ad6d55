find_package(Protobuf REQUIRED)

# Generated code stays apart, so that it gets neither our warnings nor the precompiled header.
add_custom_command(OUTPUT xla.pb.h xla.pb.cc
  COMMAND protobuf::protoc -I${PROJECT_SOURCE_DIR} --cpp_out=${PROJECT_BINARY_DIR}
          ${CMAKE_CURRENT_SOURCE_DIR}/xla.proto
  DEPENDS xla.proto VERBATIM)
add_library(IngotXlaSchema STATIC xla.pb.h xla.pb.cc)
set_target_properties(IngotXlaSchema PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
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
  USES IngotFormats IngotFormulas IngotXlaSchema
)
