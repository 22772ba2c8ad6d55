#include "kernels/Attention.h"

#include <cmath>

using namespace mlir;

namespace ingot {

/// Blocks of longer keys or values would not fit the scratch memory.
constexpr int64_t kMaxHeadSize = 512;
/// Scales, biases, caps and masks take far fewer. It bounds the search.
constexpr size_t kMaxLogitOps = 64;

static bool isFloatProduct(Operation *op) {
  return isa_and_present<MatMulOp, PackedMatMulOp>(op) && dtypeOf(op->getResult(0)) == DType::F32 &&
         always((shapeOf(op->getOperand(0)).back() > 0) & (shapeOf(op->getResult(0)).back() > 0));
}

static bool isHeadSize(const Dim &size) { return size.isFixed() && size.value() <= kMaxHeadSize; }

/// The op behind any reshapes, if it is one of `function`.
static BinaryOp findBinary(Value value, Binary function) {
  auto op = withoutReshapes(value).getDefiningOp<BinaryOp>();
  return op && op.getFunction() == function ? op : nullptr;
}

namespace {
/// Reads a softmax backwards, from its result to its input.
class SoftmaxMatcher {
public:
  SoftmaxMatcher(FusedAttention &found, const Dim &length) : found(found), length(length) {}

  bool match(Value weights) {
    auto [powers, total] = splitQuotient(withoutNanGuard(weights));
    if (!total)
      return false;
    auto [sum, isTotalGuarded] = withoutBlindGuard(total, 1);
    auto exponential = withoutReshapes(powers).getDefiningOp<UnaryOp>();
    if (!exponential || exponential.getFunction() != Unary::Exp ||
        !reducesRows(sum, Binary::Add, powers))
      return false;
    BinaryOp shifted = findBinary(exponential.getInput(), Binary::Sub);
    Value top = shifted ? perRow(shifted.getRhs()) : nullptr;
    if (!top)
      return false;
    auto [max, isTopGuarded] = withoutBlindGuard(top, 0);
    found.logits = withoutReshapes(shifted.getLhs());
    if (isTopGuarded && found.zeroed == FusedAttention::Zeroed::None)
      found.zeroed = FusedAttention::Zeroed::AllMinusInfinity;
    return isTopGuarded == isTotalGuarded && reducesRows(max, Binary::Max, found.logits) &&
           llvm::all_of(guarded, [max = max](Value tested) { return tested == max; });
  }

private:
  /// `select(isNan(x), 0, x)` gives `x`. A NaN in one weight is in the whole row.
  Value withoutNanGuard(Value weights) {
    auto op = withoutReshapes(weights).getDefiningOp<SelectOp>();
    auto test = op ? withoutReshapes(op.getCondition()).getDefiningOp<CompareOp>() : nullptr;
    auto isWeights = [&](Value x) {
      return withoutReshapes(x) == withoutReshapes(op.getIfFalse());
    };
    if (!test || test.getRelation() != Comparison::Ne || splatOf(op.getIfTrue()) != 0.0 ||
        !llvm::all_of(test->getOperands(), isWeights))
      return weights;
    found.zeroed = FusedAttention::Zeroed::AnyNan;
    return op.getIfFalse();
  }

  /// `select(max == -inf, fallback, x)` gives `x`, and says so.
  std::pair<Value, bool> withoutBlindGuard(Value value, double fallback) {
    auto op = withoutReshapes(value).getDefiningOp<SelectOp>();
    auto test = op ? withoutReshapes(op.getCondition()).getDefiningOp<CompareOp>() : nullptr;
    if (!test || test.getRelation() != Comparison::Eq || splatOf(test.getRhs()) != -INFINITY ||
        splatOf(op.getIfTrue()) != fallback)
      return {withoutReshapes(value), false};
    guarded.push_back(withoutReshapes(test.getLhs()));
    return {withoutReshapes(op.getIfFalse()), true};
  }

  /// The elements and the one number for each row in `x / total` or `x * (1 / total)`.
  std::pair<Value, Value> splitQuotient(Value value) const {
    if (BinaryOp quotient = findBinary(value, Binary::Div))
      return {quotient.getLhs(), perRow(quotient.getRhs())};
    BinaryOp product = findBinary(value, Binary::Mul);
    for (unsigned side : llvm::seq(product ? 2U : 0U)) {
      Value factor = perRow(product->getOperand(side));
      BinaryOp inverse = factor ? findBinary(factor, Binary::Div) : nullptr;
      if (inverse && splatOf(inverse.getLhs()) == 1.0)
        return {product->getOperand(1 - side), inverse.getRhs()};
    }
    return {};
  }

  /// What `value` repeats along each row, or null.
  Value perRow(Value value) const {
    auto op = withoutReshapes(value).getDefiningOp<BroadcastOp>();
    return op && rowLengthOf(op) == length ? op.getInput() : nullptr;
  }

  bool reducesRows(Value result, Binary combiner, Value input) const {
    auto op = result.getDefiningOp<ReduceOp>();
    return op && op.getCombiner() == combiner && rowLengthOf(op) == length &&
           withoutReshapes(op.getInput()) == withoutReshapes(input);
  }

