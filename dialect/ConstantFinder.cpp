#include "dialect/Evaluator.h"

using namespace mlir;

namespace ingot {

/// What is asked for is a shape, an index or a small table: more than this is a model's real work.
constexpr double kMaxCost = 1 << 20;
/// All that one finder keeps. Past it, it still finds values as small as a shape.
constexpr int64_t kMaxKeptBytes = int64_t{256} << 20;

/// The operands whose elements the op reads.
static ValueRange neededOperands(Operation *op) {
  if (op->hasTrait<trait::ReadsOnlyType>() || sizeOf(op->getResult(0)) == 0)
    return {};
  return forwardsValue(op) ? op->getOperands().take_front() : op->getOperands();
}

static bool sharesElements(Operation *op) {
  return isa<ConstantOp, ReshapeOp>(op) || forwardsValue(op);
}

bool ConstantFinder::isWorthFinding(Operation *op) const {
  if (!op || !canEvaluate(op))
    return false;
  bool hasRoom = keptBytes < kMaxKeptBytes || always(sizeOf(op->getResult(0)) <= 2 * kMaxRank);
  return sharesElements(op) || (hasRoom && evaluationCost(op) <= kMaxCost);
}

std::optional<Array> ConstantFinder::find(Value value) {
  // Each value that is being found, with the operands that it has so far.
  SmallVector<std::pair<Value, SmallVector<Array, 0>>> pending;
  if (!known.contains(value))
    pending.push_back({value, {}});
  while (!pending.empty()) {
    auto &[next, operands] = pending.back();
    Operation *op = next.getDefiningOp();
    std::optional<Array> result;
    if (isWorthFinding(op)) {
      ValueRange needed = neededOperands(op);
      if (operands.size() == needed.size()) {
        result = evaluate(op, operands);
        keptBytes += sharesElements(op) ? 0 : bytesOf(next).value();
      } else if (auto operand = known.find(needed[operands.size()]); operand == known.end()) {
        pending.push_back({needed[operands.size()], {}});
        continue;
      } else if (const std::optional<Array> &array = operand->second) {
        operands.push_back(*array);
        continue;
      }
    }
    known[next] = std::move(result);
    pending.pop_back();
  }
  return known.at(value);
}

} // namespace ingot
