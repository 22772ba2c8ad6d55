// The gradient of a loop is a loop that runs the iterations backwards. Each of its iterations
// computes the body again from a few recorded values, and passes gradients back through that.

#include "compiler/formulas/Induction.h"
#include "dialect/Sizes.h"
#include "passes/DeadCode.h"
#include "passes/differentiate/Reverse.h"
#include "passes/differentiate/TripCount.h"

using namespace mlir;

namespace ingot {

/// Whether the result is better recorded than computed again.
static bool isWorthRecording(Operation *op) {
  // To read a list again, the whole list would have to be recorded in every iteration.
  if (isa<DynamicSliceOp, GatherOp, SliceOp>(op))
    return possibly(sizeOf(op->getResult(0)) < sizeOf(op->getOperand(0)));
  // Recording an activation spares its input, so the activation stays fused.
  if (auto unary = dyn_cast<UnaryOp>(op))
    return unary.getFunction() == Unary::Tanh || unary.getFunction() == Unary::Sigmoid;
  return isa<ActivationOp>(op) || isContraction(op);
}

/// The results that are worth recording, bar those that can be had again from a counter and what
/// the loop does not change, and those whose shapes differ from one iteration to the next.
static SmallVector<Value> findCostlyValues(Block &body) {
  DenseSet<Value> changing(body.args_begin(), body.args_end()), changingData;
  for (Value argument : body.getArguments())
    if (isFloat(dtypeOf(argument)) || possibly(sizeOf(argument) > 1))
      changingData.insert(argument);
  Shape ownNames = namesDefinedIn(body.getParentOp());
  auto isOwn = [&](const Dim &name) { return llvm::is_contained(ownNames, name); };
  SmallVector<Value> costly;
  for (Operation &op : body) {
    auto uses = [&](const DenseSet<Value> &values) {
      return op.getNumRegions() > 0 ||
             llvm::any_of(op.getOperands(), [&](Value value) { return values.contains(value); });
    };
    if (uses(changing))
      changing.insert_range(op.getResults());
    if (uses(changingData))
      changingData.insert_range(op.getResults());
    if (isWorthRecording(&op) && uses(isContraction(&op) ? changing : changingData) &&
        llvm::none_of(namesIn(shapeOf(op.getResult(0))), isOwn))
      costly.push_back(op.getResult(0));
  }
  return costly;
}

static Shape withLeadingAxis(const Dim &size, Dims shape) {
  Shape result = {size};
  llvm::append_range(result, shape);
  return result;
}

/// The starts of row `index` of a tensor whose rows have `rank` axes.
static Tensors rowStarts(Tensor index, int64_t rank) {
  Tensors starts(rank + 1, index.scalar(0));
  starts.front() = index;
  return starts;
}

namespace {
/// What the formulas tell of a loop that runs up to a size. Its counters go on no tape, so that the
/// reversed loop shows which row of a batch it is at.
class KnownCounters {
public:
  explicit KnownCounters(scf::WhileOp loop) {
    Induction induction(loop, {});
    if (!induction.maxTrips() || induction.maxTrips()->isFixed())
      return;
    starts = induction.valuesAt(0);
    seconds = induction.valuesAt(1);
    if (induction.isExact())
      trips = induction.maxTrips();
  }

  /// An argument of the body in the iteration `trip`, if it is a counter.
  Value valueAt(BlockArgument argument, Tensor trip) const {
    size_t index = argument.getArgNumber();
    if (index >= starts.size() || !starts[index] || sizeOf(argument) != 1)
      return {};
    Dim start = starts[index]->front(), step = seconds[index]->front() - start;
    return reshape(cast(trip, dtypeOf(argument)) * step + start, shapeOf(argument)).value();
  }

