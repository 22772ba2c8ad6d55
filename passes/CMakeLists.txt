ingot_library(IngotPasses USES IngotDialect SOURCES
  Decompose.cpp
)

ingot_tablegen(IngotPasses Passes.td Passes.h.inc -gen-pass-decls -name=Graph)
