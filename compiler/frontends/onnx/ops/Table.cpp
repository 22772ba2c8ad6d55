#include "compiler/frontends/onnx/ops/Table.h"

namespace ingot::onnx {

const Table &opTable() {
  static const Table table = {
      {"Constants and identities", addIdentities},
      {"Elementwise math", addMath},
      {"Shapes", addShapes},
      {"Slicing and joining", addSlicing},
      {"Indexing", addIndexing},
      {"Reductions", addReductions},
      {"Products", addProducts},
      {"Generators", addGenerators},
      {"Random numbers", addRandom},
      {"Optimisers", addOptimizers},
  };
  return table;
}

} // namespace ingot::onnx
