#include "compiler/formulas/Quantization.h"
#include "dialect/Access.h"
#include "dialect/Evaluator.h"
#include "dialect/Widening.h"
#include "passes/Passes.h"
#include "passes/Replace.h"

using mlir::Operation;
using mlir::Value;

namespace ingot {

#define GEN_PASS_DEF_KEEPNARROW
#include "passes/Passes.h.inc"

/// Whether a product or a table look-up reads the value, or a view, part or multiple of it.
static bool isOperandOfProduct(Value value) {
  return llvm::any_of(value.getUses(), [&](mlir::OpOperand &use) {
    Operation *user = use.getOwner();
    bool isLeft = use.getOperandNumber() == 0;
    if (isContraction(user))
      return !isLeft || isInteger(dtypeOf(value));
    if (mlir::isa<GatherOp>(user))
      return isLeft;
    return mlir::isa<ViewOp, ConcatOp>(user) && isOperandOfProduct(user->getResult(0));
  });
}

/// The narrow numbers that `value` is a cast of, or null.
static Value findNarrow(Value value) {
  auto op = value.getDefiningOp<CastOp>();
  DType from = op ? dtypeOf(op.getInput()) : DType::Bool, to = dtypeOf(value);
  bool widens = from != DType::Bool && isNarrow(from) &&
                (to == DType::F32 || (to == DType::I32 && isInteger(from)));
  return widens ? op.getInput() : Value();
}

static BinaryOp findBinary(Binary function, Value value) {
  auto op = value.getDefiningOp<BinaryOp>();
  return op && op.getFunction() == function ? op : nullptr;
}

static bool isRepeated(Value value) {
  auto view = value.getDefiningOp<ViewOp>();
  return view && (mlir::isa<BroadcastOp>(*view) || isRepeated(view->getOperand(0)));
}

/// The narrow numbers that `value` repeats, before or after it casts them.
static Value findRepeatedNarrow(Value value) {
  if (auto repeated = value.getDefiningOp<BroadcastOp>())
    return findNarrow(repeated.getInput());
  Value narrow = findNarrow(value);
  return narrow && isRepeated(narrow) ? narrow : Value();
}

/// `cast(levels) - cast(zero)`, or either half of that.
static std::optional<std::pair<Value, Value>> findSteps(Value value) {
  BinaryOp difference = findBinary(Binary::Sub, value);
  Value levels = findNarrow(difference ? difference.getLhs() : value);
  if (!levels || !difference)
    return levels ? std::optional(std::pair(levels, Value())) : std::nullopt;
  Value zero = findRepeatedNarrow(difference.getRhs());
  if (!zero || !isInteger(dtypeOf(levels)) || !isInteger(dtypeOf(zero)))
    return std::nullopt;
  return std::pair(levels, zero);
}

/// Keras and GPTQ spread the parameters of blocks by a gather at `[0, 0, ..., 1, 1, ...]`. That
/// would be folded to a number for each weight, and a view is not.
static Tensor asRepeatedBlocks(GatherOp op, Builder &builder) {
  if (rankOf(op.getIndices()) != 1 || !op.getInput().getDefiningOp<ConstantOp>())
    return {};
  std::optional<Array> known = ConstantFinder().find(op.getIndices());
  IntVector indices = known ? known->toInts() : IntVector();
  auto axis = static_cast<int64_t>(op.getAxis());
  int64_t block = llvm::count(indices, 0);
  if (block < 2 || shapeOf(op.getInput())[axis] != indices.back() + 1 ||
      !llvm::all_of(
          llvm::seq(std::ssize(indices)),
          [&](int64_t place) { return indices[place] == place / block; }))
    return {};
  return repeatForBlocks(builder.wrap(op.getInput()), builder.wrap(op.getResult()), axis, block);
}

static Tensor asDequantize(TensorOp op, Builder &builder) {
  Value result = op->getResult(0), steps = result, scale;
  if (BinaryOp product = findBinary(Binary::Mul, result)) {
    std::tie(steps, scale) = std::pair(product.getLhs(), product.getRhs());
    if (!isRepeated(scale))
      std::swap(steps, scale);
  }
  auto parts = findSteps(steps);
  if (!parts || (scale && !isRepeated(scale)) || !isOperandOfProduct(result))
    return {};
  auto [levels, zero] = *parts;
  return dequantize(builder.wrap(levels),
                    scale ? builder.wrap(scale) : builder.scalar(dtypeOf(result), 1),
                    zero ? builder.wrap(zero) : builder.integer(DType::I32, 0));
}

namespace {
struct KeepNarrow : impl::KeepNarrowBase<KeepNarrow> {
  void runOnOperation() override {
    if (mlir::failed(replaceEach<GatherOp>(getOperation(), asRepeatedBlocks)) ||
        mlir::failed(replaceEach<TensorOp>(getOperation(), asDequantize)))
      signalPassFailure();
  }
};
} // namespace

} // namespace ingot
