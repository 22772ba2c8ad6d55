#include "compiler/formulas/Counters.h"

using namespace mlir;

namespace ingot {
namespace {

/// About a twentieth of a second. A loop that needs more is left to run time.
constexpr int64_t kMaxEvaluations = 1 << 17;

using Values = SmallVector<std::optional<Array>>;

/// One of a loop's two blocks. An op that cannot be evaluated once is not tried again.
class BlockRunner {
public:
  BlockRunner(Block &block, SizeFinder &sizes) : block(block), sizes(sizes) {
    for (Operation &op : block)
      if (canEvaluate(&op) && always(sizeOf(op.getResult(0)) <= kMaxShapeElements))
        ops.push_back(&op);
  }

  /// Returns the amount of work done.
  int64_t run(ArrayRef<std::optional<Array>> arguments) {
    known.clear();
    for (auto [argument, value] : llvm::zip_equal(block.getArguments(), arguments))
      if (value)
        known[argument] = *value;
    llvm::erase_if(ops, [&](Operation *op) { return !tryEvaluate(op); });
    return std::ssize(ops) + std::ssize(arguments);
  }

  std::optional<Array> find(Value value) {
    if (value.getParentBlock() != &block)
      return always(sizeOf(value) <= kMaxShapeElements) ? sizes.findConstant(value) : std::nullopt;
    auto found = known.find(value);
    return found == known.end() ? std::nullopt : std::optional(found->second);
  }

private:
  bool tryEvaluate(Operation *op) {
    SmallVector<Array> operands;
    for (Value operand : op->getOperands()) {
      std::optional<Array> value = find(operand);
      if (!value)
        return false;
      operands.push_back(*value);
    }
    known[op->getResult(0)] = evaluate(op, operands);
    return true;
  }

  Block &block;
  SizeFinder &sizes;
  std::vector<Operation *> ops;
  DenseMap<Value, Array> known;
};

} // namespace

Values findFinalValues(scf::WhileOp loop, SizeFinder &sizes) {
  BlockRunner header(*loop.getBeforeBody(), sizes), body(*loop.getAfterBody(), sizes);
  auto findAll = [&](ValueRange values) -> Values {
    return llvm::map_to_vector(values, [&](Value value) { return body.find(value); });
  };
  Value condition = loop.getConditionOp().getCondition().getDefiningOp()->getOperand(0);
  Values carried = findAll(loop.getInits());
  for (int64_t work = 0; work < kMaxEvaluations; ++work) {
    work += header.run(carried);
    std::optional<Array> goesOn = header.find(condition);
    if (!goesOn)
      break;
    if (goesOn->intAt(0) == 0) {
      // A float may be something that a derivative is taken of.
      for (std::optional<Array> &value : carried)
        if (value && isFloat(value->dtype()))
          value.reset();
      return carried;
    }
    work += body.run(carried);
    carried = findAll(loop.getYieldOp().getOperands());
  }
  return Values(carried.size());
}

} // namespace ingot
