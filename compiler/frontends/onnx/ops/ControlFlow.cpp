// Ops that hold graphs.

#include "compiler/frontends/import/ControlFlow.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/DataSizes.h"
#include "compiler/frontends/onnx/ops/Table.h"

using llvm::ArrayRef;
using llvm::Twine;

namespace ingot::onnx {

static Tensor toTensor(Node &node, const EdgeValue &value, llvm::StringRef what) {
  const auto *tensor = std::get_if<Tensor>(&value);
  return tensor ? *tensor : node.fail("needs a tensor as " + what + ", not " + describe(value));
}

static EdgeValues valuesFrom(Node &node, int64_t first, int64_t last) {
  return llvm::map_to_vector<1>(llvm::seq(first, std::max(first, last)),
                                [&](int64_t index) { return node.value(index); });
}

static Tensor rowAt(Tensor x, Tensor position) { return squeeze(lineAt(x, 0, position), {0}); }

/// Takes the number of an iteration and the state. Gives the next state, and then what it collects.
using Step = llvm::function_ref<EdgeValues(Tensor, ArrayRef<EdgeValue>)>;

/// Runs `step` while `goesOn`, and gives the last state and then `collected` sequences.
static EdgeValues iterate(Node &node, ArrayRef<EdgeValue> state, int64_t collected,
                          llvm::function_ref<Tensor(Tensor, ArrayRef<EdgeValue>)> goesOn,
                          Step step) {
  size_t carried = state.size();
  if (!node.require(collected >= 0, "has a graph with too few outputs"))
    return {};
  EdgeValues initial(state);
  initial.append(collected, Sequence());
  initial.push_back(node.builder.integer(DType::I64, 0));
  auto condition = [&](ArrayRef<EdgeValue> values) {
    return goesOn(std::get<Tensor>(values.back()), values.take_front(carried));
  };
  auto body = [&](ArrayRef<EdgeValue> values) {
    Tensor number = std::get<Tensor>(values.back());
    EdgeValues next = step(number, values.take_front(carried));
    for (size_t index = carried; index < next.size() && !node.failed(); ++index)
      next[index] =
          append(std::get<Sequence>(values[index]), toTensor(node, next[index], "a scan output"));
    next.push_back(number + 1);
    return next;
  };
  EdgeValues results = importLoop(node.context, initial, condition, body);
  results.truncate(results.empty() ? 0 : results.size() - 1);
  return results;
}

static EdgeValues iterate(Node &node, ArrayRef<EdgeValue> state, int64_t collected,
                          const Dim &count, Step step) {
  return iterate(node, state, collected, [&](Tensor number, auto) { return number < count; }, step);
}

/// Makes a tensor of each sequence from `first` on.
static void stackFrom(EdgeValues &results, size_t first) {
  for (EdgeValue &result : llvm::drop_begin(results, std::min(first, results.size())))
    result = stackElements(std::get<Sequence>(result), 0);
}

//===------------------------------------------------------------------------------------------===//
// If and Loop
//===------------------------------------------------------------------------------------------===//

/// For a cache that a branch leaves as it is, Optimum's merged decoders give a dummy with a batch
/// of zero. Unlike a cache that is emptied, that is no shape which the state could take.
static bool isDummyFor(const EdgeValue &result, const EdgeValue &state) {
  const auto *x = std::get_if<Tensor>(&result), *before = std::get_if<Tensor>(&state);
  return x && before && x->rank() > 0 && x->rank() == before->rank() && x->dim(0) == 0 &&
         always(before->dim(0) > 0);
}

static EdgeValues importIf(Node &node) {
  std::array branches = {node.graphAttr("else_branch"), node.graphAttr("then_branch")};
  return importConditional(node.context, node.input(0), [&](bool side) {
    EdgeValues results = branches[side].build({});
    for (auto [output, result] : llvm::enumerate(results))
      if (EdgeValue state = node.stateBefore(output); isDummyFor(result, state))
        result = state;
    return results;
  });
}

/// The number of an iteration as a size, so that shapes can follow from it. That takes a loop with
/// no condition, since beside one a limit is often only a safeguard.
static Tensor boundedIteration(Node &node, Tensor number, Tensor limit, Tensor condition) {
  std::optional<Shape> count = limit ? node.finder.find(limit.value()) : std::nullopt;
  if (!count || !count->front().isBounded() || never(count->front() > 0) ||
      !node.findConstant(condition))
    return number;
  Dim last = maximum(count->front() - 1, 0);
  return last.highest() < kMaxElements
             ? node.builder.integer(DType::I64, node.builder.defineSize(number, last))
             : number;
}

static EdgeValues importLoopNode(Node &node) {
  Subgraph body = node.graphAttr("body");
  Tensor limit = node.hasInput(0) ? toIndices(node.scalar(0, "trip count")) : Tensor();
  // The condition is the first of the state.
  EdgeValues state = valuesFrom(node, 2, node.numInputs());
  state.insert(state.begin(),
               node.hasInput(1) ? toCondition(node.input(1)) : node.builder.scalar(DType::Bool, 1));

  auto goesOn = [&](Tensor number, ArrayRef<EdgeValue> now) {
    Tensor condition = std::get<Tensor>(now.front());
    if (!limit)
      return condition;
    return node.finder.find(condition.value()) == Shape{1} ? number < limit
                                                           : (number < limit) & condition;
  };
  auto step = [&](Tensor number, ArrayRef<EdgeValue> now) {
    EdgeValues inputs = {boundedIteration(node, number, limit, std::get<Tensor>(now.front()))};
    llvm::append_range(inputs, now);
    // Some bodies declare these two as vectors of one element.
    for (int64_t index : llvm::seq(std::min<int64_t>(body.numInputs(), 2)))
      if (std::optional<Shape> shape = body.declaredInputType(index).shape;
          shape && shape->size() == 1)
        inputs[index] = flattened(std::get<Tensor>(inputs[index]));
    EdgeValues next = body.build(inputs);
    next.front() = toCondition(toTensor(node, next.front(), "its condition"));
    return next;
  };
  EdgeValues results = iterate(node, state, body.numOutputs() - std::ssize(state), goesOn, step);
  if (node.failed())
    return {};
  stackFrom(results, state.size());
  results.erase(results.begin());
  return results;
}

//===------------------------------------------------------------------------------------------===//
// Scan and SequenceMap
//===------------------------------------------------------------------------------------------===//

/// The size of the first axis of all the tensors, of which there is at least one.
static Dim commonLength(Node &node, ArrayRef<Tensor> tensors) {
  Dim length = tensors.front().dim(0);
  for (Tensor x : tensors)
    node.require(equal(x.dim(0), length), "needs inputs of one length, not " + toString(length) +
                                              " and " + toString(x.dim(0)));
  return length;
}

/// Runs `body` on the state and on each of the first `count` rows of `inputs`.
static EdgeValues scanRows(Node &node, const Subgraph &body, ArrayRef<EdgeValue> state,
                           ArrayRef<Tensor> inputs, Ints isReversed, const Dim &count) {
  auto step = [&](Tensor number, ArrayRef<EdgeValue> now) {
    EdgeValues arguments(now);
    for (auto [x, backwards] : llvm::zip(inputs, isReversed))
      arguments.push_back(rowAt(x, backwards ? count - 1 - number : number));
    return body.build(arguments);
  };
  EdgeValues results = iterate(node, state, body.numOutputs() - std::ssize(state), count, step);
  stackFrom(results, state.size());
  return results;
}

/// An attribute with a number for each of `count` inputs or outputs, which is zero by default.
static IntVector oneEach(Node &node, llvm::StringRef name, int64_t count) {
  IntVector values = node.intsAttr(name);
  node.require(values.empty() || std::ssize(values) == count,
               "needs " + Twine(count) + " numbers in its attribute '" + name + "'");
  values.resize(std::max<int64_t>(count, 0));
  return values;
}

/// Opset 8 has a batch axis in all inputs and outputs, and a length for each entry.
static EdgeValues importBatchedScan(Node &node, const Subgraph &body, int64_t scanned) {
  IntVector directions = oneEach(node, "directions", scanned);
  Tensors inputs = node.inputs(1, node.numInputs());
  Dim batch = commonLength(node, inputs), longest = inputs.back().dim(1);
  int64_t carried = std::ssize(inputs) - scanned;
  Tensor lengths = node.hasInput(0) ? node.shaped(0, batch, "lengths") : Tensor();
  auto step = [&](Tensor entry, auto) {
    Tensors rows = llvm::map_to_vector<4>(inputs, [&](Tensor x) { return rowAt(x, entry); });
    ArrayRef<Tensor> sequences = ArrayRef(rows).take_back(scanned);
    Dim count = commonLength(node, sequences);
    if (lengths)
      count = checkedSize(rowAt(lengths, entry), count, "has a length beyond its inputs");
    EdgeValues state(rows.begin(), rows.begin() + carried);
    EdgeValues results = scanRows(node, body, state, sequences, directions, count);
    for (int64_t index = carried; index < std::ssize(results); ++index)
      results[index] = padAxis(std::get<Tensor>(results[index]), 0, 0, 0, longest - count);
    return results;
  };
  EdgeValues results = iterate(node, {}, body.numOutputs(), batch, step);
  stackFrom(results, 0);
  return results;
}

static EdgeValues importScan(Node &node) {
  Subgraph body = node.graphAttr("body");
  bool isBatched = node.opset() < 9;
  int64_t scanned = node.intAttr("num_scan_inputs");
  if (!node.require(scanned > 0 && scanned <= node.numInputs() - (isBatched ? 1 : 0),
                    "cannot scan " + Twine(scanned) + " of its inputs"))
    return {};
  if (isBatched)
    return importBatchedScan(node, body, scanned);

  int64_t carried = node.numInputs() - scanned, collected = body.numOutputs() - carried;
  Tensors inputs = node.inputs(carried, node.numInputs());
  for (auto [x, axis] : llvm::zip(inputs, oneEach(node, "scan_input_axes", scanned)))
    x = moveAxis(x, axis, 0);
  IntVector directions = oneEach(node, "scan_input_directions", scanned);
  IntVector outputAxes = oneEach(node, "scan_output_axes", collected);
  IntVector outputDirections = oneEach(node, "scan_output_directions", collected);
  EdgeValues results = scanRows(node, body, valuesFrom(node, 0, carried), inputs, directions,
                                commonLength(node, inputs));
  if (node.failed())
    return {};
  for (auto [result, axis, backwards] :
       llvm::zip(llvm::drop_begin(results, carried), outputAxes, outputDirections)) {
    Tensor rows = std::get<Tensor>(result);
    result = moveAxis(backwards ? reverse(rows, {0}) : rows, 0, axis);
  }
  return results;
}

static EdgeValues importSequenceMap(Node &node) {
  Subgraph body = node.graphAttr("body");
  Sequence first = node.sequence(0);
  EdgeValues inputs = valuesFrom(node, 0, node.numInputs());
  for (const EdgeValue &input : inputs)
    if (const auto *sequence = std::get_if<Sequence>(&input))
      node.require(equal(sequence->length(), first.length()), "needs sequences of one length");
  auto step = [&](Tensor number, ArrayRef<EdgeValue>) {
    EdgeValues arguments = inputs;
    for (EdgeValue &argument : arguments)
      if (const auto *sequence = std::get_if<Sequence>(&argument))
        argument = elementAt(*sequence, number, node.finder);
    return body.build(arguments);
  };
  if (first.rows)
    return iterate(node, {}, body.numOutputs(), first.length(), step);

  std::vector<Sequence> results(body.numOutputs());
  for (size_t index = 0; index < first.elements.size() && !node.failed(); ++index)
    for (auto [result, value] :
         llvm::zip(results, step(node.builder.integer(DType::I64, index), {})))
      result.elements.push_back(toTensor(node, value, "an element"));
  return {results.begin(), results.end()};
}

void addControlFlow(Table &table) {
  table.add("If", importIf);
  table.add("Loop", importLoopNode);
  table.add("Scan", importScan);
  table.add("SequenceMap", importSequenceMap);
}

} // namespace ingot::onnx
