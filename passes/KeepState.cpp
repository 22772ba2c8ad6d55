// Keeps results that become feeds in hidden variables. For a cache of [2,past,8] that gains
// `length` rows in each call:
//
//     define_size past = the variable that holds it
//     require past + length <= the capacity
//     cache' = update_slice(cache, new, [0, past, 0])     in place of concat(feed, new)
//     slice(cache', [2, past + length, 8])                for each use of the concat: a view
//     the variables become cache' and past + length

#include "dialect/EntryPoint.h"
#include "dialect/FunctionNames.h"
#include "dialect/Sizes.h"
#include "dialect/State.h"
#include "passes/DeadCode.h"
#include "passes/Passes.h"
#include "passes/state/Guard.h"
#include "passes/state/Layout.h"

using namespace mlir;

namespace ingot {

#define GEN_PASS_DEF_KEEPSTATE
#include "passes/Passes.h.inc"

namespace {

class StateRewriter {
public:
  StateRewriter(func::FuncOp op, StateLayout &layout)
      : layout(layout), given(findSizesBesideState(op)), function(op), builder(function.builder) {}

  LogicalResult run();

private:
  /// What the function does with the state that has one named size.
  struct SizeUse {
    bool isRead = false;
    /// A piece that it does not write.
    const StatePiece *kept = nullptr;
    /// The new sizes of the axes that it writes.
    SmallVector<std::pair<Dim, const StatePiece *>> next;
  };

  /// Null if the function has nothing to do with it.
  StateUse *useOf(StatePiece &piece) const {
    auto *found = piece.uses.find(function.op);
    return found == piece.uses.end() ? nullptr : &found->second;
  }
  Tensor initialValue(VariableOp variable) {
    return function.initialValue(variable.getSymName(), variable.getType());
  }
  Tensors offsets(Dims starts);

  SizeUse findUse(const Dim &size) const;
  void readSize(const Dim &size, VariableOp variable, const SizeUse &use);
  void requireRoom(const Dim &size, const SizeUse &use, Operation *start);
  Tensor read(StatePiece &piece);
  void append(Append &append, VariableOp variable, Value feed);
  void overwrite(StatePiece &piece, Tensor fetch);
  void replace(VariableOp variable, Tensor value);

