// Sequences and optional values, which exist only while the graph is imported.

#include "compiler/frontends/onnx/ops/Table.h"

namespace ingot::onnx {

static EdgeValues importSequenceInsert(Node &node) {
  Sequence sequence = node.sequence(0);
  Tensor element = node.input(1);
  return {node.hasInput(2) ? insertAt(sequence, node.scalar(2, "position"), element, node.finder)
                           : append(sequence, element)};
}

static EdgeValues importSequenceErase(Node &node) {
  Tensor position =
      node.hasInput(1) ? node.scalar(1, "position") : node.builder.integer(DType::I64, -1);
  return {eraseAt(node.sequence(0), position, node.finder)};
}

static EdgeValues importSplitToSequence(Node &node) {
  Tensor x = node.input(0);
  int64_t axis = node.intAttr("axis", 0);
  if (!node.flag("keepdims", true) && !node.hasInput(1))
    return {unstack(x, axis)};
  Tensor lengths = node.hasInput(1) ? node.input(1) : node.builder.integer(DType::I64, 1);
  return {splitToSequence(x, axis, lengths, node.finder)};
}

static Tensor importConcatFromSequence(Node &node) {
  Sequence sequence = node.sequence(0);
  int64_t axis = node.intAttr("axis");
  if (!node.require(sequence.rows || !sequence.elements.empty(), "cannot join an empty sequence"))
    return node.invalid();
  return node.flag("new_axis") ? stackElements(sequence, axis) : concatElements(sequence, axis);
}

/// An optional value is its element, or is `Omitted`.
static bool hasElement(Node &node) {
  EdgeValue value = node.value(0);
  node.require(!std::holds_alternative<Unavailable>(value),
               "needs to know at compile time whether its input has an element, but that is " +
                   describe(value));
  return node.hasInput(0);
}

void addSequences(Table &table) {
  table.add("SequenceEmpty", [](Node &node) {
    node.ignoreAttr("dtype");
    return EdgeValues{Sequence()};
  });
  table.add("SequenceConstruct",
            [](Node &node) { return EdgeValues{Sequence{node.inputs(0, node.numInputs())}}; });
  table.add("SequenceLength",
            [](Node &node) { return node.builder.integer(DType::I64, node.sequence(0).length()); });
  table.add("SequenceAt", [](Node &node) {
    return elementAt(node.sequence(0), node.scalar(1, "position"), node.finder);
  });
  table.add("SequenceInsert", importSequenceInsert);
  table.add("SequenceErase", importSequenceErase);
  table.add("SplitToSequence", importSplitToSequence);
  table.add("ConcatFromSequence", importConcatFromSequence);

  table.add("Optional", [](Node &node) {
    node.ignoreAttr("type");
    return EdgeValues{node.value(0)};
  });
  table.add("OptionalHasElement",
            [](Node &node) { return node.builder.scalar(DType::Bool, hasElement(node) ? 1 : 0); });
  table.add("OptionalGetElement", [](Node &node) {
    node.require(hasElement(node), "takes the element of an optional value that has none");
    return EdgeValues{node.value(0)};
  });
}

} // namespace ingot::onnx
