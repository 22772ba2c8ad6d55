find_package(CLI11 REQUIRED CONFIG)

ingot_program(ingot USES IngotDriver IngotTrain IngotView CLI11::CLI11 SOURCES
  ArgumentNames.cpp
  Bench.cpp
  ColumnFlags.cpp
  CommandLine.cpp
  Compile.cpp
  CompileFlags.cpp
  DataCalls.cpp
  DataFlags.cpp
  Devices.cpp
  EpochReport.cpp
  Evaluate.cpp
  Export.cpp
  Inspect.cpp
  Launches.cpp
  LibraryFlags.cpp
  Main.cpp
  ModelFlags.cpp
  Ops.cpp
  PrintArray.cpp
  PrintCalibration.cpp
  PrintTimings.cpp
  QuantizeFlags.cpp
  Run.cpp
  SizeFlags.cpp
  Terminal.cpp
  TimedModel.cpp
  Train.cpp
  TrainingFlags.cpp
  Tune.cpp
)
add_dependencies(ingot ingot-devices ingot-runner)
# Parsing a command line takes no time, but optimising CLI11 does.
set_source_files_properties(CommandLine.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
  COMPILE_OPTIONS -O0 COMPILE_DEFINITIONS INGOT_VERSION="${PROJECT_VERSION}")