  FusedAttention &found;
  Dim length;
  SmallVector<Value, 2> guarded;
};
} // namespace

/// The ops that `value` is computed from at its own positions, and the first others behind them.
static llvm::SetVector<Operation *> findAligned(Value value) {
  llvm::SetVector<Operation *> ops;
  auto add = [&](Value operand) {
    if (Operation *op = operand.getDefiningOp(); op && op->getBlock() == value.getParentBlock())
      ops.insert(op);
  };
  add(value);
  for (size_t next = 0; next < std::min(ops.size(), kMaxLogitOps); ++next)
    if (keepsPositions(ops[next]))
      llvm::for_each(ops[next]->getOperands(), add);
  return ops;
}

/// Fills `inner` with what follows from the scores, unless that leads anywhere but to the weights.
static bool findInner(FusedAttention &found, const llvm::SetVector<Operation *> &aligned) {
  Operation *logits = found.logits.getDefiningOp();
  found.inner.insert(found.scores);
  for (size_t next = 0; next < found.inner.size(); ++next) {
    Operation *op = found.inner[next];
    bool isInLogits = aligned.contains(op) && op != logits;
    for (OpOperand &use : op->getUses()) {
      Operation *user = use.getOwner();
      if (&use == &found.output->getOpOperand(0))
        continue;
      if (user->getBlock() != found.output->getBlock() || !user->isBeforeInBlock(found.output) ||
          (isInLogits && !(aligned.contains(user) && keepsPositions(user))) ||
          found.inner.size() > 2 * kMaxLogitOps)
        return false;
      found.inner.insert(user);
    }
  }
  return llvm::none_of(found.inner, [](Operation *op) { return op->use_empty(); });
}

std::optional<FusedAttention> FusedAttention::endingIn(Operation *product) {
  if (!isFloatProduct(product))
    return std::nullopt;
  Value weights = product->getOperand(0);
  Dim columns = shapeOf(product->getResult(0)).back();
  FusedAttention found;
  found.output = product;
  if (!isHeadSize(columns) || !SoftmaxMatcher(found, shapeOf(weights).back()).match(weights))
    return std::nullopt;

  llvm::SetVector<Operation *> aligned = findAligned(found.logits);
  for (Operation *op : llvm::make_filter_range(aligned, isFloatProduct))
    if (!found.scores || found.scores->isBeforeInBlock(op))
      found.scores = op;
  if (!found.scores || found.scores->getBlock() != product->getBlock() ||
      shapeOf(found.scores->getResult(0)).take_back(2) != shapeOf(weights).take_back(2) ||
      !isHeadSize(shapeOf(found.scores->getOperand(0)).back()) || !findInner(found, aligned))
    return std::nullopt;
  return found;
}

Operation *FusedAttention::findUnmasked() const {
  auto isInner = [&](Value value) { return inner.contains(value.getDefiningOp()); };
  Value value = logits;
  while (true) {
    Operation *op = value.getDefiningOp();
    bool masks = isa<SelectOp>(op)
                     ? !isInner(op->getOperand(0))
                     : findBinary(value, Binary::Add) ||
                           (findBinary(value, Binary::Sub) && isInner(op->getOperand(0)));
    if (!masks || llvm::count_if(op->getOperands(), isInner) != 1)
      return value == logits ? nullptr : op;
    value = withoutReshapes(*llvm::find_if(op->getOperands(), isInner));
  }
}

SmallVector<Operation *> FusedAttention::findRowMoves() const {
  SmallVector<Operation *> moves;
  for (Operation *op = output; op->hasOneUse();) {
    op = moves.emplace_back(*op->user_begin());
    if (op->getBlock() != output->getBlock())
      break;
    if (auto transpose = dyn_cast<TransposeOp>(op);
        transpose && transpose.getPermutation().back() == rankOf(transpose) - 1 &&
        shapeOf(transpose).back() == shapeOf(output->getResult(0)).back())
      return moves;
    if (!isa<ReshapeOp>(op))
      break;
  }
  return {};
}

/// Where a transpose that keeps the last axis puts one of its input's rows.
static Index movedRow(Code &code, TransposeOp op, const Index &row) {
  Shape strides(rankOf(op) - 1);
  for (auto [axis, stride] :
       llvm::zip(op.getPermutation(), rowMajorStrides(shapeOf(op).drop_back())))
    strides[axis] = stride;
  return code.offsetAlong(row, mergeAxes(shapeOf(op.getInput()).drop_back(), strides));
}

static Element normalize(Element sums, Element total, FusedAttention::Zeroed zeroed) {
  using Zeroed = FusedAttention::Zeroed;
  Element result = sums * (1 / total), zero = total.number(0);
  switch (zeroed) {
  case Zeroed::None:
    return result;
  case Zeroed::AllMinusInfinity:
    return select(equal(total, 0), zero, result);
  case Zeroed::AnyNan:
    return select(total > 0, result, zero);
  }
  llvm_unreachable("unknown kind of softmax");
}

void FusedAttention::finish(Emitter &emitter, const Index &row, const Index &column, Element sums,
                            Element total) const {
  SmallVector<Operation *> moves = findRowMoves();
  Index place = moves.empty() ? row : movedRow(sums.code(), cast<TransposeOp>(moves.back()), row);
  emitter.finish(output, place * shapeOf(output->getResult(0)).back() + column,
                 normalize(sums, total, zeroed));
}

} // namespace ingot
