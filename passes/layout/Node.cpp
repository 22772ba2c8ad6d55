#include "passes/layout/Node.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using mlir::Operation;
using mlir::OpOperand;
using mlir::OpResult;
using mlir::Value;

namespace ingot::layout {

/// The unit of cost is an element of one more pass over memory, in whole vectors. Loading the lanes
/// one by one takes several times as long.
constexpr int64_t kPassCost = 1, kGatherCost = 4;
/// Shorter runs fill no vector.
constexpr int64_t kMinRun = 8;

int64_t costOfRuns(const Dim &length) {
  return length.highest() < kMinRun ? kGatherCost : kPassCost;
}

int64_t weightOf(const Dim &size) { return std::min(size.highest(), kMaxElements); }

//===------------------------------------------------------------------------------------------===//
// The loops of each op
//===------------------------------------------------------------------------------------------===//

void Node::addResult(Value result, Dims sizes) {
  ports.push_back({nullptr, result, result.getType(), Shape(sizes),
                   llvm::to_vector<6>(llvm::seq(std::ssize(sizes)))});
}

void Node::addOperand(OpOperand &use, Dims sizes) {
  addResult(use.get(), sizes);
  ports.back().use = &use;
}

void Node::addAligned(unsigned count) {
  Value result = op->getResult(0);
  addResult(result, shapeOf(result));
  for (OpOperand &use : op->getOpOperands().take_front(count)) {
    Shape sizes(rankOf(result) - rankOf(use.get()), 1);
    llvm::append_range(sizes, shapeOf(use.get()));
    addOperand(use, sizes);
  }
}

void Node::addCarried(OpResult result) {
  unsigned index = result.getResultNumber();
  Dims shape = shapeOf(result);
  addResult(result, shape);
  if (auto loop = mlir::dyn_cast<mlir::scf::WhileOp>(op)) {
    addResult(loop.getBeforeArguments()[index], shape);
    addResult(loop.getAfterArguments()[index], shape);
    addOperand(loop->getOpOperand(index), shape);
    addOperand(loop.getConditionOp().getArgsMutable()[index], shape);
    addOperand(loop.getYieldOp()->getOpOperand(index), shape);
    return;
  }
  for (mlir::Region &branch : op->getRegions())
    addOperand(branch.front().getTerminator()->getOpOperand(index), shape);
}

/// Of a gather or a scatter. All the axes of the indices make one loop.
void Node::addIndexed(int64_t axis, Value indices) {
  Shape all(shapeOf(op->getOperand(0))), picked = all;
  picked[axis] = sizeOf(indices);
  bool gathers = mlir::isa<GatherOp>(op);
  addResult(op->getResult(0), gathers ? picked : all);
  addOperand(op->getOpOperand(0), all);
  if (!gathers)
    addOperand(op->getOpOperand(2), picked);
  whole = {axis};
}

/// Its loops keep their places, but the positions within one may come in any order. That lets the
/// weights of a dense layer take the transpose in front of a flattening.
void Node::addContraction(Dims result, Dims lhs, Dims rhs) {
  addResult(op->getResult(0), result);
  addOperand(op->getOpOperand(0), lhs);
  addOperand(op->getOpOperand(1), rhs);
}

void Node::keepResizedAxes() {
  for (int64_t axis : ports.front().loops)
    if (ports.front().sizes[axis] != ports.back().sizes[axis])
      whole.push_back(axis);
}

bool Node::describe(OpResult result) {
  auto keepUnless = [&](const auto &amounts, int64_t neutral) {
    for (auto [axis, amount] : llvm::enumerate(amounts))
      if (amount != neutral)
        whole.push_back(static_cast<int64_t>(axis));
  };
  Dims shape = shapeOf(result);
  llvm::TypeSwitch<Operation *>(op)
      .Case<mlir::scf::IfOp, mlir::scf::WhileOp>([&](auto) { addCarried(result); })
      .Case<BroadcastOp, ReduceOp>([&](auto) { addAligned(1); })
      .Case([&](ReshapeOp reshape) {
        addResult(result, sizeOf(result));
        addOperand(reshape.getInputMutable(), sizeOf(result));
      })
      .Case([&](TransposeOp transpose) {
        addResult(result, shape);
        addOperand(transpose.getInputMutable(), shape);
        ports.back().loops = mlir::invertPermutationVector(transpose.getPermutation());
      })
      .Case([&](SliceOp slice) {
        addAligned(1);
        keepResizedAxes();
        keepUnless(slice.getStarts(), 0);
        keepUnless(slice.getSteps(), 1);
      })
      .Case([&](PadOp pad) {
        addAligned(1);
        keepResizedAxes();
        keepUnless(pad.getInterior(), 0);
      })
      .Case<DynamicSliceOp, UpdateSliceOp>([&](auto typed) {
        addAligned(op->getNumOperands() - typed.getStarts().size());
        keepResizedAxes();
      })
      .Case<ConcatOp, ScanOp>([&](auto typed) {
        addAligned(op->getNumOperands());
        whole = {typed.getAxisAttr().getInt()};
      })
      .Case<GatherOp, ScatterOp>(
          [&](auto typed) { addIndexed(typed.getAxisAttr().getInt(), typed.getIndices()); })
      .Case([&](MatMulOp matmul) {
        Dim batch = product(shape.drop_back(2)), rows = shape.end()[-2], columns = shape.back();
        Dim depth = shapeOf(matmul.getLhs()).back();
        addContraction({batch, rows, 1, columns}, {batch, rows, depth, 1},
                       {batch, 1, depth, columns});
      })
      .Case([&](ConvOp conv) {
        if (conv.getGroups() != 1)
          return;
        Dims input = shapeOf(conv.getInput());
        addContraction({product(shape.drop_back()), 1, 1, shape.back()},
                       {product(input.drop_back()), 1, input.back(), 1},
                       {1, product(conv.getWindow().sizes), input.back(), shape.back()});
        whole = {0, 1};
      })
      .Default([&](Operation *) {
        if (isPointwise(op))
          addAligned(op->getNumOperands());
      });
  return !ports.empty();
}

std::optional<Node> Node::of(OpResult result) {
  Node node(result.getOwner());
  auto isEmpty = [](const Port &port) { return product(port.sizes) == 0; };
  if (!isTensorType(result.getType()) || !node.describe(result) ||
      llvm::any_of(node.ports, isEmpty))
    return std::nullopt;
  return node;
}

//===------------------------------------------------------------------------------------------===//
// Layouts
//===------------------------------------------------------------------------------------------===//

static auto isOf(int64_t loop) {
  return [loop](const Factor &factor) { return factor.axis == loop; };
}

bool Node::hasAllLoops(size_t port) const {
  return llvm::all_of(ports[port].loops, [&](int64_t loop) {
    return ports[port].sizes[loop] != 1 ||
           (ports.front().sizes[loop] == 1 && ports.back().sizes[loop] == 1);
  });
}

static Shape shapeIn(const Port &port, const Factors &nest) {
  return llvm::map_to_vector<6>(nest, [&](const Factor &factor) {
    const Dim &size = port.sizes[factor.axis];
    return size == 1 || llvm::count_if(nest, isOf(factor.axis)) == 1 ? size : factor.size;
  });
}

/// Adds the loops that `nest` lacks beside their neighbours, so that the innermost stays that. The
/// copies of an upsampling then lie between the pixels, and the channels stay last.
static void addMissingLoops(Factors &nest, int64_t count) {
  int64_t first = count, last = -1;
  for (const Factor &factor : nest) {
    first = std::min(first, factor.axis);
    last = std::max(last, factor.axis);
  }
  for (int64_t loop : llvm::reverse(llvm::seq(count))) {
    if (llvm::any_of(nest, isOf(loop)))
      continue;
    Factor *place = loop < first  ? nest.begin()
                    : loop < last ? llvm::find_if(nest, isOf(loop + 1))
                                  : llvm::find_if(llvm::reverse(nest), isOf(last)).base();
    nest.insert(place, {loop, 0, 1});
  }
}

Layout Node::complete(Factors nest) const {
  addMissingLoops(nest, std::ssize(ports.front().sizes));
  if (isContraction(op)) {
    Factors mixed = std::exchange(nest, {});
    for (int64_t loop : ports.front().loops)
      llvm::append_range(nest, llvm::make_filter_range(mixed, isOf(loop)));
  }
  Layout layout{nest, {}};
  for (const Port &port : ports) {
    Factors own;
    for (auto [factor, size] : llvm::zip(nest, shapeIn(port, nest)))
      own.push_back(
          {llvm::find(port.loops, factor.axis) - port.loops.begin(), factor.position, size});
    layout.orders.emplace_back(own);
  }
  return layout;
}

Layout Node::original() const { return complete({}); }

std::optional<Layout> Node::follow(size_t port, const Order &order) const {
  Ints loops = ports[port].loops;
  std::optional<Factors> factors =
      order.split(mlir::applyPermutation(Dims(ports[port].sizes), loops));
  if (!factors)
    return std::nullopt;
  // A loop that must stay whole goes where its innermost factor is.
  Factors nest;
  for (Factor factor : *factors) {
    factor.axis = loops[factor.axis];
    if (llvm::is_contained(whole, factor.axis))
      llvm::erase_if(nest, isOf(factor.axis));
    nest.push_back(factor);
  }
  Layout layout = complete(nest);
  auto isValid = [&](const Port &each) { return !findShapeProblem(shapeIn(each, layout.nest)); };
  return llvm::all_of(ports, isValid) ? std::optional(layout) : std::nullopt;
}

int64_t Node::costOf(const Layout &layout) const {
  Shape result = shapeIn(ports.front(), layout.nest);
  auto anchor = mlir::dyn_cast<AnchorOp>(op);
  int64_t weight = weightOf(anchor ? anchor.countTerms() : product(result));
  if (mlir::isa<ReduceOp>(op)) {
    // Only a reduction of contiguous rows shares a kernel with the ops that use it on those rows.
    Shape input = shapeIn(ports.back(), layout.nest);
    size_t kept = llvm::mismatch(input, result).first - input.begin();
    return product(Dims(result).drop_front(kept)) == 1 ? 0 : weight * kPassCost;
  }
  if (isContraction(op))
    return 0;
  // A run ends at the innermost loop along which the op moves elements.
  Dim run = 1;
  for (auto [factor, size] : llvm::zip(llvm::reverse(layout.nest), llvm::reverse(result))) {
    bool moves = llvm::is_contained(whole, factor.axis);
    run *= moves && mlir::isa<GatherOp, ScatterOp, ScanOp>(op) ? 1 : size;
    if (moves)
      return weight * (costOfRuns(run) - kPassCost);
  }
  return 0;
}

//===------------------------------------------------------------------------------------------===//
// Rewriting
//===------------------------------------------------------------------------------------------===//

mlir::Type Node::typeOf(size_t port, const Layout &layout) const {
  const Port &found = ports[port];
  return isContraction(op)
             ? found.type
             : tensorType(op->getContext(), dtypeOf(found.type), shapeIn(found, layout.nest));
}

void Node::rewrite(const Layout &layout) const {
  auto byLoop = [&](const auto &values) {
    return llvm::map_to_vector<6>(layout.nest,
                                  [&](const Factor &factor) { return values[factor.axis]; });
  };
  auto placesOf = [&](Ints loops) {
    IntVector places;
    for (auto [place, factor] : llvm::enumerate(layout.nest))
      if (llvm::is_contained(loops, factor.axis))
        places.push_back(static_cast<int64_t>(place));
    return places;
  };
  auto setAxis = [&](auto typed) { typed.setAxis(placesOf(whole).front()); };
  llvm::TypeSwitch<Operation *>(op)
      .Case<ReshapeOp, TransposeOp>([&](auto view) {
        view.replaceAllUsesWith(view.getInput());
        view.erase();
      })
      .Case([&](ReduceOp reduce) { reduce.setAxes(placesOf(reduce.getAxes())); })
      .Case([&](SliceOp slice) {
        slice.setStarts(byLoop(slice.getStarts()));
        slice.setSteps(byLoop(slice.getSteps()));
      })
      .Case([&](PadOp pad) {
        pad.setLow(byLoop(pad.getLow()));
        pad.setHigh(byLoop(pad.getHigh()));
        pad.setInterior(byLoop(pad.getInterior()));
      })
      // Along an axis that is taken in full, any start is clamped to zero.
      .Case<DynamicSliceOp, UpdateSliceOp>(
          [&](auto typed) { typed.getStartsMutable().assign(byLoop(typed.getStarts())); })
      .Case<ConcatOp, ScanOp>(setAxis)
      .Case<GatherOp, ScatterOp>([&](auto typed) {
        setAxis(typed);
        Builder builder(op);
        Tensor indices = builder.wrap(typed.getIndices());
        typed.getIndicesMutable().assign(reshape(indices, indices.size()).value());
      });
}

} // namespace ingot::layout
