# The interface, and what is written once on it. Each frontend uses this.
ingot_library(IngotModel USES IngotFiles SOURCES
  FeedResolver.cpp
  FeedType.cpp
  Graph.cpp
  Model.cpp
  NameLookup.cpp
  NeededGraph.cpp
  ResolvedSelection.cpp
  Selection.cpp
  Weights.cpp
  Wording.cpp
)

add_subdirectory(tensorflow)

ingot_library(IngotFrontends USES IngotTensorFlow SOURCES Frontends.cpp)
