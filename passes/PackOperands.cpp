#include "dialect/Access.h"
#include "kernels/cpu/Tile.h"
#include "passes/Passes.h"
#include "passes/Replace.h"
#include "passes/Views.h"

using mlir::Operation;
using mlir::Value;

namespace ingot {

#define GEN_PASS_DEF_PACKOPERANDS
#include "passes/Passes.h.inc"

/// Panels that suit this many rows serve from one row to thousands.
constexpr int64_t kTypicalRows = 32;

/// How far apart in memory the neighbours along an axis of `value` are.
static Dim strideAlong(Value value, int64_t axis) {
  Dim stride = rowMajorStrides(shapeOf(value))[axis];
  while (auto view = value.getDefiningOp<ViewOp>()) {
    stride = distanceAlong(axesOf(view), stride);
    value = view->getOperand(0);
  }
  return stride;
}

static Shape withMatrix(Dims shape, Dims matrix) {
  Shape result(shape.drop_back(2));
  llvm::append_range(result, matrix);
  return result;
}

static bool isWeights(Value value) { return withoutViews(value).getDefiningOp<ConstantOp>(); }

/// The types of the weights that two functions multiply by different numbers of rows. Each function
/// has its own constants, and the library stores those once that are packed alike.
static llvm::DenseSet<mlir::Type> findSharedWeights(mlir::ModuleOp module) {
  llvm::DenseSet<mlir::Type> shared;
  llvm::DenseMap<mlir::Type, MatMulOp> firstUses;
  module.walk([&](MatMulOp op) {
    if (!isWeights(op.getRhs()))
      return;
    MatMulOp first = firstUses.try_emplace(op.getRhs().getType(), op).first->second;
    if (first->getParentOfType<mlir::func::FuncOp>() != op->getParentOfType<mlir::func::FuncOp>() &&
        first.getLhs().getType() != op.getLhs().getType())
      shared.insert(op.getRhs().getType());
  });
  return shared;
}

/// Whether one call may have a single row and a large right operand, as a step of decoding has with
/// its cache, and another call many rows.
static bool mayBeDecoding(MatMulOp op) {
  Dim rows = shapeOf(op.getLhs()).end()[-2];
  auto growsAlone = [&](const Dim &name) { return !llvm::is_contained(namesIn(rows), name); };
  return !rows.isFixed() && rows.lowest() <= 1 && !isWeights(op.getRhs()) &&
         llvm::any_of(namesIn(shapeOf(op.getRhs()).take_back(2)), growsAlone);
}

/// Gives a single row a product of its own, which will not pack what it reads only once.
static Tensor addMatrixVectorForm(MatMulOp op, Builder &builder) {
  if (!mayBeDecoding(op))
    return {};
  Tensor lhs = builder.wrap(op.getLhs()), rhs = builder.wrap(op.getRhs());
  auto times = [&](Tensor left) { return derive<MatMulOp>(left, left, rhs); };
  Tensors result = builder.conditional(
      builder.integer(DType::Bool, equal(lhs.dim(-2), 1).indicator()),
      [&] { return Tensors{broadcast(times(sliceAxis(lhs, -2, 0, 1)), shapeOf(op.getResult()))}; },
      [&] { return Tensors{times(lhs)}; });
  return result.front();
}

namespace {
struct PackOperands : impl::PackOperandsBase<PackOperands> {
  using Base::Base;

  void runOnOperation() override {
    mlir::FailureOr<Target> found = Target::of(getOperation());
    if (mlir::failed(found))
      return signalPassFailure();
    target = *found;
    packed.clear();
    auto pack = [&](MatMulOp op, Builder &builder) { return rewrite(op, builder); };
    // A device would wait for the branch.
    if (!target.usesOpenCl() &&
        mlir::failed(replaceEach<MatMulOp>(getOperation(), addMatrixVectorForm)))
      return signalPassFailure();
    sharedWeights = findSharedWeights(getOperation());
    if (mlir::failed(replaceEach<MatMulOp>(getOperation(), pack)))
      signalPassFailure();
  }

