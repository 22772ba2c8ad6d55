# What the frontends' importers share.
ingot_library(IngotImporting USES IngotFormulas IngotModel SOURCES
  EdgeValue.cpp
  FunctionBuilder.cpp
  NodeInputs.cpp
  OrderedModel.cpp
  UnsupportedOps.cpp
  VariableTable.cpp
)
