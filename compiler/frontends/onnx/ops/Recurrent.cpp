// RNN, GRU and LSTM. Each direction is a loop over the steps.

#include "compiler/formulas/Common.h"
#include "compiler/formulas/Quantization.h"
#include "compiler/formulas/RecurrentLayers.h"
#include "compiler/frontends/onnx/ops/Activations.h"
#include "compiler/frontends/onnx/ops/Table.h"

using llvm::ArrayRef;
using llvm::StringRef;

namespace ingot::onnx {

using Function = std::function<Tensor(Tensor)>;

/// The activations of all directions. Each takes the next alpha and the next beta, if it has them.
static llvm::SmallVector<Function> functionsOf(Node &node, ArrayRef<StringRef> usual,
                                               int64_t directions) {
  llvm::SmallVector<StringRef> names = node.stringsAttr("activations");
  size_t count = usual.size() * directions;
  // The default of an RNN lists two, whatever its directions are.
  if (names.empty() || !node.require(names.size() == count || (count == 1 && names.size() == 2),
                                     "needs " + llvm::Twine(count) + " activations"))
    for (names.clear(); names.size() < count;)
      llvm::append_range(names, usual);
  llvm::SmallVector<double> alphas = node.floatsAttr("activation_alpha"),
                            betas = node.floatsAttr("activation_beta");
  ArrayRef<double> alphasLeft = alphas, betasLeft = betas;
  auto next = [](ArrayRef<double> &left, std::optional<float> fallback) -> double {
    return fallback && !left.empty() ? left.consume_front() : fallback.value_or(0);
  };
  return llvm::map_to_vector(names, [&](StringRef name) -> Function {
    const ActivationFunction &function = activationNamed(node, name);
    double alpha = next(alphasLeft, function.alpha), beta = next(betasLeft, function.beta);
    return [=](Tensor x) { return function.apply(x, alpha, beta); };
  });
}

static Function clipped(Node &node, const Function &function) {
  if (!node.has("clip"))
    return function;
  double limit = node.floatAttr("clip");
  node.require(limit > 0, "needs a positive clip");
  return [=](Tensor x) { return function(clamp(x, -limit, limit)); };
}

/// ONNX Runtime's quantised LSTM has its matrices transposed, and their scales and zero points in
/// further inputs. It quantises the other operand of each product as a whole.
static bool isQuantized(const Node &node) { return node.op() == "DynamicQuantizeLSTM"; }

static Tensor quantizeDynamically(Tensor x) {
  AffineQuantization fitted = fitQuantization(x);
  return dequantizeAffine(quantizeAffine(x, fitted), fitted);
}

/// One direction's weights. ONNX's gates are input, output, forget and candidate for an LSTM, and
/// update, reset and candidate for a GRU.
static RecurrentLayer layerOf(Node &node, Cell cell, int64_t direction, int64_t directions,
                              const Dim &inputs, const Dim &units) {
  IntVector order = cell == Cell::Lstm  ? IntVector{0, 2, 3, 1}
                    : cell == Cell::Gru ? IntVector{1, 0, 2}
                                        : IntVector{0};
  Dim width = gateCount(cell) * units;
  auto own = [&](int64_t index, Dims shape, StringRef what) {
    return widened(sliceAt(node.shaped(index, joined({directions, shape}), what), 0, direction));
  };
  auto parts = [&](Tensor all, Ints indices) {
    return llvm::map_to_vector<4>(
        indices, [&](int64_t index) { return sliceAxis(all, 0, index * units, units); });
  };
  auto reordered = [&](Tensor all) { return concat(parts(all, order), 0); };
  auto matrix = [&](int64_t index, const Dim &depth, StringRef what) {
    if (!isQuantized(node))
      return transposed(reordered(own(index, {width, depth}, what)));
    auto byColumn = [&](int64_t input) {
      return reordered(broadcast(sliceAt(node.input(input), 0, direction), width));
    };
    return dequantizeAffine(transposed(reordered(transposed(own(index, {depth, width}, what)))),
                            {byColumn(6 + 2 * index), byColumn(7 + 2 * index)});
  };

  RecurrentLayer layer;
  layer.cell = cell;
  layer.inputWeights = matrix(1, inputs, "W");
  layer.recurrentWeights = matrix(2, units, "R");
  if (isQuantized(node))
    layer.roundInput = layer.roundState = quantizeDynamically;
  Tensor biases = node.hasInput(3) ? own(3, 2 * width, "B")
                                   : broadcast(layer.inputWeights.scalar(0), 2 * width);
  layer.inputBias = reordered(sliceAxis(biases, 0, 0, width));
  layer.recurrentBias = reordered(sliceAxis(biases, 0, width, width));
  if (cell == Cell::Lstm && node.hasInput(7))
    layer.peepholes = parts(own(7, 3 * units, "P"), {0, 2, 1});
  layer.couplesGates = cell == Cell::Lstm && node.flag("input_forget");
  layer.resetsFirst = cell == Cell::Gru && !node.flag("linear_before_reset");
  return layer;
}

static std::optional<Tensor> lengthsOf(Node &node, Tensor x) {
  if (!node.hasInput(4))
    return std::nullopt;
  return checkedIndices(node.shaped(4, x.dim(1), "sequence_lens"), x.dim(0) + 1, "a length");
}

/// `usual` has the default activations: of the gates, the candidate and the cell, as far as the
/// cell has those.
static Tensors recur(Node &node, Cell cell, ArrayRef<StringRef> usual) {
  int64_t batchAxis = node.flag("layout") ? 0 : 1;
  Tensor input = node.input(0, 3, "input"), x = widened(moveAxis(input, batchAxis, 1));
  StringRef sense = node.choice("direction", {"forward", "reverse", "bidirectional"});
  int64_t directions = sense == "bidirectional" ? 2 : 1;
  int64_t depthAxis = isQuantized(node) ? 1 : 2;
  Dim batch = x.dim(1), inputs = node.input(1, 3, "W").dim(depthAxis),
      units = node.input(2, 3, "R").dim(depthAxis);
  if (node.has("hidden_size"))
    node.require(equal(units, node.intAttr("hidden_size")),
                 "has a hidden_size that is not that of R");
  llvm::SmallVector<Function> functions = functionsOf(node, usual, directions);
  std::optional<Tensor> lengths = lengthsOf(node, x);

  auto initial = [&](int64_t index, int64_t direction) {
    if (!node.hasInput(index))
      return broadcast(x.scalar(0), {batch, units});
    Shape shape = {directions, units};
    shape.insert(shape.begin() + batchAxis, batch);
    return widened(sliceAt(node.shaped(index, shape, "initial state"), 1 - batchAxis, direction));
  };
  // For each output, the part of each direction.
  llvm::SmallVector<Tensors, 3> outputs(cell == Cell::Lstm ? 3 : 2);
  for (int64_t direction : llvm::seq(directions)) {
    RecurrentLayer layer = layerOf(node, cell, direction, directions, inputs, units);
    ArrayRef<Function> own = ArrayRef(functions).slice(direction * usual.size(), usual.size());
    layer.isBackward = direction == 1 || sense == "reverse";
    layer.gateFunction = clipped(node, own.front());
    layer.candidateFunction = clipped(node, own[cell == Cell::Tanh ? 0 : 1]);
    layer.cellFunction = own.back();
    Tensors state = {initial(5, direction)};
    if (cell == Cell::Lstm)
      state.push_back(initial(6, direction));
    if (node.failed())
      return {};
    auto [steps, last] = runLayer(layer, x, state, lengths);
    outputs[0].push_back(steps);
    for (auto [all, part] : llvm::zip(llvm::drop_begin(outputs), last))
      all.push_back(part);
  }
  return llvm::map_to_vector<4>(outputs, [&](const Tensors &parts) {
    Tensor all = cast(stack(parts, -3), input.dtype());
    return batchAxis == 0 ? moveAxis(all, -2, 0) : all;
  });
}

void addRecurrent(Table &table) {
  table.add("RNN", [](Node &node) { return recur(node, Cell::Tanh, {"Tanh"}); });
  table.add("GRU", [](Node &node) { return recur(node, Cell::Gru, {"Sigmoid", "Tanh"}); });
  table.add("LSTM com.microsoft.DynamicQuantizeLSTM",
            [](Node &node) { return recur(node, Cell::Lstm, {"Sigmoid", "Tanh", "Tanh"}); });
}

} // namespace ingot::onnx
