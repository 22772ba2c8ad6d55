#include "compiler/formulas/RecurrentCells.h"

#include "compiler/formulas/Common.h"

namespace ingot {

/// How many results an LSTM's step has, and where its state is among them.
constexpr size_t kLstmResults = 7, kCellResult = 1, kOutputResult = 6;

/// The input's share of the gates, which does not depend on the state.
static Tensor inputShare(Tensor x, const LstmOptions &options) {
  return matmul(x, options.inputWeights) + options.bias;
}

static Tensors lstmStep(Tensor share, LstmState state, const LstmOptions &options) {
  Dim units = state.cell.dim(1);
  Tensor gates = share + matmul(state.output, options.recurrentWeights);
  auto part = [&](int64_t index) { return sliceAxis(gates, 1, index * units, units); };
  auto gate = [&](Tensor value, size_t peephole, Tensor cell) {
    return sigmoid(options.peepholes.empty() ? value : value + cell * options.peepholes[peephole]);
  };
  bool forgetsFirst = options.gateOrder == GateOrder::Ifco;
  Tensor admit = gate(part(0), 0, state.cell), candidate = tanh(part(forgetsFirst ? 2 : 1));
  Tensor forget = part(forgetsFirst ? 1 : 2);
  Tensor keep = gate(options.forgetBias ? forget + *options.forgetBias : forget, 1, state.cell);
  Tensor cell = candidate * admit + state.cell * keep;
  if (options.cellClip > 0)
    cell = surrogate(clamp(cell, -options.cellClip, options.cellClip), cell);
  Tensor emit = gate(part(3), 2, cell), squashed = tanh(cell);
  return {admit, cell, keep, emit, candidate, squashed, squashed * emit};
}

Tensors lstmCell(Tensor x, LstmState state, const LstmOptions &options) {
  return lstmStep(inputShare(x, options), state, options);
}

Tensors lstmSequence(Tensor x, Tensor length, LstmState state, const LstmOptions &options) {
  Builder &builder = x.builder();
  Dim steps = x.dim(0);
  Tensor shares = inputShare(x, options), zero = builder.integer(DType::I32, 0);
  Tensors carried(kLstmResults, broadcast(x.scalar(0), joined({steps, state.cell.shape()})));
  if (steps == 0)
    return carried;
  // Every step runs, so that the loop has a known length.
  constexpr size_t kTime = kLstmResults;
  carried.append({zero, state.cell, state.output});
  carried = builder.loop(
      carried, [&](auto values) { return values[kTime] < steps; },
      [&](llvm::ArrayRef<Tensor> values) {
        Tensors place = {values[kTime], zero, zero}, next;
        Tensor share = squeeze(dynamicSlice(shares, place, {1, x.dim(1), shares.dim(2)}), 0);
        Tensors results = lstmStep(share, {values[kTime + 1], values[kTime + 2]}, options);
        for (auto [all, result] : llvm::zip(values, results))
          next.push_back(updateSlice(all, expandDims(result, 0), place));
        next.append({values[kTime] + 1, results[kCellResult], results[kOutputResult]});
        return next;
      });
  carried.truncate(kLstmResults);
  for (Tensor &all : carried)
    all = select(positionsAlong(all, 0) < length, all, 0);
  return carried;
}

Tensors gruCell(Tensor x, Tensor state, const GruWeights &weights) {
  Dim units = state.dim(1);
  Tensor gates = sigmoid(matmul(concat({x, state}, 1), weights.gates) + weights.gateBias);
  Tensor reset = sliceAxis(gates, 1, 0, units), update = sliceAxis(gates, 1, units, units);
  Tensor candidate =
      tanh(matmul(concat({x, state * reset}, 1), weights.candidate) + weights.candidateBias);
  return {reset, update, candidate, update * (state - candidate) + candidate};
}

} // namespace ingot
