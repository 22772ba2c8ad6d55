ingot_library(IngotCompiler SOURCES
  Diagnostics.cpp
  Pipeline.cpp
  Progress.cpp
  Reference.cpp
  Stages.cpp
  USES IngotCodegen IngotFormats $<TARGET_NAME_IF_EXISTS:IngotImport> IngotPasses
)
