#include "compiler/frontends/tflite/ops/Table.h"

namespace ingot::tflite {

const Table &opTable() {
  static const Table table = {
      {"Arithmetic and activations", addMath},
      {"Shapes and slices", addArrays},
      {"Indexing, reductions and random numbers", addIndexing},
      {"Layers", addLayers},
      {"Recurrent layers", addRecurrent},
      {"Control flow and variables", addControl},
      {"Signals", addSignals},
      {"Detection", addDetection},
      {"MediaPipe", addMediaPipe},
      {"StableHLO", addStableHlo},
  };
  return table;
}

bool isLinear(llvm::StringRef op) {
  return llvm::is_contained({"BROADCAST_TO", "CONCATENATION", "EXPAND_DIMS", "GATHER", "PACK",
                             "RANK", "RESHAPE", "SHAPE", "SLICE", "SPLIT", "SPLIT_V", "SQUEEZE",
                             "STRIDED_SLICE", "TILE", "TRANSPOSE", "UNPACK"},
                            op);
}

} // namespace ingot::tflite
