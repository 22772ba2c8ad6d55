// The ONNX ops that ingot supports. One outside the standard domain goes by both its domain and its
// name, as in "com.microsoft.Gelu".

#ifndef INGOT_COMPILER_FRONTENDS_ONNX_OPS_TABLE_H
#define INGOT_COMPILER_FRONTENDS_ONNX_OPS_TABLE_H

#include "compiler/frontends/import/OpTable.h"
#include "compiler/frontends/onnx/Node.h"

namespace ingot::onnx {

using Table = OpTable<Node>;

const Table &opTable();

// One file each, in alphabetical order.
void addIdentities(Table &table);

} // namespace ingot::onnx

#endif
