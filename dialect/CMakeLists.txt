ingot_library(IngotDialect SOURCES
  Access.cpp
  Array.cpp
  Builder.cpp
  ConstantFinder.cpp
  Derivatives.cpp
  Dialect.cpp
  EntryPoint.cpp
  Evaluator.cpp
  Flops.cpp
  FunctionNames.cpp
  Interpreter.cpp
  Location.cpp
  MappedBytes.cpp
  Movement.cpp
  Ranges.cpp
  Scalars.cpp
  Shapes.cpp
  SizeFinder.cpp
  Sizes.cpp
  Strided.cpp
  Target.cpp
  Tensor.cpp
  Training.cpp
  Types.cpp
  Views.cpp
  Widening.cpp
  Windows.cpp
  Winograd.cpp
  dim/Bounds.cpp
  dim/Polynomial.cpp
  dim/Symbols.cpp
  dim/Text.cpp
)

ingot_tablegen(IngotDialect Base.td Dialect.h.inc -gen-dialect-decls -dialect=ingot)
ingot_tablegen(IngotDialect Base.td Dialect.cpp.inc -gen-dialect-defs -dialect=ingot)
ingot_tablegen(IngotDialect Base.td Enums.h.inc -gen-enum-decls)
ingot_tablegen(IngotDialect Base.td Enums.cpp.inc -gen-enum-defs)
ingot_tablegen(IngotDialect Base.td Attributes.h.inc -gen-attrdef-decls -attrdefs-dialect=ingot)
ingot_tablegen(IngotDialect Base.td Attributes.cpp.inc -gen-attrdef-defs -attrdefs-dialect=ingot)
ingot_tablegen(IngotDialect Traits.td Interfaces.h.inc -gen-op-interface-decls)
ingot_tablegen(IngotDialect Traits.td Interfaces.cpp.inc -gen-op-interface-defs)
ingot_tablegen(IngotDialect Ops.td Ops.h.inc -gen-op-decls)
ingot_tablegen(IngotDialect Ops.td Ops.cpp.inc -gen-op-defs)
