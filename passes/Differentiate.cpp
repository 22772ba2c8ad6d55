#include "passes/ControlFlow.h"
#include "passes/DeadCode.h"
#include "passes/Passes.h"
#include "passes/differentiate/Activity.h"
#include "passes/differentiate/Reverse.h"
#include "passes/rows/Analysis.h"

using namespace mlir;

namespace ingot {

#define GEN_PASS_DEF_DIFFERENTIATE
#include "passes/Passes.h.inc"

/// The ops that have finished by the time that a request runs, in order, from the first that makes
/// a `wrt`. Models hold many small requests, so none may look at the whole function.
static SmallVector<Operation *> opsBefore(Operation *op) {
  DenseSet<Value> unseen(llvm::from_range, op->getOperands().drop_front());
  SmallVector<Operation *> ops;
  for (; !isa<func::FuncOp>(op); op = op->getParentOp()) {
    for (Operation *earlier = op; !unseen.empty() && (earlier = earlier->getPrevNode());) {
      ops.push_back(earlier);
      for (Value result : earlier->getResults())
        unseen.erase(result);
    }
  }
  std::reverse(ops.begin(), ops.end());
  return ops;
}

namespace {
/// The derivatives of an op's first operand by its others.
class Derivatives {
public:
  Derivatives(Operation *op, int64_t maxIterations)
      : op(op), builder(op), earlier(opsBefore(op)),
        reverse(builder, findActiveValues(op->getOperand(0), op->getOperands().drop_front()),
                maxIterations) {}

  LogicalResult expand() {
    if (Operation *rounding =
            findRoundingBetween(op->getOperand(0), op->getOperands().drop_front())) {
      builder.setLoc(rounding->getLoc());
      builder.fail("has no derivative, since it rounds to quantised levels; differentiate the "
                   "model that has floats, or by something that comes after it");
      return failure();
    }
    Tensors results = isa<GradientOp>(op) ? pullBack(operand(0).filled(1)) : Tensors{jacobian()};
    if (auto request = dyn_cast<JacobianOp>(op); request && request.getRows())
      checkRowsApart();
    if (builder.failed())
      return failure();
    op->replaceAllUsesWith(valuesOf(results));
    op->erase();
    return success();
  }

private:
  /// Read afresh each time, since a loop that gets a tape is replaced.
  Tensor operand(unsigned index) { return builder.wrap(op->getOperand(index)); }

  Tensors pullBack(Tensor seed) {
    Gradients gradients(builder);
    gradients.add(op->getOperand(0), seed);
    reverse.sweep(earlier, gradients);
    builder.setLoc(op->getLoc());
    return llvm::map_to_vector<4>(op->getOperands().drop_front(),
                                  [&](Value wrt) { return gradients.get(wrt); });
  }

  /// The gradient of the element of `of` at `position`, or of that element in each row.
  Tensor pullBackElement(Tensor position, Dims shape) {
    Tensor of = operand(0), seed = of.filled(1);
    if (position) {
      Tensor isChosen = equal(builder.iota(DType::I64, product(shape), 0), position);
      seed = broadcast(reshape(cast(isChosen, of.dtype()), shape), of.shape());
    }
    Tensor gradient = pullBack(seed).front();
    backwardPass = {seed.value(), gradient.value()};
    return gradient;
  }

  /// One backward pass serves all rows only if each row's gradient comes from its own seed alone.
  void checkRowsApart() {
    auto [seed, gradient] = backwardPass;
    if (builder.failed() || !seed || shapeOf(seed).front().highest() <= 1)
      return;
    rows::Analysis analysis(shapeOf(seed).front(), rows::Claim::Separate);
    analysis.addSource(seed);
    Block::iterator end =
        seed.getParentBlock() == op->getBlock() ? op->getIterator() : seed.getParentBlock()->end();
    Operation *mixer = analysis.run({std::next(seed.getDefiningOp()->getIterator()), end});
    if (!mixer)
      mixer = rows::join(analysis.rowsOf(gradient), analysis.rowsOf(seed), op).mixer;
    if (!mixer)
      return;
    builder.setLoc(mixer->getLoc());
    builder.fail("mixes the rows of the batch, so there are no derivatives row by row; "
                 "--jacobian and --hessian give those of each row by all rows");
  }

