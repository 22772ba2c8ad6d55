// Stacks of recurrent layers, as TensorFlow traces them on a machine with a GPU.

#include "compiler/formulas/RecurrentStacks.h"
#include "compiler/frontends/tensorflow/ops/Formulas.h"
#include "compiler/frontends/tensorflow/ops/Table.h"

using llvm::ArrayRef;
using llvm::Twine;

namespace ingot {

/// Each layer is a loop of its own.
constexpr int64_t kMaxLayers = 1 << 8;

namespace {
/// The sizes of a stack. Each direction of a layer counts as a layer of its own in its parameters
/// and states, with the forward one first.
struct Stack {
  /// Reads the attributes, and leaves the sizes open.
  explicit Stack(Node &node);
  void setSizes(Node &node, int64_t depth, int64_t unitCount, int64_t inputCount);

  int64_t outputs() const { return projection > 0 ? projection : units; }
  int64_t inputsOf(int64_t layer) const {
    return layer < directions ? inputs : directions * outputs();
  }
  /// The shapes of the pieces of the flat parameters, in order: every layer's matrices, then every
  /// layer's biases. A layer has one of each for each gate's input, and then for its feedback.
  llvm::SmallVector<IntVector> pieces() const;
  int64_t biasCount() const { return layers * 2 * gateCount(cell); }
  int64_t parameterCount() const;