  /// Null if the product reads its right operand where it lies.
  Tensor rewrite(MatMulOp op, Builder &builder) {
    Tensor lhs = builder.wrap(op.getLhs()), rhs = builder.wrap(op.getRhs());
    Dim rows = lhs.dim(-2), depth = lhs.dim(-1), columns = rhs.dim(-1);
    int64_t lanes = lanesOf(target, lhs.dtype());
    bool isConstant = isWeights(op.getRhs());
    if (depth == 1)
      return lhs * rhs;

    // One row by a transposed matrix is a dot product for each column, and needs no copy.
    StrideAnalysis strides;
    if (rows == 1 && possibly(depth >= lanes) && !isConstant &&
        strideAlong(op.getRhs(), rhs.rank() - 2) == 1)
      return reshape(sum(expandDims(lhs, -2) * expandDims(transposed(rhs), -3), -1),
                     shapeOf(op.getResult()));

    Tile tile = chooseTile(target, lhs.dtype(), rows,
                           strides.loops(op.getLhs(), depth, rows * depth).front(), columns);
    if (isConstant && (anyRows || sharedWeights.contains(op.getRhs().getType())))
      tile = chooseTile(target, lhs.dtype(), kTypicalRows, kTypicalRows, columns);
    if (!isConstant && (readsWellInPlace(op, tile) || (target.usesOpenCl() && mayBeDecoding(op))))
      return {};
    Tensor panels = builder.wrap(pack(op, tile.columns));
    return builder.make<PackedMatMulOp>(lhs.dtype(), shapeOf(op.getResult()), lhs, panels);
  }

  /// A copy at run time must pay for itself: by making vectors contiguous, or by being used often
  /// where rows far apart would crowd a few sets of the cache.
  bool readsWellInPlace(MatMulOp op, Tile tile) const {
    Value rhs = op.getRhs();
    int64_t rank = rankOf(rhs), bytes = bytesOf(dtypeOf(rhs));
    Dim columns = shapeOf(rhs).back();
    // Padded panels spare a microkernel for each remainder of the columns.
    if (!columns.isFixed() || StrideAnalysis().loops(rhs, 1, columns).front() != columns ||
        (columns != 1 && strideAlong(rhs, rank - 1) != 1))
      return false;
    constexpr int64_t kMinReuse = 24;
    Dim rowBytes = strideAlong(rhs, rank - 2) * bytes;
    return always(shapeOf(op.getLhs()).end()[-2] < kMinReuse * tile.rows) ||
           always(rowBytes <= 2 * tile.columns * bytes) ||
           always(rowBytes * shapeOf(rhs).end()[-2] <= target.level1Bytes);
  }

  /// The right operand as `[batch..., panels, depth, width]`, made once for all the products that
  /// share it, and outside any loop that it does not change in.
  Value pack(MatMulOp op, int64_t width) {
    Operation *before = op;
    for (Operation *outer = op->getParentOp(); canCloneViewsBefore(op.getRhs(), outer);
         outer = outer->getParentOp())
      before = mlir::isa<mlir::scf::WhileOp>(outer) ? outer : before;
    Value &known = packed[{op.getRhs(), before->getBlock(), width}];
    if (known)
      return known;

    Builder builder(before);
    builder.setLoc(op.getLoc());
    Tensor rhs = builder.wrap(cloneViews(op.getRhs(), builder));
    Dim panels = ceilDiv(rhs.dim(-1), width);
    rhs = padAxis(rhs, 0, -1, 0, panels * width - rhs.dim(-1));
    rhs = moveAxis(reshape(rhs, withMatrix(rhs.shape(), {rhs.dim(-2), panels, width})), -2, -3);
    return known = rhs.value();
  }

  Target target;
  llvm::DenseSet<mlir::Type> sharedWeights;
  llvm::DenseMap<std::tuple<Value, mlir::Block *, int64_t>, Value> packed;
};
} // namespace

} // namespace ingot
