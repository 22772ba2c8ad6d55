#include "compiler/formulas/RecurrentLayers.h"

#include "compiler/formulas/Common.h"

using llvm::ArrayRef;

namespace ingot {

int64_t gateCount(Cell cell) {
  if (cell == Cell::Lstm)
    return 4;
  return cell == Cell::Gru ? 3 : 1;
}

static Tensors lstmLayerStep(const RecurrentLayer &layer, Tensor gates, Tensor cell) {
  Dim units = cell.dim(1);
  auto sumOf = [&](int64_t gate, std::optional<size_t> peephole) {
    Tensor sum = sliceAxis(gates, 1, gate * units, units);
    sum = peephole && !layer.peepholes.empty() ? sum + cell * layer.peepholes[*peephole] : sum;
    return layer.afterSum ? layer.afterSum(sum, gate) : sum;
  };
  Tensor admit = layer.gateFunction(sumOf(0, 0));
  Tensor keep = layer.couplesGates ? 1 - admit : layer.gateFunction(sumOf(1, 1));
  cell = layer.afterCell(keep * cell + admit * layer.candidateFunction(sumOf(2, std::nullopt)));
  Tensor output = layer.gateFunction(sumOf(3, 2)) * layer.cellFunction(cell);
  if (layer.projection)
    output = matmul(layer.roundProjected(output), *layer.projection);
  return {layer.afterOutput(output), cell};
}

static Tensor gruLayerStep(const RecurrentLayer &layer, Tensor share, Tensor state) {
  Dim units = state.dim(1);
  auto part = [&](Tensor all, int64_t first, int64_t count = 1) {
    return sliceAxis(all, -1, first * units, count * units);
  };
  auto feed = [&](Tensor x, int64_t first, int64_t count) {
    return matmul(layer.roundState(x), part(layer.recurrentWeights, first, count)) +
           part(layer.recurrentBias, first, count);
  };
  Tensor feedback = feed(state, 0, layer.resetsFirst ? 2 : 3);
  Tensor reset = layer.gateFunction(part(share, 0) + part(feedback, 0));
  Tensor update = layer.gateFunction(part(share, 1) + part(feedback, 1));
  Tensor recalled = layer.resetsFirst ? feed(reset * state, 2, 1) : reset * part(feedback, 2);
  return update * state + (1 - update) * layer.candidateFunction(part(share, 2) + recalled);
}

/// The next state, given the input's share of the gates.
static Tensors step(const RecurrentLayer &layer, Tensor share, ArrayRef<Tensor> state) {
  if (layer.cell == Cell::Gru)
    return {gruLayerStep(layer, share, state[0])};
  Tensor gates = share + matmul(layer.roundState(state[0]), layer.recurrentWeights);
  if (layer.cell == Cell::Lstm)
    return lstmLayerStep(layer, gates, state[1]);
  return {layer.cell == Cell::Relu ? activation(Activation::Relu, gates)
                                   : layer.candidateFunction(gates)};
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
      matmul(layer.roundInput(ifWithin(times, x, 0.0)), layer.inputWeights) +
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
