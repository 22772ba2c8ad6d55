// The features that speech models read: spectrograms and mel-frequency cepstral coefficients
// (MFCCs).
//
// A second at 16 kHz, in frames of 480 samples that are 160 apart, has 98 frames. Each is padded to
// 512 samples and gives 257 frequencies, which 40 mel bands then turn into 13 coefficients.

#ifndef INGOT_COMPILER_FORMULAS_AUDIOFEATURES_H
#define INGOT_COMPILER_FORMULAS_AUDIOFEATURES_H

#include "dialect/Tensor.h"

namespace ingot {

/// The power of the short-time Fourier transform, from `[channels, samples]` to `[channels, frames,
/// frequencies]`. A frame gets a periodic Hann window and is padded to a power of two. Its length
/// is a plain number, from 2 to `kMaxFourierLength`.
Tensor powerSpectrogram(Tensor x, int64_t frameLength, int64_t stride);

struct MfccOptions {
  /// In hertz, the ends of the triangular bands, which are evenly spaced on the mel scale.
  double lowest = 0, highest = 0;
  int64_t bands = 0, coefficients = 0;
};

/// From a float32 power spectrogram to `[channels, frames, coefficients]`: the cosine transform
/// (DCT-II) of the logarithm of the magnitudes in each band. `sampleRate` is a scalar.
Tensor mfcc(Tensor power, Tensor sampleRate, const MfccOptions &options);

/// The window `a0 - a1 cos(t) + a2 cos(2t) - ...` in float64, where `t` goes round once in `period`
/// of its `length` samples. Hann's, Hamming's and Blackman's are such sums.
Tensor cosineWindow(Builder &builder, llvm::ArrayRef<double> terms, const Dim &length,
                    const Dim &period);

/// Triangular bands as `[frequencies, bands]`, given the `bands + 2` frequencies at which they
/// start, peak and end. Those are whole numbers.
Tensor triangularBands(Tensor corners, const Dim &frequencies);

} // namespace ingot

#endif