  /// A loop with a backward pass for each element of `of`, or of a row of it.
  Tensor jacobian() {
    Tensor result = builder.wrap(op->getResult(0));
    if (result.size() == 0 || !isFloat(operand(0).dtype()))
      return result.filled(0);
    size_t batchRank = cast<JacobianOp>(op).getRows() ? 1 : 0;
    Dims outputs = operand(0).shape().drop_front(batchRank);
    if (product(outputs) == 1)
      return reshape(pullBackElement({}, outputs), result.shape());

    Shape line(result.shape().take_front(batchRank)), whole = line;
    line.append({1, product(operand(1).shape().drop_front(batchRank))});
    whole.append({product(outputs), line.back()});
    Tensor zero = builder.integer(DType::I64, 0);
    auto hasMore = [&](ArrayRef<Tensor> carried) { return carried[0] < product(outputs); };
    auto addLine = [&](ArrayRef<Tensor> carried) -> Tensors {
      Tensor gradient = reshape(pullBackElement(carried[0], outputs), line);
      Tensors starts(line.size(), zero);
      starts[batchRank] = carried[0];
      return {carried[0] + 1, updateSlice(carried[1], gradient, starts)};
    };
    Tensors done = builder.loop({zero, builder.full(result.dtype(), whole, 0)}, hasMore, addLine);
    return reshape(done[1], result.shape());
  }

  Operation *op;
  Builder builder;
  SmallVector<Operation *> earlier;
  Reverse reverse;
  /// The seed and the result of a Jacobian's.
  std::pair<Value, Value> backwardPass;
};

struct Differentiate : impl::DifferentiateBase<Differentiate> {
  using Base::Base;

  void runOnOperation() override {
    SmallVector<Operation *> requests;
    getOperation().walk([&](Operation *op) {
      if (op->hasTrait<trait::Request>())
        requests.push_back(op);
    });
    if (requests.empty())
      return eraseRules();
    llvm::for_each(requests, keepWrtDistinct);
    getOperation().walk(exposeInvariants);
    for (Operation *op : requests)
      if (failed(Derivatives(op, maxIterations).expand()))
        return signalPassFailure();
    eraseRules();
    eraseDeadCode(getOperation());
  }

  /// No gradient is generated after this pass, so nothing later needs to know about rules.
  void eraseRules() {
    getOperation().walk([](CustomGradientOp op) {
      op.replaceAllUsesWith(op.getValues());
      op.erase();
    });
  }

  /// A derivative by a value counts the uses of that value alone. The results of loops and of
  /// requests get replaced here, by values that may have other uses.
  static void keepWrtDistinct(Operation *request) {
    for (Value wrt : request->getOperands().drop_front()) {
      Operation *source = wrt.getDefiningOp();
      if (!source || !(isa<scf::WhileOp>(source) || source->hasTrait<trait::Request>()))
        continue;
      Builder builder(source);
      builder.setInsertionPointAfter(source);
      Value copy = identity(builder.wrap(wrt)).value();
      wrt.replaceAllUsesExcept(copy, copy.getDefiningOp());
    }
  }

  /// What a loop does not change then needs no tape, and its gradient adds up in place.
  static void exposeInvariants(scf::WhileOp loop) {
    // A gradient inside the loop is by one iteration's values, which must stay distinct.
    if (loop.walk([](Operation *op) {
              return op->hasTrait<trait::Request>() ? WalkResult::interrupt()
                                                    : WalkResult::advance();
            })
            .wasInterrupted())
      return;
    bypassUnchangedValues(loop);
    hoistInvariants(loop, llvm::IsaPred<ViewOp, IdentityOp, ConstantOp>);
  }
};
} // namespace

} // namespace ingot
