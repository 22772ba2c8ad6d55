// Fourier transforms, windows and mel bands. A complex number is a last axis of two, and a real one
// a last axis of one.

#include "compiler/formulas/AudioFeatures.h"
#include "compiler/formulas/Common.h"
#include "compiler/formulas/Fourier.h"
#include "compiler/formulas/SlidingWindows.h"
#include "compiler/frontends/onnx/ops/Table.h"

namespace ingot::onnx {

static bool isRealSignal(Tensor x) { return x.dim(-1) == 1; }

/// The parts of a signal, with `axis` moved last.
static Complex partsOf(Node &node, Tensor x, int64_t axis) {
  node.require(isRealSignal(x) || x.dim(-1) == 2,
               "needs a last axis of 1 or 2 in its signal, not " + toString(x.shape()));
  auto part = [&](int64_t index) { return moveAxis(sliceAt(widened(x), -1, index), axis, -1); };
  Tensor real = part(0);
  return {real, isRealSignal(x) ? real.filled(0) : part(1)};
}

static int64_t checkedLength(Node &node, const Dim &length) {
  int64_t n = node.builder.fixed(length, "the length of its transform");
  bool isValid = node.require(n > 0 && n <= kMaxFourierLength,
                              "needs a length from 1 to " + llvm::Twine(kMaxFourierLength));
  return isValid ? n : 1;
}

/// Transforms along `axis` of `x`, which is cropped or padded to `length` first.
static Tensor transform(Node &node, Tensor x, int64_t axis, int64_t length, bool isInverse,
                        bool isOneSided) {
  Complex z = partsOf(node, x, axis);
  auto assembled = [&](llvm::ArrayRef<Tensor> parts) {
    return cast(moveAxis(stack(parts, -1), -2, axis), x.dtype());
  };
  if (!node.require(!isOneSided || isInverse || isRealSignal(x),
                    "cannot give one side of a complex signal's spectrum"))
    return x;
  if (isOneSided && isInverse)
    return assembled(inverseRealFft(z, length));
  if (isOneSided) {
    z = realFft(z.real, length);
  } else {
    z = eachPart(z, [&](Tensor part) { return padAxis(part, 0, -1, 0, length - part.dim(-1)); });
    z = isInverse ? inverseFft(z, 1) : fft(z, 1);
  }
  return assembled({z.real, z.imaginary});
}

static Tensor dft(Node &node) {
  Tensor x = node.input(0);
  bool isInverse = node.flag("inverse"), isOneSided = node.flag("onesided");
  int64_t axis = x.axis(node.hasInput(2)     ? node.integer(2, "axis")
                        : node.opset() >= 20 ? -2
                                             : node.intAttr("axis", 1));
  node.require(axis < x.rank() - 1, "cannot transform along its last axis");
  Dim length = node.hasInput(1)          ? node.integer(1, "dft_length")
               : isInverse && isOneSided ? 2 * (x.dim(axis) - 1)
                                         : x.dim(axis);
  return transform(node, x, axis, checkedLength(node, length), isInverse, isOneSided);
}

static Tensor stft(Node &node) {
  // PyTorch leaves the last axis of a real signal out.
  Tensor x = node.input(0).rank() == 2 ? expandDims(node.input(0), 2) : node.input(0, 3, "signal");
  int64_t length = checkedLength(node, node.hasInput(3)   ? node.integer(3, "frame_length")
                                       : node.hasInput(2) ? node.input(2).size()
                                                          : x.dim(1));
  Window window = unpaddedWindow(node.builder, length, node.integer(1, "frame_step"), 1);
  if (!node.require(x.dim(1) >= length, "needs a signal of at least one frame"))
    return x;
  Tensor frames = windows(widened(x), window);
  if (node.hasInput(2))
    frames = frames * expandDims(widened(node.shaped(2, {length}, "window")), 1);
  return cast(transform(node, frames, 2, length, false, node.flag("onesided", true)), x.dtype());
}

static Tensor windowOfTerms(Node &node, llvm::ArrayRef<double> terms) {
  Dim length = node.builder.notNegative(node.size(0, "size"));
  Tensor window =
      cosineWindow(node.builder, terms, length, node.flag("periodic", true) ? length : length - 1);
  return cast(window, node.typeAttr("output_datatype", DType::F32));
}

static Tensor melWeightMatrix(Node &node) {
  // The mel scale is the logarithm of one more than the frequency in these units.
  constexpr double kMelUnit = 700;
  auto number = [&](int64_t index, llvm::StringRef what) {
    return cast(node.scalar(index, what), DType::F64);
  };
  Dim bands = node.builder.notNegative(node.size(0, "num_mel_bins"));
  Dim length = node.builder.notNegative(node.size(1, "dft_length"));
  Tensor low = log(1 + number(3, "lower_edge_hertz") / kMelUnit);
  Tensor high = log(1 + number(4, "upper_edge_hertz") / kMelUnit);
  Tensor mels = low + node.builder.iota(DType::F64, bands + 2, 0) * (high - low) / (bands + 2);
  Tensor corners = floor(kMelUnit * (exp(mels) - 1) * (length + 1) / number(2, "sample_rate"));
  return cast(triangularBands(corners, length / 2 + 1),
              node.typeAttr("output_datatype", DType::F32));
}

void addSignals(Table &table) {
  table.add("DFT", dft);
  table.add("STFT", stft);
  table.add("HannWindow", [](Node &node) { return windowOfTerms(node, {0.5, 0.5}); });
  table.add("HammingWindow",
            [](Node &node) { return windowOfTerms(node, {25.0 / 46, 21.0 / 46}); });
  table.add("BlackmanWindow", [](Node &node) { return windowOfTerms(node, {0.42, 0.5, 0.08}); });
  table.add("MelWeightMatrix", melWeightMatrix);
}

} // namespace ingot::onnx
