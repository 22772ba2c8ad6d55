ingot_library(IngotDriver USES IngotFrontends IngotPasses IngotRun SOURCES
  LibraryBuilder.cpp
  MemoryLimits.cpp
  Options.cpp
  Output.cpp
  Phases.cpp
  Rows.cpp
  Session.cpp
  Stages.cpp
)
