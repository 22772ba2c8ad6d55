// Chooses the order in memory of each tensor so that the fewest elements need transposing.
//
// Each op that can work in any order is a node with a layout. Transposes and reshapes are nodes
// too, which cost nothing; the cost lies on the edges whose two ends disagree about the order. From
// each such edge, one end's order floods through the nodes on the other side as a proposal, and a
// minimum cut picks those that should take it (a fusion move). A move must lower the cost, so a
// graph that has nothing to gain stays as it is written.

#include "passes/Passes.h"
#include "passes/layout/MinCut.h"
#include "passes/layout/Node.h"

#include "llvm/ADT/MapVector.h"

#include <deque>

using mlir::Operation;
using mlir::OpOperand;
using mlir::Value;

namespace ingot {

#define GEN_PASS_DEF_ASSIGNLAYOUTS
#include "passes/Passes.h.inc"

namespace layout {

/// These keep the time linear in the graph: a node is in a few cuts, and each cut is small.
constexpr size_t kMaxProposals = 8, kMaxRegion = 4096;
/// A move can leave a transpose that another could remove, but rarely twice.
constexpr int kMaxRounds = 3;

/// How many times an op runs for each call, at a guess.
static int64_t frequencyOf(Operation *op) {
  constexpr int64_t kTypicalRounds = 8, kMaxFrequency = 64;
  int64_t frequency = 1;
  while ((op = op->getParentOfType<mlir::scf::WhileOp>()))
    frequency = std::min(frequency * kTypicalRounds, kMaxFrequency);
  return frequency;
}

/// Whether a value can be had in any order at no cost. Large weights that several ops share would
/// be stored once for each order.
static bool comesInAnyOrder(Value value) {
  constexpr int64_t kMaxCopiedSize = 1 << 16;
  return value.getDefiningOp<IotaOp>() ||
         (value.getDefiningOp<ConstantOp>() &&
          (value.hasOneUse() || always(sizeOf(value) <= kMaxCopiedSize)));
}

/// The elements that a transpose in front of a use would move. It is a view, so those are only the
/// ones that the user reads.
static int64_t countMoved(OpOperand &use) {
  if (comesInAnyOrder(use.get()))
    return 0;
  Operation *user = use.getOwner();
  int64_t all = weightOf(sizeOf(use.get()));
  bool isLookup = mlir::isa<TensorOp>(user) && !isAnchor(user);
  return isLookup ? std::min(all, weightOf(sizeOf(user->getResult(0)))) : all;
}

/// For each element.
static int64_t costOfConversion(const Order &from, const Order &to) {
  if (from == to)
    return 0;
  std::optional<Order> direct = to.relativeTo(from);
  if (!direct)
    return costOfRuns(from.runLength()) + costOfRuns(to.runLength());
  return direct->isRowMajor() ? 0 : costOfRuns(direct->runLength());
}

namespace {
struct Edge;

struct Vertex {
  Node node;
  Layout layout;
  llvm::SmallVector<Edge *, 4> edges;
  llvm::SmallVector<Layout, 0> proposals;
};

/// A port, or without a vertex, a tensor that must be row-major.
struct End {
  Vertex *vertex = nullptr;
  size_t port = 0;

  Order order() const { return vertex ? vertex->layout.orders[port] : Order(); }
};

struct Edge {
  OpOperand *use;
  End source, user;
  int64_t weight;
};

/// The vertices that a move may change, each to its last proposal, and their numbers in the cut.
using Region = llvm::MapVector<Vertex *, size_t>;

class Graph {
public:
  explicit Graph(mlir::func::FuncOp function);

