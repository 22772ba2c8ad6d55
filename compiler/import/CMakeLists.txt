ingot_library(IngotImport SOURCES
  Conditionals.cpp
  Cut.cpp
  FlatGraph.cpp
  Flatten.cpp
  Function.cpp
  GraphImporter.cpp
  Import.cpp
  Lists.cpp
  Loops.cpp
  Losses.cpp
  ModuleImporter.cpp
  Names.cpp
  Output.cpp
  Prune.cpp
  Regions.cpp
  Schedule.cpp
  Scopes.cpp
  Training.cpp
  Variables.cpp
  Weights.cpp
  USES IngotFormats $<TARGET_NAME_IF_EXISTS:IngotOpTable>
)