  std::optional<Dim> trips;

private:
  SmallVector<std::optional<Shape>> starts, seconds;
};
} // namespace

void Reverse::passBack(scf::WhileOp loop, Gradients &gradients) {
  Block &body = *loop.getAfterBody();
  SmallVector<unsigned> positions;
  Tensors initial = {builder.integer(DType::I32, 0)};
  for (BlockArgument argument : loop.getBeforeArguments()) {
    if (active.contains(argument)) {
      positions.push_back(argument.getArgNumber());
      initial.push_back(gradients.get(loop.getResult(argument.getArgNumber())));
    }
  }
  SmallVector<Value> captures = activeCaptures(loop.getAfter());
  for (Value capture : captures)
    initial.push_back(gradients.get(capture));

  KnownCounters counters(loop);
  Builder::InsertionGuard guard(builder);
  OpBuilder::InsertPoint position = builder.saveInsertionPoint();
  builder.setInsertionPoint(loop);
  loop = carryMore(
      loop, builder.integer(DType::I32, 0),
      [](ArrayRef<Tensor> trip) { return Tensors{trip[0] + 1}; }, gradients);
  builder.restoreInsertionPoint(position);
  initial.front() = counters.trips ? builder.integer(DType::I32, *counters.trips)
                                   : builder.wrap(loop.getResults().back());

  SmallVector<Recording> recordings;
  auto standInFor = [&](Value value) {
    OpBuilder outside(loop);
    recordings.push_back({value, UnrealizedConversionCastOp::create(
                                     outside, value.getLoc(), value.getType(), ValueRange())});
    return recordings.back().standIn->getResult(0);
  };
  Tensor trip;
  auto backwards = [&](ArrayRef<Tensor> carried) {
    trip = carried.front() - 1;
    IRMapping copies;
    for (BlockArgument argument : body.getArguments()) {
      Value counter = counters.valueAt(argument, trip);
      copies.map(argument, counter ? counter : standInFor(argument));
    }
    SmallVector<Value> targets;
    for (unsigned index : positions)
      targets.push_back(copies.lookup(body.getArgument(index)));
    llvm::append_range(targets, captures);
    Tensors totals(positions.size());
    llvm::append_range(totals, carried.drop_front(1 + positions.size()));

    Tensors next =
        replay(body, copies, positions, carried.slice(1, positions.size()), targets, totals);
    for (Value value : findCostlyValues(body))
      copies.lookup(value).replaceAllUsesWith(standInFor(value));
    next.insert(next.begin(), trip);
    return next;
  };
  Tensors results = builder.loop(
      initial, [](ArrayRef<Tensor> carried) { return carried.front() > 0; }, backwards);
  if (builder.failed())
    return;

  for (auto [capture, total] : llvm::zip(captures, ArrayRef(results).take_back(captures.size())))
    gradients.set(capture, total);
  for (auto [index, gradient] : llvm::zip(positions, llvm::drop_begin(results)))
    gradients.add(loop.getOperand(index), gradient);
  record(loop, results.front().value().getDefiningOp<scf::WhileOp>(), recordings, trip, gradients);
}

/// Gives `loop` a tape for each recording that `reversed` turns out to need, which that reads at
/// the row `trip`. The last value that `loop` carries counts its iterations.
void Reverse::record(scf::WhileOp loop, scf::WhileOp reversed, ArrayRef<Recording> recordings,
                     Tensor trip, Gradients &gradients) {
  eraseDeadCode(*reversed.getAfterBody());
  SmallVector<Recording> needed;
  for (Recording recording : recordings) {
    if (recording.standIn->use_empty())
      recording.standIn->erase();
    else
      needed.push_back(recording);
  }
  std::optional<Dim> bound = findMaxTrips(loop);
  if (needed.empty() && !bound)
    return;
  Dim rows = maximum(bound.value_or(maxIterations), 1);
  setMaxTrips(loop, rows);
  setMaxTrips(reversed, rows);

  builder.setInsertionPoint(loop);
  Tensors blank;
  for (Recording recording : needed)
    blank.push_back(
        builder.full(dtypeOf(recording.value), withLeadingAxis(rows, shapeOf(recording.value)), 0));
  if (builder.failed())
    return;
  Tensor count = builder.wrap(loop.getAfterArguments().back());
  auto append = [&](ArrayRef<Tensor> tapes) {
    if (!bound)
      builder.check(count < rows,
                    "ran for more than the " + toString(rows) +
                        " iterations that its gradient has room for; raise --max-iterations");
    Tensors next;
    for (auto [tape, recording] : llvm::zip_equal(tapes, needed)) {
      Tensor row = builder.wrap(recording.value);
      next.push_back(updateSlice(tape, expandDims(row, 0), rowStarts(count, row.rank())));
    }
    return next;
  };
  loop = carryMore(loop, blank, append, gradients);

  builder.setInsertionPointAfterValue(trip.value());
  for (auto [tape, recording] : llvm::zip(loop.getResults().take_back(needed.size()), needed)) {
    Dims shape = shapeOf(recording.value);
    Tensor row = dynamicSlice(builder.wrap(tape), rowStarts(trip, std::ssize(shape)),
                              withLeadingAxis(1, shape));
    recording.standIn->getResult(0).replaceAllUsesWith(reshape(row, shape).value());
    recording.standIn->erase();
  }
}

/// Replaces `loop`, where the builder is, by one that carries more values after the others.
scf::WhileOp Reverse::carryMore(scf::WhileOp loop, ArrayRef<Tensor> initial,
                                function_ref<Tensors(ArrayRef<Tensor>)> next,
                                Gradients &gradients) {
  SmallVector<Value> operands(loop.getOperands());
  llvm::append_range(operands, valuesOf(initial));
  auto wider =
      scf::WhileOp::create(builder, ValueRange(operands).getTypes(), operands, loop->getAttrs());
  wider.getBefore().takeBody(loop.getBefore());
  wider.getAfter().takeBody(loop.getAfter());
  for (auto [from, to] : llvm::zip(loop.getResults(), wider.getResults())) {
    from.replaceAllUsesWith(to);
    gradients.rename(from, to);
    copyActivity(from, to);
  }
  loop.erase();

  Tensors arguments;
  for (Tensor value : initial) {
    Type type = value.value().getType();
    wider.getConditionOp().getArgsMutable().append(
        wider.getBefore().addArgument(type, wider.getLoc()));
    arguments.push_back(builder.wrap(wider.getAfter().addArgument(type, wider.getLoc())));
  }
  builder.setInsertionPoint(wider.getYieldOp());
  wider.getYieldOp().getResultsMutable().append(valuesOf(next(arguments)));
  return wider;
}

} // namespace ingot
