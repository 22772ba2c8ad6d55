ingot_library(IngotImport SOURCES
  Conditionals.cpp
  CustomGradients.cpp
  FlatGraph.cpp
  Flatten.cpp
  FlattenGradients.cpp
  GraphImporter.cpp
  Import.cpp
  InitOp.cpp
  InlinedSize.cpp
  ListLayout.cpp
  ListNode.cpp
  ListStacking.cpp
  Lists.cpp
  LookupTables.cpp
  Loops.cpp
  ModuleImporter.cpp
  Names.cpp
  OpenCalls.cpp
  Output.cpp
  RankObservers.cpp
  Schedule.cpp
  Scopes.cpp
  Variables.cpp
  Weights.cpp
  USES IngotFormats IngotModel IngotOpTable
)
