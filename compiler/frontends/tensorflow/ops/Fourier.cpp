// Fourier transforms, and the audio features that are made from them.

#include "compiler/formulas/Fourier.h"
#include "compiler/formulas/AudioFeatures.h"
#include "compiler/frontends/import/CommonEntries.h"
#include "compiler/frontends/tensorflow/ops/Formulas.h"
#include "compiler/frontends/tensorflow/ops/Table.h"

namespace ingot {

static int64_t transformRank(Node &node) {
  return node.op().ends_with("3D") ? 3 : node.op().ends_with("2D") ? 2 : 1;
}

static Tensor audioSpectrogram(Node &node) {
  Tensor x = transposed(node.input(0, 2, "input"));
  int64_t size = node.intAttr("window_size"), stride = node.intAttr("stride");
  if (!node.require(size >= 2 && size <= kMaxFourierLength, "needs a window_size of at least two"))
    return x;
  Tensor power = powerSpectrogram(x, size, stride);
  return node.flag("magnitude_squared") ? power : sqrt(power);
}

void addFourier(Table &table) {
  table.add("FFT FFT2D FFT3D",
            [](Node &node) { return fft(complexInput(node, 0), transformRank(node)); });
  table.add("IFFT IFFT2D IFFT3D",
            [](Node &node) { return inverseFft(complexInput(node, 0), transformRank(node)); });
  table.add("RFFT RFFT2D RFFT3D", [](Node &node) {
    return realFft(node.input(0), transformLengths(node, transformRank(node)));
  });
  table.add("IRFFT IRFFT2D IRFFT3D", [](Node &node) {
    return inverseRealFft(complexInput(node, 0), transformLengths(node, transformRank(node)));
  });
  table.add("AudioSpectrogram", audioSpectrogram);
  table.add("Mfcc", [](Node &node) {
    Tensor power = node.input(0, 3, "spectrogram");
    return mfcc(power, node.scalar(1, "sample rate"),
                {.lowest = node.floatAttr("lower_frequency_limit", 20),
                 .highest = node.floatAttr("upper_frequency_limit", 4000),
                 .bands = node.intAttr("filterbank_channel_count", 40),
                 .coefficients = node.intAttr("dct_coefficient_count", 13)});
  });
}

} // namespace ingot
