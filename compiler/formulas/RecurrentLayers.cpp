#include "compiler/formulas/RecurrentLayers.h"

#include "compiler/formulas/Common.h"

using llvm::ArrayRef;

namespace ingot {

int64_t gateCount(Cell cell) {
  if (cell == Cell::Lstm)
    return 4;
  return cell == Cell::Gru ? 3 : 1;
}

/// The next state, given the input's share of the gates.
static Tensors step(const RecurrentLayer &layer, Tensor share, ArrayRef<Tensor> state) {
  Dim units = share.dim(1) / gateCount(layer.cell);
  auto gate = [&](Tensor all, int64_t index) { return sliceAxis(all, 1, index * units, units); };
  Tensor feedback = matmul(state[0], layer.recurrentWeights);
  switch (layer.cell) {
  case Cell::Lstm: {
    Tensor gates = share + feedback;
    Tensor cell =
        sigmoid(gate(gates, 1)) * state[1] + sigmoid(gate(gates, 0)) * tanh(gate(gates, 2));
    Tensor output = sigmoid(gate(gates, 3)) * tanh(cell);
    return {layer.projection ? matmul(output, *layer.projection) : output, cell};
  }
  case Cell::Gru: {
    feedback = feedback + layer.recurrentBias;
    Tensor reset = sigmoid(gate(share, 0) + gate(feedback, 0));
    Tensor update = sigmoid(gate(share, 1) + gate(feedback, 1));
    return {update * state[0] + (1 - update) * tanh(gate(share, 2) + reset * gate(feedback, 2))};
  }
  case Cell::Relu:
    return {activation(Activation::Relu, share + feedback)};
  case Cell::Tanh:
    return {tanh(share + feedback)};
  }
  llvm_unreachable("unknown cell");
}

RecurrentResults runLayer(const RecurrentLayer &layer, Tensor x, const Tensors &state,
                          std::optional<Tensor> lengths) {
  Dim steps = x.dim(0);
  auto ifWithin = [&](Tensor time, Tensor value, Operand otherwise) {
    return lengths ? select(time < expandDims(cast(*lengths, DType::I32), 1), value, otherwise)
                   : value;
  };
  // One product serves all steps. Whatever pads a sequence must not reach a gradient.
  Tensor times = positionsAlong(x, 0, DType::I32);
  Tensor shares =
      matmul(ifWithin(times, x, 0.0), layer.inputWeights) +
      (layer.cell == Cell::Gru ? layer.inputBias : layer.inputBias + layer.recurrentBias);

  Tensors carried = state;
  carried.push_back(broadcast(x.scalar(0), joined({steps, state[0].shape()})));
  carried = repeat(steps, carried, [&](Tensor round, ArrayRef<Tensor> values) {
    Tensor time = layer.isBackward ? steps - 1 - round : round;
    Tensors place = {time, time.scalar(0), time.scalar(0)};
    Tensor share = squeeze(dynamicSlice(shares, place, {1, shares.dim(1), shares.dim(2)}), 0);
    Tensors next = step(layer, share, values.drop_back());
    Tensor outputs = updateSlice(values.back(), expandDims(ifWithin(time, next[0], 0.0), 0), place);
    for (auto [part, previous] : llvm::zip(next, values))
      part = ifWithin(time, part, previous);
    next.push_back(outputs);
    return next;
  });
  Tensor outputs = carried.pop_back_val();
  return {outputs, carried};
}

} // namespace ingot
