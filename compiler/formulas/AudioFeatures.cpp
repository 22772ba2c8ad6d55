#include "compiler/formulas/AudioFeatures.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/Fourier.h"

#include <numbers>

using std::numbers::pi;

namespace ingot {

Tensor powerSpectrogram(Tensor x, int64_t frameLength, int64_t stride) {
  Tensor frames = squeeze(windows(expandDims(x, -1), {{frameLength}, {stride}, {1}, {0}, {0}}), -1);
  auto length = static_cast<int64_t>(llvm::PowerOf2Ceil(frameLength));
  return squaredMagnitude(realFft(frames * hannWindow(x, frameLength), length));
}

/// The magnitudes under each band's triangle.
static Tensor melEnergies(Tensor power, Tensor rate, const MfccOptions &options) {
  Builder &builder = power.builder();
  int64_t bands = options.bands;
  auto toMel = [](Tensor hertz) { return 1127 * unary(Unary::Log1p, hertz / 700); };
  Tensor lower = rate.scalar(options.lowest), upper = rate.scalar(options.highest);
  Tensor bin = builder.iota(DType::F32, power.dim(2), 0);
  Tensor binWidth = 0.5 * rate / (power.dim(2) - 1);
  Tensor spacing = (toMel(upper) - toMel(lower)) / (static_cast<double>(bands) + 1);
  Tensor distance = (toMel(expandDims(bin, 1) * binWidth) - toMel(lower)) / spacing -
                    (builder.iota(DType::F32, {bands}, 0) + 1);
  // Frequencies beyond the limits are not read, so a NaN among them does no harm.
  Tensor isRead = (bin >= floor(1.5 + lower / binWidth)) & (bin <= upper / binWidth);
  return matmul(select(isRead, sqrt(select(isRead, power, 1)), 0), maximum(1 - abs(distance), 0));
}

Tensor mfcc(Tensor power, Tensor sampleRate, const MfccOptions &options) {
  constexpr double kLeastEnergy = 1e-12;
  Builder &builder = power.builder();
  Tensor rate = cast(sampleRate, DType::F32);
  Tensor energies = log(maximum(melEnergies(power, rate, options), kLeastEnergy));
  Tensor band = builder.iota(DType::F32, {options.bands, 1}, 0) + 0.5;
  Tensor order = builder.iota(DType::F32, {options.coefficients}, 0);
  auto count = static_cast<double>(options.bands);
  // Whole turns are removed exactly, before they can cost digits.
  Tensor cosines = cos(band * order % (2 * count) * (pi / count));
  return matmul(energies, std::sqrt(2 / count) * cosines);
}

Tensor cosineWindow(Builder &builder, llvm::ArrayRef<double> terms, const Dim &length,
                    const Dim &period) {
  Tensor angle = builder.iota(DType::F64, length, 0) * (2 * std::numbers::pi) / period;
  Tensor window = angle.filled(0);
  for (auto [index, term] : llvm::enumerate(terms))
    window = window + (index % 2 == 0 ? term : -term) * cos(static_cast<double>(index) * angle);
  return window;
}

Tensor triangularBands(Tensor corners, const Dim &frequencies) {
  Dim bands = corners.size() - 2;
  Tensor start = sliceAxis(corners, 0, 0, bands), peak = sliceAxis(corners, 0, 1, bands),
         end = sliceAxis(corners, 0, 2, bands);
  Tensor frequency = corners.builder().iota(corners.dtype(), {frequencies, 1}, 0);
  Tensor slope = select(frequency < peak, (frequency - start) / maximum(peak - start, 1),
                        (end - frequency) / maximum(end - peak, 1));
  return select(equal(frequency, peak), 1, maximum(slope, 0));
}

} // namespace ingot
