// Ops that set a variable, as a whole or in part.

#include "compiler/frontends/tensorflow/ops/Formulas.h"
#include "compiler/frontends/tensorflow/ops/Indexing.h"
#include "compiler/frontends/tensorflow/ops/StridedSlice.h"
#include "compiler/frontends/tensorflow/ops/Table.h"

namespace ingot {

void assign(Node &node, llvm::ArrayRef<Tensor> values) {
  for (auto [index, value] : llvm::enumerate(values))
    if (!node.failed())
      node.context.writeVariable(static_cast<int64_t>(index), value);
  bool takesHandle = node.op().starts_with("Resource") || node.op().ends_with("VariableOp");
  if (!takesHandle && !node.failed())
    node.context.forwardInput(0);
}

template <Binary Combiner>
static void combine(Node &node) {
  Tensor old = node.variable(0);
  assign(node, binary(Combiner, old, node.shaped(1, old.shape(), "value")));
}

static void scatterRows(Node &node, std::optional<Binary> combiner) {
  Tensor old = node.variable(0), indices = checkedIndices(node.input(1), old.dim(0));
  Tensor updates = node.input(2);
  if (updates.rank() == 0 && !node.failed())
    updates = broadcast(updates, joined({indices.shape(), old.shape().drop_front()}));
  if (combiner == Binary::Div && isInteger(updates.dtype()))
    node.builder.check(notEqual(updates, 0), "has an integer division by zero");
  assign(node, scatter(old, indices, updates, 0, combiner));
}

template <Binary Combiner>
static void combineRows(Node &node) {
  scatterRows(node, Combiner);
}

static void scatterSlices(Node &node, std::optional<Binary> combiner) {
  assign(node, scatterNd(node, node.variable(0), node.input(1), node.input(2), combiner));
}

template <Binary Combiner>
static void combineSlices(Node &node) {
  scatterSlices(node, Combiner);
}

void addVariables(Table &table) {
  table.addWriter("Assign AssignVariableOp", [](Node &node) { assign(node, node.input(1)); });
  table.addWriter("AssignAdd AssignAddVariableOp", combine<Binary::Add>);
  table.addWriter("AssignSub AssignSubVariableOp", combine<Binary::Sub>);
  table.addWriter("StridedSliceAssign ResourceStridedSliceAssign", [](Node &node) {
    Tensor old = node.variable(0);
    assign(node, stridedSliceOf(node, old.shape()).write(old, node.input(4)));
  });
  table.add("VariableShape", [](Node &node) {
    return node.builder.sizes(node.typeAttr("out_type", DType::I32), node.variable(0).shape());
  });
  table.addWriter("CountUpTo ResourceCountUpTo", [](Node &node) {
    Tensor old = node.variable(0), limit = node.builder.integer(old.dtype(), node.intAttr("limit"));
    node.builder.check(old < limit, "has reached its limit");
    if (Tensor next = old + 1; !node.failed())
      node.context.writeVariable(0, next);
    return old;
  });

  table.addWriter("ScatterUpdate ResourceScatterUpdate",
                  [](Node &node) { scatterRows(node, std::nullopt); });
  table.addWriter("ScatterAdd ResourceScatterAdd", combineRows<Binary::Add>);
  table.addWriter("ScatterSub ResourceScatterSub", combineRows<Binary::Sub>);
  table.addWriter("ScatterMul ResourceScatterMul", combineRows<Binary::Mul>);
  table.addWriter("ScatterDiv ResourceScatterDiv", combineRows<Binary::Div>);
  table.addWriter("ScatterMax ResourceScatterMax", combineRows<Binary::Max>);
  table.addWriter("ScatterMin ResourceScatterMin", combineRows<Binary::Min>);
  table.addWriter("ScatterNdUpdate ResourceScatterNdUpdate",
                  [](Node &node) { scatterSlices(node, std::nullopt); });
  table.addWriter("ScatterNdAdd ResourceScatterNdAdd", combineSlices<Binary::Add>);
  table.addWriter("ScatterNdSub ResourceScatterNdSub", combineSlices<Binary::Sub>);
  table.addWriter("ScatterNdMax ResourceScatterNdMax", combineSlices<Binary::Max>);
  table.addWriter("ScatterNdMin ResourceScatterNdMin", combineSlices<Binary::Min>);
}

} // namespace ingot
