// Tensors that are functions of the index.

#include "compiler/formulas/Generators.h"
#include "compiler/formulas/Common.h"
#include "compiler/formulas/DataSizes.h"
#include "compiler/formulas/Diagonals.h"
#include "compiler/formulas/Indexing.h"
#include "compiler/frontends/onnx/ops/Table.h"

namespace ingot::onnx {

static Tensor constantOfShape(Node &node) {
  Array value = node.has("value") ? node.tensorAttr("value") : Array(DType::F32, {});
  if (!node.require(value.size() == 1,
                    "needs a value of one element, not " + toString(value.shape())))
    return node.invalid();
  return ingot::fill(node.builder.constant(value.reshaped({})), node.shape(0));
}

static Tensor rangeEntry(Node &node) {
  DType dtype = node.input(0).dtype(), stash = node.typeAttr("stash_type", DType::F32);
  auto operand = [&](int64_t index, llvm::StringRef what) {
    Tensor x = node.scalar(index, what);
    return isNarrowFloat(x.dtype()) ? cast(x, stash) : x;
  };
  return cast(
      rangeOrEmpty(operand(0, "start"), operand(1, "limit"), operand(2, "delta"), node.finder),
      dtype);
}

static Tensor eyeLike(Node &node) {
  Tensor x = node.input(0, 2, "input");
  return cast(equal(diagonalNumbers(node.builder, x.dim(0), x.dim(1)), Dim(node.intAttr("k", 0))),
              node.typeAttr("dtype", x.dtype()));
}

/// The indices and the depth may be floats.
static Tensor oneHotEntry(Node &node) {
  Tensor indices = cast(node.input(0), DType::I64), values = node.shaped(2, {2}, "values");
  Shape depth = toSizes(cast(node.scalar(1, "depth"), DType::I64), node.finder);
  if (node.failed())
    return indices;
  return oneHot(wrapNegatives(indices, depth[0]), depth[0], node.intAttr("axis", -1),
                sliceAt(values, 0, 1), sliceAt(values, 0, 0));
}

void addGenerators(Table &table) {
  table.add("ConstantOfShape", constantOfShape);
  table.add("Range", rangeEntry);
  table.add("EyeLike", eyeLike);
  table.add("OneHot", oneHotEntry);
}

} // namespace ingot::onnx
