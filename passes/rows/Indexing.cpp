// Where the number of a row is data, and still each row only reaches its own elements.

#include "passes/rows/ElementFinder.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace ingot::rows {

std::optional<Rows> cancelNumbers(Facts &facts, Value value) {
  Operation *op = value.getDefiningOp();
  bool hasAxis = facts.ofShape(shapeOf(value), op).axis.has_value();
  for (const Rows &layout : hasAxis ? facts.layoutsOf(value) : SmallVector<Rows, 2>(1)) {
    ElementFinder finder(facts, op, shapeOf(value));
    if (finder.acceptsRow(value, layout,
                          [&](const Cases &cases) { return finder.algebra.isLocal(cases); }))
      return layout;
  }
  return std::nullopt;
}

/// Whether the indices of a gather or a scatter, with their rows as in `layout`, each lead to their
/// own row of the first operand, with its rows as in `table`.
static bool staysInRow(Facts &facts, Operation *op, const Rows &layout, const Rows &table) {
  Value indices = op->getOperand(1);
  Dim size = shapeOf(op->getOperand(0))[*table.axis];
  Shape extents(shapeOf(indices));
  extents.push_back(size);
  ElementFinder finder(facts, op, extents);
  Algebra &algebra = finder.algebra;
  auto stays = [&](const Element &index) {
    if (!index.isLocal)
      return false;
    if (algebra.isAtMost(index.most(), -1) || algebra.isAtMost(size, index.least()))
      return isa<ScatterOp>(op);
    if (!algebra.isAtMost(0, index.least()) || !algebra.isAtMost(index.most(), size - 1))
      return false;
    std::optional<Dim> place = algebra.placeInRow(*algebra.toFormula(index), table.inner);
    return place && (facts.claim == Claim::Separate || algebra.isLocal(*place));
  };
  return finder.acceptsRow(indices, layout,
                           [&](const Cases &cases) { return llvm::all_of(cases, stays); });
}

static std::optional<Rows> pickOrScatter(Facts &facts, Operation *op, int64_t axis) {
  auto scatter = dyn_cast<ScatterOp>(op);
  Rows updates = scatter ? facts.of(scatter.getUpdates()) : Rows();
  if (facts.of(op->getOperand(0)).mixer || updates.mixer)
    return std::nullopt;
  for (const Rows &table : facts.layoutsOf(op->getOperand(0))) {
    for (const Rows &layout : facts.layoutsOf(op->getOperand(1))) {
      // In a map nothing is known of where the other rows' indices lead.
      if (scatter && layout.axis && facts.map)
        continue;
      Rows picked = layout.axis ? Rows{axis + *layout.axis, layout.inner} : Rows();
      if (table.axis != axis || join(picked, updates, op) != picked ||
          !staysInRow(facts, op, layout, table))
        continue;
      if (scatter && !layout.axis)
        facts.updatesOfOwnRow.insert(op);
      return scatter ? table : picked;
    }
  }
  return std::nullopt;
}

/// The layout of the op's first operand, if a `block` at `starts` is within the row that the map is
/// at, and spans that along the axis.
static std::optional<Rows> findOwnBlock(Facts &facts, Operation *op, Dims block,
                                        ValueRange starts) {
  if (!facts.map || facts.of(op->getOperand(0)).mixer || !facts.ofShape(block, op).isShared())
    return std::nullopt;
  for (const Rows &table : facts.layoutsOf(op->getOperand(0))) {
    if (!table.axis || block[*table.axis] != table.inner)
      continue;
    ElementFinder finder(facts, op, block);
    auto isOwnStart = [&](const Cases &cases) {
      return formulaOf(cases) == finder.algebra.row() * table.inner;
    };
    if (llvm::all_of(llvm::seq(std::ssize(starts)), [&](int64_t axis) {
          return axis == table.axis ? finder.acceptsRow(starts[axis], {}, isOwnStart)
                                    : facts.of(starts[axis]).isShared();
        }))
      return table;
  }
  return std::nullopt;
}

std::optional<Rows> indexOwnRows(Facts &facts, Operation *op) {
  facts.updatesOfOwnRow.erase(op);
  return llvm::TypeSwitch<Operation *, std::optional<Rows>>(op)
      .Case<GatherOp, ScatterOp>(
          [&](auto typed) { return pickOrScatter(facts, op, typed.getAxisAttr().getInt()); })
      .Case([&](DynamicSliceOp read) {
        return findOwnBlock(facts, op, shapeOf(read), read.getStarts()) ? std::optional(Rows())
                                                                        : std::nullopt;
      })
      .Case([&](UpdateSliceOp write) {
        std::optional<Rows> table;
        if (facts.of(write.getUpdate()).isShared())
          table = findOwnBlock(facts, op, shapeOf(write.getUpdate()), write.getStarts());
        if (table)
          facts.updatesOfOwnRow.insert(op);
        return table;
      })
      .Default(std::optional<Rows>());
}

} // namespace ingot::rows
