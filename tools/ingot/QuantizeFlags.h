// `--quantize`, and the calibration that goes with it.

#ifndef INGOT_TOOLS_INGOT_QUANTIZEFLAGS_H
#define INGOT_TOOLS_INGOT_QUANTIZEFLAGS_H

#include "compiler/driver/Options.h"
#include "compiler/train/DataFiles.h"
#include "tools/ingot/CommandLine.h"

namespace ingot {

class ModelFlags;

class QuantizeFlags {
public:
  void addTo(Command command);
  /// Sets `options.quantization` if there is a `--quantize`.
  void resolve(CompileOptions &options) const;
  /// If there is a `--calibrate`, gives `options` the ranges, and prints the report. `form` says
  /// which arrays or columns the feeds take. Comes after `model.resolve`.
  llvm::Error calibrate(CompileOptions &options, const ModelFlags &model, DataOptions form) const;

private:
  std::string narrowForm;
  std::vector<std::string> keptFloat, files;
};

} // namespace ingot

#endif