  Cell cell;
  int64_t directions, layers = 0;
  int64_t projection, units = 0, inputs = 0;
  llvm::StringRef inputMode;
  double dropout;
};
} // namespace

Stack::Stack(Node &node)
    : cell(
          llvm::StringSwitch<Cell>(node.choice("rnn_mode", {"lstm", "gru", "rnn_relu", "rnn_tanh"}))
              .Case("gru", Cell::Gru)
              .Case("rnn_relu", Cell::Relu)
              .Case("rnn_tanh", Cell::Tanh)
              .Default(Cell::Lstm)),
      directions(
          node.choice("direction", {"unidirectional", "bidirectional"}) == "bidirectional" ? 2 : 1),
      projection(node.intAttr("num_proj", 0)),
      inputMode(node.choice("input_mode", {"linear_input", "auto_select"})),
      dropout(node.floatAttr("dropout", 0)) {
  // They only seed the dropout, which must be inactive.
  node.ignoreAttr("seed");
  node.ignoreAttr("seed2");
  node.require(projection == 0 || cell == Cell::Lstm, "can only project the output of an LSTM");
}

void Stack::setSizes(Node &node, int64_t depth, int64_t unitCount, int64_t inputCount) {
  auto isSize = [](int64_t size) { return size >= 0 && size <= kMaxTableSize; };
  node.require(depth >= 1 && depth <= kMaxLayers,
               "needs from 1 to " + Twine(kMaxLayers) + " layers, not " + Twine(depth));
  node.require(isSize(unitCount) && isSize(inputCount) && isSize(projection),
               "has a number of units, inputs or outputs that is negative or too large");
  node.require(inputMode == "linear_input" || unitCount != inputCount,
               "would skip the product with its input, which is not supported");
  if (node.failed())
    return;
  layers = depth * directions;
  units = unitCount;
  inputs = inputCount;
}

llvm::SmallVector<IntVector> Stack::pieces() const {
  llvm::SmallVector<IntVector> shapes;
  for (int64_t layer : llvm::seq(layers)) {
    shapes.append(gateCount(cell), {units, inputsOf(layer)});
    shapes.append(gateCount(cell), {units, outputs()});
    if (projection > 0)
      shapes.push_back({projection, units});
  }
  shapes.append(biasCount(), IntVector{units});
  return shapes;
}

int64_t Stack::parameterCount() const {
  return llvm::sum_of(llvm::map_range(pieces(), [](Ints shape) { return product(shape); }));
}

/// A stack whose sizes are the node's first three inputs.
static Stack describedStack(Node &node) {
  Stack stack(node);
  int64_t depth = node.integer(0, "number of layers"), units = node.integer(1, "number of units");
  stack.setSizes(node, depth, units, node.integer(2, "input size"));
  return stack;
}

static Tensors split(Tensor parameters, const Stack &stack) {
  require(parameters.builder(), equal(parameters.size(), stack.parameterCount()),
          "needs " + Twine(stack.parameterCount()) + " parameters, not " +
              toString(parameters.shape()));
  Tensors pieces;
  int64_t start = 0;
  for (Ints shape : stack.pieces()) {
    pieces.push_back(
        reshape(sliceAxis(flattened(parameters), 0, start, product(shape)), toShape(shape)));
    start += product(shape);
  }
  return pieces;
}

static RecurrentLayer layerOf(const Stack &stack, ArrayRef<Tensor> pieces, int64_t index) {
  int64_t gates = gateCount(stack.cell), each = 2 * gates + (stack.projection > 0 ? 1 : 0);
  ArrayRef<Tensor> matrices = pieces.slice(index * each, each);
  ArrayRef<Tensor> biases = pieces.take_back(stack.biasCount()).slice(index * 2 * gates, 2 * gates);
  auto sideBySide = [](ArrayRef<Tensor> parts) {
    return concat(llvm::map_to_vector(parts, transposed), 1);
  };
  return {.cell = stack.cell,
          .isBackward = index % stack.directions == 1,
          .inputWeights = sideBySide(matrices.take_front(gates)),
          .recurrentWeights = sideBySide(matrices.slice(gates, gates)),
          .inputBias = concat(biases.take_front(gates), 0),
          .recurrentBias = concat(biases.take_back(gates), 0),
          .projection =
              stack.projection > 0 ? std::optional(transposed(matrices.back())) : std::nullopt};
}

/// Nothing if every sequence is known to be whole.
static std::optional<Tensor> sequenceLengths(Node &node, Dim steps, Dim batch) {
  if (!node.op().ends_with("V3"))
    return std::nullopt;
  Tensor lengths = node.shaped(4, batch, "sequence lengths");
  std::optional<Array> known = node.findConstant(lengths);
  if (known && llvm::all_equal(joined({steps, known->toInts()})))
    return std::nullopt;
  return checkedIndices(lengths, steps + 1, "a length");
}

/// From the sequences, the two states and the parameters to the outputs and the two states.
static Tensors runCudnn(Node &node, ArrayRef<Tensor> operands) {
  Stack stack(node);
  bool isTimeMajor = node.flag("time_major", true), isTraining = node.flag("is_training", true);
  Tensors states = {operands[1]};
  if (stack.cell == Cell::Lstm)
    states.push_back(operands[2]);
  Tensor x = isTimeMajor ? operands[0] : moveAxis(operands[0], 0, 1);
  Dim batch = x.dim(1);
  int64_t count = states[0].fixedDim(isTimeMajor ? 0 : 1);
  stack.setSizes(node, count / stack.directions, states.back().fixedDim(2), x.fixedDim(2));
  node.require(!isTraining || stack.dropout == 0 || stack.layers == stack.directions,
               "has dropout between its layers, whose random numbers only cuDNN knows; export the "
               "model for inference");
  for (auto [state, width] : llvm::zip(states, std::array{stack.outputs(), stack.units})) {
    Shape shape = {stack.layers, batch, width};
    Shape given = isTimeMajor ? shape : Shape{batch, stack.layers, width};
    node.require(haveSameSizes(state.shape(), given) & (x.rank() == 3),
                 "cannot start " + toString(operands[0].shape()) + " from a state of " +
                     toString(state.shape()));
    // Whatever their shape says, TensorFlow hands states to cuDNN as they lie, layer by layer.
    state = reshape(state, shape);
  }
  Tensors pieces = split(operands[3], stack);
  std::optional<Tensor> lengths = sequenceLengths(node, x.dim(0), batch);
  if (node.failed())
    return Tensors(3, node.invalid());

  auto layerAt = [&](int64_t index) { return layerOf(stack, pieces, index); };
  RecurrentResults results =
      runStack({stack.layers, stack.directions, layerAt}, x, states, lengths);
  auto finalState = [&](size_t part) {
    return part < states.size() ? reshape(results.state[part], operands[1 + part].shape())
                                : x.scalar(0);
  };
  return {isTimeMajor ? results.outputs : moveAxis(results.outputs, 0, 1), finalState(0),
          finalState(1)};
}

static Tensors forward(Node &node) {
  Tensors operands = node.inputs(0, 4);
  if (node.failed())
    return {};
  Tensors results = runCudnn(node, operands);
  // What cuDNN keeps for its gradient.
  results.push_back(node.builder.full(results[0].dtype(), {0}, 0));
  if (node.op() != "CudnnRNN")
    results.push_back(node.builder.full(DType::I8, {0}, 0));
  return results;
}

/// Runs the stack again, and differentiates that.
static Tensors backward(Node &node) {
  Tensors operands = llvm::map_to_vector<4>(node.inputs(0, 4), identity);
  if (node.failed())
    return {};
  Tensors results = runCudnn(node, operands);
  if (Stack(node).cell != Cell::Lstm)
    results.pop_back();
  int64_t seed = node.op().ends_with("V3") ? 8 : 7;
  Tensor total = results[0].scalar(0);
  for (Tensor result : results)
    total =
        total + reduceAll(Binary::Add, result * node.shaped(seed++, result.shape(), "gradient"));
  return gradient(total, operands);
}

/// Fails unless the attributes that count the canonical pieces agree with the stack.
static void checkPieceCounts(Node &node, const Stack &stack) {
  bool isV2 = node.op().ends_with("V2");
  int64_t matrices = node.intAttr(isV2 ? "num_params_weights" : "num_params");
  int64_t biases = node.intAttr(isV2 ? "num_params_biases" : "num_params");
  int64_t expected = std::ssize(stack.pieces()) - stack.biasCount();
  node.require(matrices == expected && biases == stack.biasCount(),
               "needs " + Twine(expected) + " matrices and " + Twine(stack.biasCount()) +
                   " biases");
}

void addCudnn(Table &table) {
  table.add("CudnnRNN CudnnRNNV2 CudnnRNNV3", forward);
  table.add("CudnnRNNBackprop CudnnRNNBackpropV2 CudnnRNNBackpropV3", backward);
  table.add("CudnnRNNParamsSize", [](Node &node) {
    return node.builder.integers(node.typeAttr("S"), describedStack(node).parameterCount());
  });
  table.add("CudnnRNNParamsToCanonical CudnnRNNParamsToCanonicalV2", [](Node &node) {
    Stack stack = describedStack(node);
    checkPieceCounts(node, stack);
    return split(node.input(3), stack);
  });
  table.add("CudnnRNNCanonicalToParams CudnnRNNCanonicalToParamsV2", [](Node &node) {
    Stack stack = describedStack(node);
    checkPieceCounts(node, stack);
    Tensors pieces;
    for (Ints shape : stack.pieces())
      pieces.push_back(reshape(node.input(3 + std::ssize(pieces)), {product(shape)}));
    return node.failed() ? node.invalid() : concat(pieces, 0);
  });
}

} // namespace ingot
