#include "passes/FoldConstants.h"

#include "dialect/Evaluator.h"
#include "dialect/Tensor.h"
#include "dialect/Widening.h"
#include "passes/ControlFlow.h"
#include "passes/DeadCode.h"
#include "passes/Passes.h"

using namespace mlir;

namespace ingot {

#define GEN_PASS_DEF_FOLDCONSTANTS
#include "passes/Passes.h.inc"

// All limits count elements.

/// A result this small costs less than the code that would compute it.
constexpr int64_t kTiny = 64;
/// A step on the way that is larger becomes a constant too, which frees what it was made from.
constexpr int64_t kHuge = 1 << 24;
/// How much larger than its data a result may be: one column padded to a whole vector.
constexpr int64_t kMaxGrowth = 16;
/// The work allowed for each element of data: enough for a transform of every filter.
constexpr double kWorkPerElement = 256;
/// What one result may take to compute, and to hold on the way, even with no data behind it.
constexpr int64_t kFreeWork = 1 << 22;
/// The same for a whole module: a few seconds, and a few hundred megabytes.
constexpr double kFreeTotalWork = 1 << 28;
constexpr int64_t kFreeTotalSize = 1 << 26;

/// Only ops of fixed sizes are folded. A view at run-time sizes takes the folded constant.
static int64_t countElements(Operation *op) { return sizeOf(op->getResult(0)).value(); }

namespace {
/// What is known about a value that follows from constants.
struct Facts {
  /// The stored elements that it follows from.
  int64_t data = 0;
  /// It only repeats or counts, and so is cheaper to compute than to load.
  bool generated = false;
  /// It is narrow weights, widened, or a view of those.
  bool decoded = false;
  bool storable = false;
  /// The work, and the largest tensor, that it takes to compute it from storable values.
  double work = 0;
  int64_t peak = 0;
  /// The part of that work which its own data does not pay for. A user with more data may, as
  /// weights do for the broadcast of their scales.
  double debt = 0;
};

class Folder {
public:
  explicit Folder(ModuleOp module) : blobs(module) {
    module.walk<WalkOrder::PreOrder>([&](Operation *op) { survey(op); });
    plan();
  }

  void fold() {
    for (Operation *op : candidates) {
      if (!stored.contains(op) && !readers.contains(op))
        continue;
      Array result = evaluate(op, llvm::map_to_vector(op->getOperands(), [&](Value operand) {
                                return take(operand.getDefiningOp());
                              }));
      if (stored.contains(op) || (result.ownsElements() && result.size() > kHuge)) {
        op->getResult(0).replaceAllUsesWith(Builder(op).constant(result).value());
        eraseWithProducers(op);
      } else {
        arrays[op] = std::move(result);
      }
    }
  }

private:
  void survey(Operation *op) {
    if (isa<ConstantOp>(op)) {
      int64_t size = countElements(op);
      facts[op] = {.data = size, .storable = true};
      spareWork += kWorkPerElement * static_cast<double>(size);
      spareSize += kMaxGrowth * size;
      return;
    }
    auto isKnown = [&](Value operand) { return facts.contains(operand.getDefiningOp()); };
    if (!canEvaluate(op) || !llvm::all_of(op->getOperands(), isKnown))
      return;
    Facts found = derive(op);
    if (isAffordable(op, found))
      spareWork -= std::exchange(found.debt, 0);
    else
      found.storable = false;
    facts[op] = found;
    candidates.push_back(op);
  }

  /// By the data that goes in, of which a reduction gives less out.
  bool isAffordable(Operation *op, const Facts &found) const {
    int64_t data = found.data;
    for (Value operand : op->getOperands())
      data = std::max(data, facts.at(operand.getDefiningOp()).data);
    return found.work <= kFreeWork + kWorkPerElement * static_cast<double>(data) &&
           found.peak <= kFreeWork + kMaxGrowth * data && found.debt <= spareWork;
  }

  Facts derive(Operation *op) const {
    int64_t size = countElements(op);
    double cost = evaluationCost(op);
    Facts found = {
        .generated = isPointwise(op) || isa<ViewOp>(op), .work = cost, .peak = size, .debt = cost};
    for (Value operand : op->getOperands()) {
      const Facts &source = facts.at(operand.getDefiningOp());
      found.data = isa<ConcatOp>(op) ? found.data + source.data : std::max(found.data, source.data);
      found.generated &= source.generated;
      if (!source.storable) {
        found.work += source.work;
        found.debt += source.debt;
        found.peak = std::max(found.peak, source.peak);
      }
    }
    found.data = std::min(found.data, size);
    bool generates = op->hasTrait<trait::Generator>();
    found.generated |= generates;
    int64_t limit =
        generates ? 1 : std::max(kTiny, found.data * (found.generated ? 1 : kMaxGrowth));
    found.decoded =
        decodes(op) || (isa<ViewOp>(op) && facts.at(op->getOperand(0).getDefiningOp()).decoded);
    found.storable = size <= limit && !found.decoded;
    return found;
  }

  /// Stores the last storable values on each path from the constants, and counts who reads what.
  void plan() {
    DenseSet<Operation *> vanishing;
    for (Operation *op : llvm::reverse(candidates)) {
      int64_t size = countElements(op);
      if (llvm::all_of(op->getUsers(), [&](Operation *user) { return vanishing.contains(user); })) {
        vanishing.insert(op);
      } else if (facts[op].storable && size <= spareSize) {
        spareSize -= size;
        stored.insert(op);
        vanishing.insert(op);
      }
      if (stored.contains(op) || readers.contains(op))
        for (Value operand : op->getOperands())
          ++readers[operand.getDefiningOp()];
    }
  }

  /// The op's result. It is forgotten when the last reader has had it.
  Array take(Operation *op) {
    if (isa<ConstantOp>(op))
      return evaluate(op, {});
    Array array = arrays.at(op);
    if (--readers[op] == 0)
      arrays.erase(op);
    return array;
  }

  /// Frees each weight as soon as it is replaced, so that a model is never held twice.
  void eraseWithProducers(Operation *op) {
    for (SmallVector<Operation *> dead = {op}; !dead.empty();) {
      op = dead.pop_back_val();
      llvm::SmallSetVector<Value, 4> operands(op->operand_begin(), op->operand_end());
      if (auto constant = dyn_cast<ConstantOp>(op))
        blobs.erase(constant);
      else
        op->erase();
      for (Value operand : operands)
        if (operand.use_empty())
          dead.push_back(operand.getDefiningOp());
    }
  }

  BlobReleaser blobs;
  DenseMap<Operation *, Facts> facts;
  /// The ops that could be evaluated, in order.
  SmallVector<Operation *> candidates;
  DenseSet<Operation *> stored;
  /// How many evaluations still need each op's result.
  DenseMap<Operation *, int64_t> readers;
  DenseMap<Operation *, Array> arrays;
  double spareWork = kFreeTotalWork;
  int64_t spareSize = kFreeTotalSize;
};

struct FoldConstants : impl::FoldConstantsBase<FoldConstants> {
  void runOnOperation() override { foldConstants(getOperation()); }
};
} // namespace

void foldConstants(ModuleOp module) {
  {
    // A weight that several ops rearrange in the same way is stored once.
    BlobReleaser blobs(module);
    eraseRedundantCode(module);
  }
  Folder(module).fold();
  localizeViews(module);
}

} // namespace ingot
