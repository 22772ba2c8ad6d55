ingot_library(IngotView SOURCES
  Dot.cpp
  Export.cpp
  GraphML.cpp
  Inspect.cpp
  InspectReport.cpp
  Picture.cpp
  Prune.cpp
  Suggestion.cpp
  Survey.cpp
  USES IngotCompiler
)
