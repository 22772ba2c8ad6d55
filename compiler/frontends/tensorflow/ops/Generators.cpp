// Constants, and tensors that are functions of the index.

#include "compiler/formulas/Generators.h"
#include "compiler/frontends/tensorflow/ops/Formulas.h"
#include "compiler/frontends/tensorflow/ops/Table.h"

namespace ingot {

static Tensor rangeEntry(Node &node) {
  Tensor start = node.scalar(0, "start"), delta = node.scalar(2, "delta");
  return range(start, node.scalar(1, "limit"), delta, node.finder);
}

static Tensor linSpaceEntry(Node &node) {
  Tensor start = node.scalar(0, "start"), stop = node.scalar(1, "stop");
  return linSpace(start, stop, node.size(2, "count"));
}

static Tensor oneHotEntry(Node &node) {
  int64_t axis = node.intAttr("axis", -1);
  Dim depth = node.size(1, "depth");
  return oneHot(node.input(0), depth, axis, node.scalar(2, "on value"),
                node.scalar(3, "off value"));
}

void addGenerators(Table &table) {
  table.add("Const HostConst", [](Node &node) -> Tensors {
    Tensor value = node.tensorAttr("value");
    if (!node.complexTypeAttr("value"))
      return {value};
    if (Complex parts = {sliceAt(value, -1, 0), sliceAt(value, -1, 1)}; !node.failed())
      node.context.addOutput(parts);
    return {};
  });
  table.add("Fill", [](Node &node) { return ingot::fill(node.scalar(1, "value"), node.shape(0)); });
  table.add("Empty", [](Node &node) {
    return ingot::fill(node.builder.scalar(node.typeAttr("dtype"), 0), node.shape(0));
  });
  table.add("ZerosLike", [](Node &node) { return zerosLike(node.input(0)); });
  table.add("OnesLike", [](Node &node) { return onesLike(node.input(0)); });
  table.add("Range", rangeEntry);
  table.add("LinSpace", linSpaceEntry);
  table.add("OneHot", oneHotEntry);
}

} // namespace ingot