  void optimize();
  void rewrite();

private:
  std::deque<Vertex> vertices;
  std::deque<Edge> edges;
};
} // namespace

Graph::Graph(mlir::func::FuncOp function) {
  llvm::DenseMap<Value, End> sources;
  llvm::DenseMap<OpOperand *, End> users;
  function.walk([&](Operation *op) {
    for (mlir::OpResult result : op->getResults()) {
      std::optional<Node> node = Node::of(result);
      if (!node)
        continue;
      Vertex &vertex = vertices.emplace_back(*node, node->original());
      for (auto [index, port] : llvm::enumerate(node->getPorts()))
        (port.use ? users[port.use] : sources[port.value]) = {&vertex, index};
    }
  });
  function.walk([&](Operation *op) {
    for (OpOperand &use : op->getOpOperands()) {
      End source = sources.lookup(use.get()), user = users.lookup(&use);
      if (!source.vertex && !user.vertex)
        continue;
      Edge &edge = edges.emplace_back(&use, source, user, countMoved(use) * frequencyOf(op));
      // The two ends of a loop's own edge always agree.
      for (End end : {source, user})
        if (end.vertex && source.vertex != user.vertex)
          end.vertex->edges.push_back(&edge);
    }
  });
}

/// Proposes `order` at `start`, and the orders that follow from it wherever they are new.
static Region flood(End start, const Order &order) {
  Region region;
  // An order that leaves some loops open waits, in case a better informed one comes by.
  std::deque<std::pair<End, Order>> offers = {{start, order}}, guesses;
  while (!(offers.empty() && guesses.empty()) && region.size() < kMaxRegion) {
    auto &queue = offers.empty() ? guesses : offers;
    auto [end, offered] = std::move(queue.front());
    queue.pop_front();
    Vertex *vertex = end.vertex;
    if (region.contains(vertex) || vertex->proposals.size() == kMaxProposals)
      continue;
    std::optional<Layout> layout = vertex->node.follow(end.port, offered);
    if (!layout || *layout == vertex->layout ||
        (region.empty() && llvm::is_contained(vertex->proposals, *layout)))
      continue;
    region.insert({vertex, region.size()});
    vertex->proposals.push_back(*layout);
    for (Edge *edge : vertex->edges) {
      auto [own, other] = edge->source.vertex == vertex ? std::pair(edge->source, edge->user)
                                                        : std::pair(edge->user, edge->source);
      if (const Order &wanted = layout->orders[own.port]; other.vertex && other.order() != wanted)
        (other.vertex->node.hasAllLoops(other.port) ? offers : guesses).emplace_back(other, wanted);
    }
  }
  return region;
}

/// Gives those vertices their proposals for which that is cheapest overall. False if none.
static bool acceptProposals(const Region &region) {
  MinCut cut(region.size());
  for (auto [vertex, index] : region) {
    const Node &node = vertex->node;
    cut.add(index, frequencyOf(node.getOp()) *
                       (node.costOf(vertex->proposals.back()) - node.costOf(vertex->layout)));
    for (Edge *edge : vertex->edges) {
      auto cost = [&](bool sourceMoves, bool userMoves) {
        auto orderOf = [](End end, bool moves) {
          return moves ? end.vertex->proposals.back().orders[end.port] : end.order();
        };
        return edge->weight *
               costOfConversion(orderOf(edge->source, sourceMoves), orderOf(edge->user, userMoves));
      };
      bool isSource = edge->source.vertex == vertex;
      const auto *other = region.find((isSource ? edge->user : edge->source).vertex);
      if (other == region.end())
        cut.add(index, cost(isSource, !isSource) - cost(false, false));
      else if (isSource)
        cut.add(index, other->second, cost);
    }
  }
  llvm::BitVector accepted = cut.solve();
  for (auto [vertex, index] : region)
    if (accepted[index])
      vertex->layout = vertex->proposals.back();
  return accepted.any();
}

void Graph::optimize() {
  auto move = [](const Edge &edge, End from, End to) {
    return to.vertex && edge.weight > 0 && from.order() != to.order() &&
           acceptProposals(flood(to, from.order()));
  };
  bool changed = true;
  for (int round = 0; changed && round < kMaxRounds; ++round) {
    changed = false;
    // Forwards first: of two equal moves, the one that transposes later keeps more in epilogues.
    for (const Edge &edge : edges)
      changed |= move(edge, edge.source, edge.user);
    for (const Edge &edge : edges)
      changed |= move(edge, edge.user, edge.source);
  }
}

void Graph::rewrite() {
  llvm::SetVector<Vertex *> changed;
  for (Vertex &vertex : vertices)
    if (vertex.layout != vertex.node.original())
      changed.insert(&vertex);
  // A transpose merges with the conversion in front of it.
  for (const Edge &edge : edges)
    if (edge.user.vertex && mlir::isa<TransposeOp>(edge.use->getOwner()) &&
        !edge.source.order().isRowMajor())
      changed.insert(edge.user.vertex);

  // A user that stays as it is takes its operand as it was.
  llvm::SmallVector<std::tuple<const Edge *, Order, mlir::Type>, 0> conversions;
  for (const Edge &edge : edges) {
    if (Vertex *user = edge.user.vertex; changed.contains(user))
      conversions.emplace_back(&edge, edge.user.order(),
                               user->node.typeOf(edge.user.port, user->layout));
    else if (changed.contains(edge.source.vertex))
      conversions.emplace_back(&edge, Order(), edge.use->get().getType());
  }
  for (Vertex *vertex : changed)
    for (auto [index, port] : llvm::enumerate(vertex->node.getPorts()))
      if (!port.use)
        Value(port.value).setType(vertex->node.typeOf(index, vertex->layout));
  for (const auto &[edge, order, type] : conversions) {
    Builder builder(edge->use->getOwner());
    Tensor memory = edge->source.order().convert(builder.wrap(edge->use->get()), order);
    edge->use->set(reshape(memory, shapeOf(type)).value());
  }
  for (Vertex *vertex : changed)
    vertex->node.rewrite(vertex->layout);
}

} // namespace layout

namespace {
struct AssignLayouts : impl::AssignLayoutsBase<AssignLayouts> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<mlir::func::FuncOp>()) {
      if (!function.walk([](TransposeOp) { return mlir::WalkResult::interrupt(); })
               .wasInterrupted())
        continue;
      layout::Graph graph(function);
      graph.optimize();
      graph.rewrite();
    }
  }
};
} // namespace

} // namespace ingot
