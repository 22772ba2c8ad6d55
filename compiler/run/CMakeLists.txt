ingot_library(IngotRun USES IngotCodegen IngotFiles SOURCES
  Benchmark.cpp
  Description.cpp
  Reference.cpp
  RunOnce.cpp
  Runner.cpp
  RunnerProcess.cpp
)
