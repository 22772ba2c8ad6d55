// The diagonals and bands of matrices, which are the last two axes.

#include "compiler/formulas/Diagonals.h"
#include "compiler/frontends/tensorflow/ops/Formulas.h"
#include "compiler/frontends/tensorflow/ops/Table.h"

namespace ingot {

static bool hasBand(Node &node) { return node.op().ends_with("V2") || node.op().ends_with("V3"); }

/// Reads the node's `align` and its input `k`. The ops' first versions have neither.
static Band bandOf(Node &node, int64_t kIndex) {
  llvm::StringRef align = "LEFT_LEFT";
  if (node.op().ends_with("V3"))
    align = node.choice("align", {"RIGHT_LEFT", "LEFT_RIGHT", "LEFT_LEFT", "RIGHT_RIGHT"});
  IntVector k = hasBand(node) ? node.integers(kIndex, "k") : IntVector{0};
  if (!node.require(!k.empty() && k.size() <= 2 && k.front() <= k.back() &&
                        k.front() > -kMaxOutputs && k.back() < kMaxOutputs,
                    "needs one diagonal as its k, or the lowest and the highest of a band"))
    return {};
  return {k.front(), k.back(), align.starts_with("RIGHT"), align.ends_with("RIGHT")};
}

static Tensor paddingAt(Node &node, int64_t index) {
  return hasBand(node) ? node.scalar(index, "padding") : node.input(0).scalar(0);
}

static Tensor diagonalMatrix(Node &node) {
  auto sizeAt = [&](int64_t index, llvm::StringRef what) {
    Dim size = hasBand(node) ? node.size(index, what) : -1;
    return size == -1 ? std::nullopt : std::optional(size);
  };
  Band band = bandOf(node, 1);
  std::optional<Dim> rows = sizeAt(2, "number of rows"), columns = sizeAt(3, "number of columns");
  return bandMatrices(node.input(0), band, rows, columns, paddingAt(node, 4));
}

void addMatrices(Table &table) {
  table.add("MatrixBandPart BatchMatrixBandPart", [](Node &node) {
    return bandPart(node.input(0), node.scalar(1, "num_lower"), node.scalar(2, "num_upper"));
  });
  table.add("MatrixDiag MatrixDiagV2 MatrixDiagV3 BatchMatrixDiag", diagonalMatrix);
  table.add("MatrixDiagPart MatrixDiagPartV2 MatrixDiagPartV3 BatchMatrixDiagPart", [](Node &node) {
    Tensor x = node.input(0), padding = paddingAt(node, 2);
    return diagonalsOf(x, bandOf(node, 1), padding);
  });
  table.add("MatrixSetDiag MatrixSetDiagV2 MatrixSetDiagV3 BatchMatrixSetDiag", [](Node &node) {
    return withDiagonals(node.input(0), node.input(1), bandOf(node, 2));
  });
  table.add("Diag", [](Node &node) {
    Tensor x = node.input(0);
    Tensor isDiagonal = equal(diagonalNumbers(node.builder, x.size(), x.size()), 0);
    return reshape(select(isDiagonal, flattened(x), 0), joined({x.shape(), x.shape()}));
  });
  table.add("DiagPart", [](Node &node) {
    Dims shape = node.input(0).shape(), half = shape.take_front(shape.size() / 2);
    Tensor x = flattened(node.shaped(0, joined({half, half}), "input"));
    return reshape(takeEvenly(x, 0, 0, product(half), product(half) + 1), half);
  });
}

} // namespace ingot
