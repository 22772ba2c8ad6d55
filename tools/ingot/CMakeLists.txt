find_package(CLI11 REQUIRED CONFIG)

ingot_program(ingot USES IngotCompiler CLI11::CLI11 SOURCES
  CommandLine.cpp
  Flags.cpp
  Main.cpp
  PrintArray.cpp
  Run.cpp
)
# Parsing a command line takes no time, but optimising CLI11 does.
set_source_files_properties(CommandLine.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
  COMPILE_OPTIONS -O0 COMPILE_DEFINITIONS INGOT_VERSION="${PROJECT_VERSION}")
