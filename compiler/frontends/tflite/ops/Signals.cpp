// Fourier transforms, complex numbers, and the custom ops for the features of speech.

#include "compiler/formulas/AudioFeatures.h"
#include "compiler/formulas/Fourier.h"
#include "compiler/frontends/import/CommonEntries.h"
#include "compiler/frontends/tflite/CustomOptions.h"
#include "compiler/frontends/tflite/ops/Table.h"

namespace ingot::tflite {

static Tensor audioSpectrogram(Node &node) {
  CustomOptions options(node);
  Tensor x = transposed(node.input(0, 2, "input"));
  int64_t size = options.count("window_size"), stride = options.count("stride");
  if (!node.require(size >= 2, "needs a window_size of at least two"))
    return x;
  Tensor power = powerSpectrogram(x, size, stride);
  return options.number("magnitude_squared", 0) != 0 ? power : sqrt(power);
}

/// LiteRT reads the frequencies as whole numbers.
static Tensor mfccEntry(Node &node) {
  CustomOptions options(node);
  Tensor power = node.input(0, 3, "spectrogram");
  return mfcc(power, node.scalar(1, "sample rate"),
              {.lowest = std::trunc(options.number("lower_frequency_limit")),
               .highest = std::trunc(options.number("upper_frequency_limit")),
               .bands = options.count("filterbank_channel_count"),
               .coefficients = options.count("dct_coefficient_count")});
}

void addSignals(Table &table) {
  table.add("RFFT2D", [](Node &node) -> EdgeValues {
    Tensor x = node.input(0);
    IntVector lengths = transformLengths(node, 2);
    // That is how converters spell a transform of one axis.
    if (lengths.front() == 1 && x.dim(-2) == 1)
      lengths.erase(lengths.begin());
    return {realFft(x, lengths)};
  });
  table.add("REAL", [](Node &node) { return node.complex(0).real; });
  table.add("IMAG", [](Node &node) { return node.complex(0).imaginary; });
  table.add("COMPLEX_ABS", [](Node &node) { return magnitude(node.complex(0)); });
  table.add("AudioSpectrogram", audioSpectrogram);
  table.add("Mfcc", mfccEntry);
}

} // namespace ingot::tflite
