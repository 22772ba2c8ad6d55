ingot_library(IngotPasses USES IngotDialect SOURCES
  Arena.cpp
  Decompose.cpp
  Epilogue.cpp
  Fuse.cpp
  Grouping.cpp
  LowerConvolutions.cpp
  MergeProducts.cpp
  OutlineKernels.cpp
  PackOperands.cpp
  PlanMemory.cpp
  Storage.cpp
  UseWinograd.cpp
  WidenSums.cpp
)

ingot_tablegen(IngotPasses Passes.td Passes.h.inc -gen-pass-decls -name=Graph)
