ingot_library(IngotCodegen USES IngotDialect SOURCES
  Interface.cpp
)
