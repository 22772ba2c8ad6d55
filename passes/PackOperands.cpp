#include "dialect/Access.h"
#include "dialect/Widening.h"
#include "kernels/Attention.h"
#include "kernels/cpu/Dot.h"
#include "kernels/cpu/Tile.h"
#include "kernels/opencl/Costs.h"
#include "passes/AttentionScales.h"
#include "passes/Panels.h"
#include "passes/Passes.h"
#include "passes/Replace.h"
#include "passes/Views.h"
#include "passes/narrow/Quantized.h"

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
  value = withoutDecoding(value);
  while (auto view = value.getDefiningOp<ViewOp>()) {
    stride = distanceAlong(axesOf(view), stride);
    value = view->getOperand(0);
  }
  return stride;
}

static bool isWeights(Value value) {
  return withoutViews(withoutDecoding(withoutViews(value))).getDefiningOp<ConstantOp>();
}

/// The operand as the narrower integers that it is widened from, if that is all that is done to it.
static Tensor findNarrow(Tensor operand) {
  DequantizeOp op = findWidening(operand.value());
  return op && splatOf(op.getZero()) == 0.0 ? operand.builder().wrap(op.getInput()) : Tensor();
}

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

/// The products that attention's kernel will compute.
static llvm::DenseSet<Operation *> findAttentionProducts(mlir::ModuleOp module) {
  llvm::DenseSet<Operation *> products;
  module.walk([&](MatMulOp op) {
    if (std::optional<FusedAttention> attention = FusedAttention::endingIn(op))
      products.insert_range(std::array{attention->scores, attention->output});
  });
  return products;
}

