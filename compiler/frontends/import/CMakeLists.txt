# What the frontends' importers share.
ingot_library(IngotImporting USES IngotFormulas IngotModel SOURCES
  ArrayCheckpoint.cpp
  CommonEntries.cpp
  Conditionals.cpp
  EdgeValue.cpp
  FunctionBuilder.cpp
  Loops.cpp
  NodeInputs.cpp
  OrderedModel.cpp
  RegionVariables.cpp
  UnsupportedOps.cpp
  VariableTable.cpp
)
