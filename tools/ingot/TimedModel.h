// What `bench` and `tune` share: a model or a library, loaded, and the flags of the call to time.

#ifndef INGOT_TOOLS_INGOT_TIMEDMODEL_H
#define INGOT_TOOLS_INGOT_TIMEDMODEL_H

#include "compiler/run/Benchmark.h"
#include "tools/ingot/ColumnFlags.h"
#include "tools/ingot/CompileFlags.h"
#include "tools/ingot/ModelFlags.h"
#include "tools/ingot/TrainingFlags.h"

namespace ingot {

/// Reads the values of `--at`.
llvm::Error parseSizeValues(llvm::ArrayRef<std::string> flags, SizeValues &values);

class TimedModel {
public:
  TimedModel(Command command, std::string usualTarget);

  /// Checks the flags, compiles `model.path` unless it is a library, and sets `runner`.
  llvm::Error start();
  llvm::Expected<Timings> time();

  ModelFlags model;
  CompileFlags compiling;
  std::unique_ptr<Runner> runner;

private:
  Command command;
  TrainingFlags training;
  ColumnFlags columns;
  RunOptions runOptions;
  BenchmarkOptions options;
  std::vector<std::string> sizeFlags;
  /// Nothing for one from a file.
  std::optional<Library> library;
};

} // namespace ingot

#endif