/// Attention's kernel can read keys and values that lie in rows, as in a cache, but rearranges the
/// keys again for each block of queries. A copy pays unless some call has few queries for many
/// keys.
static bool attendsInPlace(MatMulOp op, const Target &target) {
  constexpr int64_t kFewQueries = 96;
  bool isByValues = FusedAttention::endingIn(op).has_value();
  int64_t axis = rankOf(op.getRhs()) - (isByValues ? 1 : 2);
  if (isWeights(op.getRhs()) || strideAlong(op.getRhs(), axis) != 1)
    return false;
  Dim queries = shapeOf(op).end()[-2], keys = shapeOf(op.getRhs()).end()[isByValues ? -2 : -1];
  bool copyPays =
      always(queries > kFewQueries) || (possibly(queries > kFewQueries) && always(keys <= queries));
  return target.usesOpenCl() || !copyPays;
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
    llvm::DenseSet<Operation *> inAttention;
    if (attention) {
      cheapenAttentionScales(getOperation());
      inAttention = findAttentionProducts(getOperation());
    }
    auto branch = [&](MatMulOp op, Builder &builder) {
      return inAttention.contains(op) ? Tensor() : addMatrixVectorForm(op, builder);
    };
    // A device would wait for the branch.
    if (!target.usesOpenCl() && mlir::failed(replaceEach<MatMulOp>(getOperation(), branch)))
      return signalPassFailure();
    auto pack = [&](MatMulOp op, Builder &builder) {
      return inAttention.erase(op) && attendsInPlace(op, target) ? Tensor() : rewrite(op, builder);
    };
    sharedWeights = findSharedWeights(getOperation());
    if (mlir::failed(replaceEach<MatMulOp>(getOperation(), pack)))
      signalPassFailure();
  }

  /// Null if the product reads its right operand where it lies.
  Tensor rewrite(MatMulOp op, Builder &builder) {
    Tensor lhs = builder.wrap(op.getLhs()), rhs = builder.wrap(op.getRhs());
    Dim rows = lhs.dim(-2), depth = lhs.dim(-1);
    int64_t lanes = lanesOf(target, lhs.dtype());
    bool isConstant = isWeights(op.getRhs());
    if (Tensor left = findNarrow(lhs), right = findNarrow(rhs);
        left && right && lhs.dtype() == DType::I32)
      return multiplyNarrow(op, left, right);
    if (depth == 1)
      return lhs * rhs;
    // A GPU's tiles take either layout through local memory.
    if (!isConstant && target.device == Device::OpenclGpu)
      return {};

    // One row by a transposed matrix is a dot product for each column, and needs no copy.
    StrideAnalysis strides;
    if (rows == 1 && possibly(depth >= lanes) && !isConstant &&
        strideAlong(op.getRhs(), rhs.rank() - 2) == 1)
      return reshape(sum(expandDims(lhs, -2) * expandDims(transposed(rhs), -3), -1),
                     shapeOf(op.getResult()));

    Tile tile = tileFor(op, op.getLhs(), 0);
    if (!isConstant && (readsWellInPlace(op, tile) || (target.usesOpenCl() && mayBeDecoding(op))))
      return {};
    Tensor panels = builder.wrap(pack(op, op.getRhs(), {tile.columns}));
    return builder.make<PackedMatMulOp>(lhs.dtype(), shapeOf(op.getResult()), lhs, panels);
  }

  Tensor multiplyNarrow(MatMulOp op, Tensor lhs, Tensor rhs) {
    auto suits = [&](const Dot &dot) {
      // A group that has to be gathered pays only if it serves a whole vector of sums.
      Dim depth = lhs.dim(-1), run = StrideAnalysis().loops(lhs.value(), 1, depth).front();
      return divides(dot.group, dot.hasScalarSums ? run : depth) &&
             (!dot.needsSmallPairs || hasSmallPairs(rhs.value()));
    };
    Dot dot =
        findDot(target, lhs.dtype(), rhs.dtype(), suits).value_or(Dot{lhs.dtype(), rhs.dtype(), 1});
    int64_t width = withoutSpareColumns(tileFor(op, lhs.value(), dot.temporaries), rhs);
    Builder &builder = lhs.builder();
    Tensor panels = builder.wrap(pack(op, rhs.value(), {width, dot.group}));
    return builder.make<PackedMatMulOp>(DType::I32, shapeOf(op), lhs, panels,
                                        static_cast<uint64_t>(dot.group), dot.needsSmallPairs);
  }

  /// The width of panels of integers. Weights that fit one are padded only as far as their last
  /// vector is loaded, so that a classifier's ten columns do not take the room of sixteen.
  int64_t withoutSpareColumns(Tile tile, Tensor rhs) const {
    if (target.usesOpenCl() || !isWeights(rhs.value()) || !always(rhs.dim(-1) < tile.columns) ||
        !rhs.dim(-1).isFixed())
      return tile.columns;
    int64_t columns = rhs.dim(-1).value(), lanes = lanesOf(target, DType::I32);
    int64_t rest = columns % lanes;
    bool loadsWithMask = target.has("avx512bw") && rest > lanes / 2;
    return loadsWithMask ? columns
                         : columns - rest + static_cast<int64_t>(llvm::PowerOf2Ceil(rest));
  }

  Tile tileFor(MatMulOp op, Value lhs, int64_t temporaries) const {
    if (opencl::isForGpus(target))
      return {.columns =
                  std::min(static_cast<int64_t>(llvm::PowerOf2Ceil(shapeOf(op).back().highest())),
                           opencl::kPanelColumns)};
    Dim rows = shapeOf(lhs).end()[-2], depth = shapeOf(lhs).back();
    Dim rowRun = StrideAnalysis().loops(lhs, depth, rows * depth).front();
    if (isWeights(op.getRhs()) && (anyRows || sharedWeights.contains(op.getRhs().getType())))
      rows = rowRun = kTypicalRows;
    return chooseTile(target, dtypeOf(op), rows, rowRun, shapeOf(op).back(), std::nullopt,
                      temporaries);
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
    return opencl::isForGpus(target) ||
           always(shapeOf(op.getLhs()).end()[-2] < kMinReuse * tile.rows) ||
           always(rowBytes <= 2 * tile.columns * bytes) ||
           always(rowBytes * shapeOf(rhs).end()[-2] <= target.level1Bytes);
  }

  /// The panels of the op's right operand, made once for all the products that share it, and
  /// outside any loop that it does not change in.
  Value pack(MatMulOp op, Value rhs, PanelShape shape) {
    Operation *before = op;
    for (Operation *outer = op->getParentOp(); canCloneViewsBefore(rhs, outer);
         outer = outer->getParentOp())
      before = mlir::isa<mlir::scf::WhileOp>(outer) ? outer : before;
    Value &known = packed[{rhs, before->getBlock(), shape.width, shape.group}];
    if (known)
      return known;

    Builder builder(before);
    builder.setLoc(op.getLoc());
    return known = packPanels(builder.wrap(cloneViews(rhs, builder)), shape).value();
  }

  Target target;
  llvm::DenseSet<mlir::Type> sharedWeights;
  llvm::DenseMap<std::tuple<Value, mlir::Block *, int64_t, int64_t>, Value> packed;
};
} // namespace

} // namespace ingot
