ingot_library(IngotView SOURCES
  Analysis.cpp
  Dot.cpp
  Export.cpp
  FeedPoints.cpp
  Fold.cpp
  GraphML.cpp
  Inspect.cpp
  InspectReport.cpp
  Picture.cpp
  ShapeSearch.cpp
  Suggestion.cpp
  USES IngotDriver
)
