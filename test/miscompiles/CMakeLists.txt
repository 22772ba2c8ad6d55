ingot_program(find-miscompiles USES IngotDriver SOURCES
  ChannelsFirst.cpp
  Compare.cpp
  Generator.cpp
  Graphs.cpp
  Main.cpp
  Quantized.cpp
  Rounding.cpp
  Shrink.cpp
  Steps.cpp
  Trace.cpp
  Views.cpp
)
add_dependencies(find-miscompiles ingot-runner)
