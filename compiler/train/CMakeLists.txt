ingot_library(IngotTrain SOURCES
  Calibration.cpp
  Cells.cpp
  ColumnFinder.cpp
  Columns.cpp
  DataFeeds.cpp
  DataFiles.cpp
  Dataset.cpp
  History.cpp
  Predictions.cpp
  Predictor.cpp
  Samples.cpp
  Save.cpp
  Scores.cpp
  TableLayout.cpp
  Trainer.cpp
  TrainingRun.cpp
  Validation.cpp
  USES IngotDriver
)
