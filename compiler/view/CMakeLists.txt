ingot_library(IngotView SOURCES
  Analysis.cpp
  Dot.cpp
  Export.cpp
  FeedPoints.cpp
  Fold.cpp
  GraphML.cpp
  Inspect.cpp
  InspectJson.cpp
  InspectReport.cpp
  Picture.cpp
  ShapeSearch.cpp
  Spelling.cpp
  Suggestion.cpp
  USES IngotDriver
)
