// Entries, for any format's table, that pass a node's inputs to one primitive or formula.

#ifndef INGOT_COMPILER_FRONTENDS_IMPORT_PRIMITIVEENTRIES_H
#define INGOT_COMPILER_FRONTENDS_IMPORT_PRIMITIVEENTRIES_H

#include "compiler/formulas/Conditions.h"
#include "compiler/frontends/import/NodeInputs.h"

namespace ingot {

template <Unary Function>
constexpr auto kUnaryEntry = [](auto &node) { return unary(Function, node.input(0)); };

/// For a rounding function, which leaves integers as they are.
template <Unary Function>
constexpr auto kRoundingEntry = [](auto &node) {
  Tensor x = node.input(0);
  return isInteger(x.dtype()) ? x : unary(Function, x);
};

template <Binary Function>
constexpr auto kBinaryEntry =
    [](auto &node) { return binary(Function, node.input(0), node.input(1)); };

template <Tensor (*Function)(Tensor, Tensor)>
constexpr auto kFormulaEntry =
    [](auto &node) { return std::apply(Function, withCommonSizes(node.input(0), node.input(1))); };

template <Comparison Relation>
constexpr auto kComparisonEntry =
    [](auto &node) { return compare(Relation, node.input(0), node.input(1)); };

template <Binary Combiner>
constexpr auto kScanEntry = [](auto &node) {
  return scan(Combiner, node.input(0), node.integer(1, "axis"), node.flag("exclusive"),
              node.flag("reverse"));
};

} // namespace ingot

#endif