  StateLayout &layout;
  /// The sizes that the function has from its start.
  Shape given;
  EntryPoint function;
  Builder &builder;
  SmallVector<Attribute> replaced;
};

} // namespace

Tensors StateRewriter::offsets(Dims starts) {
  return llvm::map_to_vector<4>(
      starts, [&](const Dim &start) { return builder.integer(DType::I64, start); });
}

static Tensor frontOf(Tensor variable, Dims sizes) {
  return slice(variable, Shape(sizes.size(), 0), sizes);
}

static Shape withFixedSizesOf(Dims pattern, Dims shape) {
  Shape sizes(shape);
  for (auto [size, own] : llvm::zip_equal(sizes, pattern))
    size = own.isFixed() ? own : size;
  return sizes;
}

StateRewriter::SizeUse StateRewriter::findUse(const Dim &size) const {
  SizeUse result;
  for (StatePiece &piece : layout.pieces) {
    if (!llvm::is_contained(piece.shape, size))
      continue;
    const StateUse *use = useOf(piece);
    result.isRead |= use && use->feed;
    if (!use || !use->fetch) {
      result.kept = &piece;
      continue;
    }
    for (auto [own, next] : llvm::zip_equal(piece.shape, shapeOf(use->fetch)))
      if (own == size)
        result.next.emplace_back(next, &piece);
  }
  return result;
}

void StateRewriter::readSize(const Dim &size, VariableOp variable, const SizeUse &use) {
  // A function that replaces all state of a size starts afresh, as a prefill does.
  if (!use.isRead && (use.next.empty() || !use.kept))
    return;
  Tensor stored = initialValue(variable);
  if (llvm::is_contained(given, size)) {
    builder.check(equal(stored, size) | equal(stored, Dim(kUnsetSize)),
                  "the size '" + size.name() + "' is not what the state has; reset that first");
    return;
  }
  bool mayBeUnset = toArray(variable.getValueAttr()).intAt(0) == kUnsetSize;
  DefineSizeOp::create(builder, size,
                       (mayBeUnset ? maximum(stored, Dim(size.lowest())) : stored).value());
  given.push_back(size);
}

/// What can be required before `start` is, so that a call that is refused changes nothing.
void StateRewriter::requireRoom(const Dim &size, const SizeUse &use, Operation *start) {
  if (use.next.empty())
    return;
  auto require = [&](const Condition &condition, const Twine &message) {
    OpBuilder::InsertionGuard guard(builder);
    if (llvm::all_of(namesIn(condition.slack()),
                     [&](const Dim &name) { return llvm::is_contained(given, name); }))
      builder.setInsertionPoint(start);
    builder.require(condition, message);
  };
  auto [next, piece] = use.next.front();
  builder.setLoc(piece->uses.lookup(function.op).fetch.getLoc());
  std::string states = "the state '" + piece->name.str() + "'";
  auto share = [&](const StatePiece &other) {
    return "becomes " + states + ", which shares the size '" + size.name().str() + "' with '" +
           other.name.str() + "'";
  };
  if (use.kept && next != size)
    builder.fail(share(*use.kept) + "; but '" + publicNameOf(function.op) +
                 "' gives that one no new value");
  for (const auto &[own, other] : use.next)
    require(equal(own, next), share(*other) + "; but it is " + toString(next) +
                                  " long, and the other " + toString(own));
  require(next <= size.highest(), "would make " + states + " longer than its capacity of " +
                                      Twine(size.highest()) + "; reset it, or raise --size " +
                                      size.name() + "=0.." + Twine(size.highest()));
}

Tensor StateRewriter::read(StatePiece &piece) {
  if (piece.parts.size() == 1)
    return frontOf(initialValue(piece.parts.front().second), piece.shape);
  // This is dead code unless the function does more with the feed than append to it.
  Tensor whole = builder.full(piece.dtype, piece.shape, 0);
  for (auto &[part, variable] : piece.parts)
    whole = updateSlice(whole, frontOf(initialValue(variable), part.sizes), offsets(part.starts));
  return whole;
}

/// `feed` is null unless it is a view of `variable` alone.
void StateRewriter::append(Append &append, VariableOp variable, Value feed) {
  ConcatOp concat = append.concat;
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(concat);
  builder.setLoc(concat.getLoc());
  Tensor state = initialValue(variable);
  Shape sizes = append.part.sizes, starts(sizes.size(), 0);
  for (Tensor input : builder.wrap(concat.getInputs().drop_front())) {
    Tensor rows = append.toState(input);
    starts[append.axis()] = sizes[append.axis()];
    state = updateSlice(state, rows, offsets(starts));
    sizes[append.axis()] += rows.dim(append.axis());
  }
  Tensor longer = append.fromState(frontOf(state, sizes));
  Tensor same = frontOf(state, append.part.sizes);
  if (builder.failed())
    return;
  function.setFinalValue(variable.getSymName(), state);
  concat.replaceAllUsesWith(longer.value());
  // A later reader of the old value would force a copy of it.
  if (feed)
    feed.replaceUsesWithIf(same.value(), [&](OpOperand &use) {
      return concat->isBeforeInBlock(concat->getBlock()->findAncestorOpInBlock(*use.getOwner()));
    });
}

void StateRewriter::overwrite(StatePiece &piece, Tensor fetch) {
  builder.setLoc(fetch.value().getLoc());
  for (auto &[part, variable] : piece.parts) {
    Shape sizes = withFixedSizesOf(part.sizes, fetch.shape());
    Tensor value = slice(fetch, part.starts, sizes);
    if (value.shape() != shapeOf(variable.getType()))
      value = updateSlice(initialValue(variable), value, offsets(Shape(sizes.size(), 0)));
    replace(variable, value);
  }
}

void StateRewriter::replace(VariableOp variable, Tensor value) {
  function.setFinalValue(variable.getSymName(), value);
  replaced.push_back(FlatSymbolRefAttr::get(variable.getSymNameAttr()));
}

LogicalResult StateRewriter::run() {
  // It marks where the function's own ops start, and is dead code.
  builder.setInsertionPointToStart(&function.op.front());
  Operation *start = builder.scalar(DType::I64, 0).value().getDefiningOp();
  builder.setInsertionPoint(start);
  SmallVector<SizeUse> sizeUses;
  for (auto &[size, variable] : layout.sizes)
    readSize(size, variable, sizeUses.emplace_back(findUse(size)));

  SmallVector<std::pair<StatePiece *, StateUse *>> written;
  for (StatePiece &piece : layout.pieces) {
    StateUse *use = useOf(piece);
    if (use && use->fetch)
      written.emplace_back(&piece, use);
    Tensor feed = use && use->feed ? read(piece) : Tensor();
    if (!feed)
      continue;
    use->feed.replaceAllUsesWith(feed.value());
    for (auto [own, part] : llvm::zip(use->appends, piece.parts))
      append(own, part.second, piece.parts.size() == 1 ? feed.value() : nullptr);
  }

  builder.setInsertionPointToEnd(&function.op.front());
  for (auto [piece, use] : written) {
    builder.setLoc(use->fetch.getLoc());
    Tensor fetch = builder.wrap(use->fetch);
    fetch = conform(fetch, withFixedSizesOf(piece->shape, fetch.shape()));
    if (!fetch)
      return failure();
    use->fetch = fetch.value();
  }
  for (auto [entry, use] : llvm::zip_equal(layout.sizes, sizeUses))
    requireRoom(entry.first, use, start);
  for (auto [piece, use] : written)
    if (use->appends.empty())
      overwrite(*piece, builder.wrap(use->fetch));
  for (auto [entry, use] : llvm::zip_equal(layout.sizes, sizeUses))
    if (!use.next.empty())
      replace(entry.second, builder.integer(DType::I64, use.next.front().first));
  function.op->setAttr(kReplacesAttr, builder.getArrayAttr(replaced));
  return function.finish();
}

/// An open function holds its results by value, so they must not be those that get replaced.
static void isolateResults(func::FuncOp function) {
  Operation *terminator = function.front().getTerminator();
  Builder builder(terminator);
  for (OpOperand &result : terminator->getOpOperands()) {
    builder.setLoc(result.get().getLoc());
    result.set(identity(builder.wrap(result.get())).value());
  }
}

static LogicalResult eraseMarked(func::FuncOp function) {
  BitVector arguments, results;
  for (unsigned index : llvm::seq(function.getNumArguments()))
    arguments.push_back(function.getArgAttr(index, kStateAttr) != nullptr);
  for (unsigned index : llvm::seq(function.getNumResults()))
    results.push_back(function.getResultAttr(index, kStateAttr) != nullptr);
  function.front().getTerminator()->eraseOperands(results);
  return failure(failed(function.eraseArguments(arguments)) ||
                 failed(function.eraseResults(results)));
}

static bool hasState(func::FuncOp function) {
  auto isMarked = [](Attribute marks) { return cast<DictionaryAttr>(marks).contains(kStateAttr); };
  return llvm::any_of(std::array{function.getArgAttrsAttr(), function.getResAttrsAttr()},
                      [&](ArrayAttr all) { return all && llvm::any_of(all, isMarked); });
}

namespace {
struct KeepState : impl::KeepStateBase<KeepState> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto functions = llvm::filter_to_vector(module.getOps<func::FuncOp>(), hasState);
    if (functions.empty())
      return markAllAnalysesPreserved();
    llvm::for_each(functions, isolateResults);
    FailureOr<StateLayout> layout = StateLayout::create(module);
    for (func::FuncOp function : functions)
      if (failed(layout) || failed(StateRewriter(function, *layout).run()) ||
          failed(eraseMarked(function)))
        return signalPassFailure();
    eraseDeadCode(module);

    // A size that only state has is no longer one that a call gives.
    Shape given, order = sizesOf(module);
    for (auto function : module.getOps<func::FuncOp>())
      llvm::append_range(given, givenSizesOf(function));
    llvm::erase_if(order, [&](const Dim &name) { return !llvm::is_contained(given, name); });
    setSizes(module, order);
  }
};
} // namespace

} // namespace ingot
