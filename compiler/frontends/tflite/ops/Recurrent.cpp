// The fused LSTMs and RNNs, and SVDF. Each leaves its last state in its state inputs.

#include "compiler/formulas/Common.h"
#include "compiler/formulas/Diagonals.h"
#include "compiler/formulas/Normalization.h"
#include "compiler/formulas/RecurrentLayers.h"
#include "compiler/frontends/tflite/Quantization.h"
#include "compiler/frontends/tflite/ops/Table.h"

namespace ingot::tflite {
namespace {

/// One direction of a layer. The numbers are those of inputs.
struct Direction {
  /// The first of its weights, and of its state.
  int64_t weights = 1, state = 0;
  /// The first of its weights for the auxiliary input, and of its normalisations' scales.
  std::optional<int64_t> auxiliaryWeights{}, scales{};
  bool isBackward = false;
};

/// From `[steps, batch, inputs]`, and an auxiliary input if there is one, to the outputs.
using Layer = Tensor (*)(Node &, const Direction &, Tensor x, Tensor auxiliary);

} // namespace

static Tensor requiredWeights(Node &node, int64_t index, Tensor like) {
  return node.hasInput(index) ? node.weights(index, like) : node.input(index);
}

/// `[batch, units]`. State that is no variable serves a batch of any size.
static Tensor stateAt(Node &node, int64_t index, const Dim &batch, const Dim &units) {
  Tensor state = node.real(index);
  if (node.failed())
    return state;
  if (state.size() == units && std::holds_alternative<Tensor>(node.value(index)))
    return broadcast(flattened(state), {batch, units});
  if (never(equal(state.size(), batch * units)))
    return node.fail("has state of the shape " + toString(state.shape()) + ", but needs " +
                     toString(Shape{batch, units}) +
                     "; to start each call from zeros, add --constant " +
                     node.definition.inputs[index]->name + "=0");
  return reshape(state, {batch, units});
}

/// Quantised state is rounded after each step.
static Tensor rounded(Node &node, int64_t index, Tensor state) {
  const FileTensor &tensor = *node.definition.inputs[index];
  return toReal(toStored(state, tensor), tensor);
}

/// What the layer does to an operand of the weights in an input.
template <typename Options>
static std::function<Tensor(Tensor)> roundingFor(Node &node, int64_t weights) {
  return [&node, weights](Tensor x) {
    return node.operandFor(weights, x, -1, node.options<Options>().asymmetric_quantize_inputs());
  };
}

/// The state is in consecutive inputs, and starts with the output. The layer's `roundInput` and
/// `roundState` are those of a layer with dynamic ranges.
static Tensor runAndKeep(Node &node, const Direction &direction, RecurrentLayer &layer, Tensor x,
                         Tensor auxiliary, Dims units) {
  if (auxiliary) {
    auto round = std::exchange(layer.roundInput, std::identity());
    x = concat({round(x), round(auxiliary)}, 2);
  }
  // Quantised state has been rounded already, but a product must see that in its own step.
  layer.roundState = [&, round = layer.roundState](Tensor output) {
    return round(rounded(node, direction.state, output));
  };
  Tensors state;
  for (auto [offset, size] : llvm::enumerate(units))
    state.push_back(stateAt(node, direction.state + offset, x.dim(1), size));
  if (node.failed())
    return x;
  layer.isBackward = direction.isBackward;
  layer.recurrentBias = x.scalar(0);
  RecurrentResults results = runLayer(layer, x, state, std::nullopt);
  for (auto [offset, part] : llvm::enumerate(results.state))
    node.update(direction.state + offset, part);
  return results.outputs;
}

static Tensor clipped(Tensor x, double limit) { return limit > 0 ? clamp(x, -limit, limit) : x; }

/// `[inputs, units]`, from the file's `[units, inputs]` or its diagonal.
static Tensor matrixAt(Node &node, int64_t index, Tensor like) {
  Tensor stored = requiredWeights(node, index, like);
  return stored.rank() == 1 ? bandMatrices(stored, {}, std::nullopt, std::nullopt, like.scalar(0))
                            : transposed(stored);
}

/// The `[inputs, units]` of the gates side by side, from the inputs that start at `first`, as one
/// dequantisation, so that they stay narrow. No tensor unless each is quantised whole or by rows.
static Tensor joinQuantizedGates(Node &node, int64_t first, bool isCoupled) {
  Tensors levels, scales, zeros;
  for (int64_t gate : llvm::seq(gateCount(Cell::Lstm))) {
    int64_t index = first + std::max<int64_t>(gate, isCoupled);
    if (!node.hasInput(index) || !isQuantized(*node.definition.inputs[index]))
      return {};
    Tensor own = levels.emplace_back(node.weightLevels(index));
    auto [scale, zero] = parametersOf(own, own.dtype(), *node.definition.inputs[index]);
    auto isByRows = [](Tensor numbers) { return numbers.rank() == 0 || numbers.dim(-1) == 1; };
    if (own.rank() != 2 || own.dtype() != levels[0].dtype() || !isByRows(scale) || !isByRows(zero))
      return {};
    scales.push_back(broadcast(isCoupled && gate == 0 ? -scale : scale, {own.dim(0), 1}));
    zeros.push_back(broadcast(zero, {own.dim(0), 1}));
  }
  return transposed(dequantizeAffine(concat(levels, 0), {concat(scales, 0), concat(zeros, 0)}));
}

template <typename Options>
static Tensor runLstm(Node &node, const Direction &direction, Tensor x, Tensor auxiliary) {
  // The inputs from `direction.weights` on, in groups that go by the gates.
  enum : uint8_t { Recurrent = 4, Peepholes = 8, Biases = 11, Projection = 15, ProjectionBias };
  constexpr double kNormEpsilon = 1e-8;
  const auto &options = node.options<Options>();
  int64_t first = direction.weights;
  // Without an input gate (CIFG), a cell admits what it forgets: 1 - sigmoid(z) is sigmoid(-z).
  bool isCoupled = !node.hasInput(first);
  auto group = [&](Tensor (*read)(Node &, int64_t, Tensor), int64_t start, int64_t count = 4) {
    Tensors parts = {isCoupled ? -read(node, start + 1, x) : read(node, start, x)};
    for (int64_t gate : llvm::seq<int64_t>(1, count))
      parts.push_back(read(node, start + gate, x));
    return parts;
  };
  auto matrices = [&](int64_t start) {
    Tensor quantized = joinQuantizedGates(node, start, isCoupled);
    return quantized ? quantized : concat(group(matrixAt, start), 1);
  };

  Tensors biases = group(requiredWeights, first + Biases);
  RecurrentLayer layer = {.inputWeights = matrices(first),
                          .recurrentWeights = matrices(first + Recurrent),
                          .inputBias = concat(biases, 0)};
  if (auxiliary)
    layer.inputWeights = concat({layer.inputWeights, matrices(*direction.auxiliaryWeights)}, 0);
  if (node.hasInput(first + Peepholes + 1))
    layer.peepholes = group(requiredWeights, first + Peepholes, 3);
  if (node.hasInput(first + Projection))
    layer.projection = matrixAt(node, first + Projection, x);
  if (direction.scales && node.hasInput(*direction.scales + 1)) {
    layer.inputBias = x.scalar(0);
    layer.afterSum = [&](Tensor sum, int64_t gate) {
      int64_t scale = *direction.scales + std::max<int64_t>(gate, isCoupled);
      return standardize(sum, {1}, kNormEpsilon).value * requiredWeights(node, scale, x) +
             biases[gate];
    };
  }
  layer.candidateFunction = layer.cellFunction = [&](Tensor sum) {
    return activated(sum, options.fused_activation_function());
  };
  layer.afterCell = [&](Tensor cell) {
    return rounded(node, direction.state + 1, clipped(cell, options.cell_clip()));
  };
  layer.afterOutput = [&](Tensor output) {
    if (Tensor bias = node.weights(first + ProjectionBias, x); layer.projection)
      output = clipped(bias ? output + bias : output, options.proj_clip());
    return rounded(node, direction.state, output);
  };
  layer.roundInput = roundingFor<Options>(node, first + 1);
  layer.roundState = roundingFor<Options>(node, first + Recurrent + 1);
  layer.roundProjected = roundingFor<Options>(node, first + Projection);
  return runAndKeep(node, direction, layer, x, auxiliary,
                    {layer.recurrentWeights.dim(0), biases.back().size()});
}

template <typename Options>
static Tensor runRnn(Node &node, const Direction &direction, Tensor x, Tensor auxiliary) {
  RecurrentLayer layer = {.cell = Cell::Tanh,
                          .inputWeights = matrixAt(node, direction.weights, x),
                          .recurrentWeights = matrixAt(node, direction.weights + 1, x),
                          .inputBias = requiredWeights(node, direction.weights + 2, x)};
  if (auxiliary)
    layer.inputWeights =
        concat({layer.inputWeights, matrixAt(node, *direction.auxiliaryWeights, x)}, 0);
  layer.candidateFunction = [&](Tensor sum) {
    return activated(sum, node.options<Options>().fused_activation_function());
  };
  layer.roundInput = layer.roundState = roundingFor<Options>(node, direction.weights);
  return runAndKeep(node, direction, layer, x, auxiliary, layer.recurrentWeights.dim(0));
}

static Tensor oneStep(Node &node, Layer layer, const Direction &direction) {
  return squeeze(layer(node, direction, expandDims(node.input(0, 2, "input"), 0), {}), 0);
}

/// Goes between the node's layout and `[steps, batch, features]`, either way.
template <typename Options>
static Tensor timeFirst(Node &node, Tensor x) {
  return node.options<Options>().time_major() ? x : transpose(x, {1, 0, 2});
}

template <typename Options>
static Tensor oneWay(Node &node, Layer layer, const Direction &direction) {
  Tensor x = timeFirst<Options>(node, node.input(0, 3, "input"));
  return timeFirst<Options>(node, layer(node, direction, x, {}));
}

/// An auxiliary input that has no weights is the backward direction's input. `probe` is one of
/// those weights that no variant leaves out.
template <typename Options>
static Tensors bothWays(Node &node, Layer layer, const Direction &forward,
                        const Direction &backward, int64_t auxiliaryInput, int64_t probe) {
  Tensor x = timeFirst<Options>(node, node.input(0, 3, "input")), reversed = x, auxiliary;
  auto isThere = [&](int64_t index) {
    return node.hasInput(index) && node.stored(index).size() != 0;
  };
  if (isThere(auxiliaryInput))
    (isThere(probe) ? auxiliary : reversed) =
        timeFirst<Options>(node, node.input(auxiliaryInput, 3, "auxiliary input"));
  Tensors outputs = {timeFirst<Options>(node, layer(node, forward, x, auxiliary)),
                     timeFirst<Options>(node, layer(node, backward, reversed, auxiliary))};
  return node.options<Options>().merge_outputs() ? Tensors{concat(outputs, 2)} : outputs;
}

/// Each filter is a product over the features, and then one over its own last results (SVDF).
static Tensor svdf(Node &node) {
  constexpr int64_t kState = 4;
  const auto &options = node.options<schema::SVDFOptions>();
  Tensor x = node.input(0, 2, "input"), inTime = requiredWeights(node, 2, x);
  Dim batch = x.dim(0), filters = inTime.dim(0), memory = inTime.dim(1);
  Tensor state = reshape(stateAt(node, kState, batch, filters * memory), {batch, filters, memory});
  Tensor latest =
      matmul(roundingFor<schema::SVDFOptions>(node, 1)(x), transposed(requiredWeights(node, 1, x)));
  if (!node.require(options.rank() > 0, "needs a positive rank"))
    return x;
  state =
      concat({sliceAxis(state, 2, 1, memory - 1), expandDims(rounded(node, kState, latest), 2)}, 2);
  node.update(kState, state);
  Tensor y = reduceAway(
      Binary::Add,
      reshape(state * inTime, {batch, filters / options.rank(), memory * options.rank()}), 2);
  Tensor bias = node.weights(3, x);
  return activated(bias ? y + bias : y, options.fused_activation_function());
}

void addRecurrent(Table &table) {
  static constexpr Direction kLstm = {.state = 18, .scales = 20}, kRnn = {.state = 4};
  table.add("LSTM", [](Node &node) {
    using Options = schema::LSTMOptions;
    node.require(node.options<Options>().kernel_type() == schema::LSTMKernelType::FULL,
                 "has the kernel type BASIC, which ingot does not support");
    return oneStep(node, runLstm<Options>, kLstm);
  });
  table.add("UNIDIRECTIONAL_SEQUENCE_LSTM", [](Node &node) {
    using Options = schema::UnidirectionalSequenceLSTMOptions;
    return oneWay<Options>(node, runLstm<Options>, kLstm);
  });
  table.add("BIDIRECTIONAL_SEQUENCE_LSTM", [](Node &node) {
    using Options = schema::BidirectionalSequenceLSTMOptions;
    return bothWays<Options>(
        node, runLstm<Options>, {.state = 35, .auxiliaryWeights = 40},
        {.weights = 18, .state = 37, .auxiliaryWeights = 44, .isBackward = true},
        /*auxiliaryInput=*/39, /*probe=*/41);
  });
  table.add("RNN", [](Node &node) { return oneStep(node, runRnn<schema::RNNOptions>, kRnn); });
  table.add("UNIDIRECTIONAL_SEQUENCE_RNN", [](Node &node) {
    using Options = schema::SequenceRNNOptions;
    return oneWay<Options>(node, runRnn<Options>, kRnn);
  });
  table.add("BIDIRECTIONAL_SEQUENCE_RNN", [](Node &node) {
    using Options = schema::BidirectionalSequenceRNNOptions;
    return bothWays<Options>(node, runRnn<Options>, {.state = 4, .auxiliaryWeights = 10},
                             {.weights = 5, .state = 8, .auxiliaryWeights = 11, .isBackward = true},
                             /*auxiliaryInput=*/9, /*probe=*/10);
  });
  table.add("SVDF", svdf);
}

} // namespace ingot::tflite
