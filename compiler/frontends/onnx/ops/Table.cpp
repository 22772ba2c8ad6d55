#include "compiler/frontends/onnx/ops/Table.h"

namespace ingot::onnx {

const Table &opTable() {
  static const Table table = {
      {"Constants and identities", addIdentities},
  };
  return table;
}

} // namespace ingot::onnx
