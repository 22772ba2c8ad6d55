// Recurrent layers over whole sequences. With the defaults they are as cuDNN defines them.

#ifndef INGOT_COMPILER_FORMULAS_RECURRENTLAYERS_H
#define INGOT_COMPILER_FORMULAS_RECURRENTLAYERS_H

#include "dialect/Tensor.h"

namespace ingot {

/// An LSTM's gates are in the order input, forget, candidate, output. A GRU's are reset, update,
/// candidate. `Tanh` is the plain cell, with whatever function the candidate has.
enum class Cell : uint8_t { Lstm, Gru, Relu, Tanh };
int64_t gateCount(Cell cell);

struct RecurrentLayer {
  Cell cell = Cell::Lstm;
  /// Whether it runs from the last step to the first.
  bool isBackward = false;
  /// `[inputs, gates * units]` and `[outputs, gates * units]`.
  Tensor inputWeights, recurrentWeights;
  /// `[gates * units]`.
  Tensor inputBias, recurrentBias;
  /// `[units, outputs]`, for an LSTM that has one.
  std::optional<Tensor> projection;
  /// None, or a `[units]` each by which an LSTM's input, forget and output gate see the cell.
  Tensors peepholes = {};
  /// Whether an LSTM forgets just as much as it admits.
  bool couplesGates = false;
  /// Whether a GRU's reset gate applies before the recurrent product, rather than after it.
  bool resetsFirst = false;
  /// The functions of the gates, of the candidate, and of an LSTM's cell on its way out.
  std::function<Tensor(Tensor)> gateFunction = sigmoid, candidateFunction = tanh,
                                cellFunction = tanh;
  /// What an LSTM may do to each gate's sum, such as layer normalisation, and to its new cell and
  /// its projected output, such as clipping.
  std::function<Tensor(Tensor sum, int64_t gate)> afterSum = nullptr;
  std::function<Tensor(Tensor)> afterCell = std::identity(), afterOutput = std::identity();
  /// What a quantised layer does to the left operand of each product.
  std::function<Tensor(Tensor)> roundInput = std::identity(), roundState = std::identity(),
                                roundProjected = std::identity();
};

struct RecurrentResults {
  /// `[steps, batch, outputs]`.
  Tensor outputs;
  Tensors state;
};

/// Runs a layer over `[steps, batch, inputs]`. The state is the last output, `[batch, outputs]`,
/// and for an LSTM then the cell, `[batch, units]`. Past its entry in `lengths`, a sequence keeps
/// its state and gives zeros.
RecurrentResults runLayer(const RecurrentLayer &layer, Tensor x, const Tensors &state,
                          std::optional<Tensor> lengths);

} // namespace ingot

#endif
