ingot_library(IngotImport SOURCES
  Conditionals.cpp
  Counters.cpp
  CustomGradients.cpp
  FlatGraph.cpp
  Flatten.cpp
  FlattenGradients.cpp
  FunctionBuilder.cpp
  GraphImporter.cpp
  Import.cpp
  InitOp.cpp
  InlinedSize.cpp
  Lists.cpp
  LookupTables.cpp
  Loops.cpp
  ModuleImporter.cpp
  Names.cpp
  OpenCalls.cpp
  Output.cpp
  RankObservers.cpp
  Regions.cpp
  Schedule.cpp
  Scopes.cpp
  Variables.cpp
  Weights.cpp
  USES IngotFormats IngotModel IngotOpTable
)
