#include "compiler/formulas/Fourier.h"

#include "compiler/formulas/Common.h"

#include <numbers>

using std::numbers::pi;

namespace ingot {

/// Up to this length one product is faster than two smaller ones and the transposes between them.
constexpr int64_t kMaxDirectLength = 64;
/// Beyond this, the matrix for a prime length takes too much memory.
constexpr int64_t kMaxPrimeLength = 512;

/// A table of `exp(-2 pi i exponent(row, column) / period)`, exact to the type of `like`.
static Complex rootsOfUnity(Tensor like, int64_t rows, int64_t columns, int64_t period,
                            llvm::function_ref<int64_t(int64_t, int64_t)> exponent) {
  std::vector<double> real, imaginary;
  for (int64_t row : llvm::seq(rows)) {
    for (int64_t column : llvm::seq(columns)) {
      double turns =
          static_cast<double>(exponent(row, column) % period) / static_cast<double>(period);
      real.push_back(std::cos(2 * pi * turns));
      imaginary.push_back(-std::sin(2 * pi * turns));
    }
  }
  return {like.builder().constant(Array::fromDoubles(like.dtype(), {rows, columns}, real)),
          like.builder().constant(Array::fromDoubles(like.dtype(), {rows, columns}, imaginary))};
}

/// A real signal's imaginary part needs no products.
static bool isZero(Tensor x) { return x && splatOf(x.value()) == 0; }

/// Each part in another shape. Zeros stay a broadcast.
static Complex reshaped(Complex z, Dims shape) {
  return eachPart(
      z, [&](Tensor x) { return isZero(x) ? broadcast(x.scalar(0), shape) : reshape(x, shape); });
}

static Complex transform(Complex z);

/// Exchanging the parts before and after a transform makes it the inverse, but for a factor.
static Complex invert(Complex z) {
  Complex swapped = transform({z.imaginary, z.real});
  auto length = static_cast<double>(z.real.fixedDim(1));
  return {swapped.imaginary / length, swapped.real / length};
}

/// Bluestein's method turns a transform of any length into a convolution of a convenient one.
static Complex transformByChirp(Complex z) {
  int64_t n = z.real.fixedDim(1), size = static_cast<int64_t>(llvm::PowerOf2Ceil(2 * n - 1));
  Complex chirp = reshaped(
      rootsOfUnity(z.real, 1, n, 2 * n, [](int64_t, int64_t j) { return j * j; }), {1, n, 1});
  Complex filter = eachPart(conjugate(chirp), [&](Tensor x) {
    return concat({padAxis(x, 0, 1, 0, size - 2 * n + 1), sliceAxis(x, 1, n - 1, n - 1, -1)}, 1);
  });
  Complex signal = eachPart(z * chirp, [&](Tensor x) { return padAxis(x, 0, 1, 0, size - n); });
  Complex convolved = invert(transform(signal) * transform(filter));
  return eachPart(convolved, [&](Tensor x) { return sliceAxis(x, 1, 0, n); }) * chirp;
}

/// The matrix is symmetric, so it goes on whichever side leaves the signal where it lies.
static Complex transformDirectly(Complex z) {
  Shape shape(z.real.shape());
  int64_t n = z.real.fixedDim(1);
  Complex matrix = rootsOfUnity(z.real, n, n, n, std::multiplies<>());
  bool hasRows = shape[2] == 1, isReal = isZero(z.imaginary);
  z = hasRows ? reshaped(z, {shape[0], n}) : z;
  auto times = [&](auto signal, auto roots) {
    return hasRows ? matmul(signal, roots) : matmul(roots, signal);
  };
  return reshaped(isReal ? eachPart(matrix, [&](Tensor part) { return times(z.real, part); })
                         : times(z, matrix),
                  shape);
}

/// Along the middle axis of three. Each level of the recursion takes the root of the length.
static Complex transform(Complex z) {
  Dim outer = z.real.dim(0), inner = z.real.dim(2);
  int64_t n = z.real.fixedDim(1);
  if (z.real.builder().failed())
    return z;
  auto first = static_cast<int64_t>(std::sqrt(n));
  while (n % first != 0)
    --first;
  if (first == 1 && n > kMaxPrimeLength)
    return transformByChirp(z);
  if (first == 1 || n <= kMaxDirectLength)
    return transformDirectly(z);

  // Cooley and Tukey's split: the axis is a matrix, whose columns and then rows are transformed.
  int64_t second = n / first;
  Shape split = {outer, first, second, inner};
  Complex twiddles = rootsOfUnity(z.real, first, second, n, std::multiplies<>());
  z = transform(reshaped(z, {outer, first, second * inner}));
  z = reshaped(z, split) * reshaped(twiddles, {first, second, 1});
  z = reshaped(transform(reshaped(z, {outer * first, second, inner})), split);
  return reshaped(eachPart(z, [](Tensor x) { return moveAxis(x, 1, 2); }), {outer, n, inner});
}

static Complex transformAxis(Complex z, int64_t axis, Complex (*function)(Complex)) {
  int64_t n = z.real.builder().fixed(z.real.dim(axis), "the length of its transform");
  if (n > kMaxFourierLength)
    z.real.builder().fail("cannot transform more than " + llvm::Twine(kMaxFourierLength) +
                          " elements");
  if (z.real.builder().failed() || z.real.size() == 0)
    return z;
  Shape shape(z.real.shape());
  axis = z.real.axis(axis);
  Shape around = {product(Dims(shape).take_front(axis)), n,
                  product(Dims(shape).drop_front(axis + 1))};
  return reshaped(function(reshaped(z, around)), shape);
}

/// Transforms `count` axes before the last `skipped` ones.
static Complex transformAxes(Complex z, int64_t count, int64_t skipped,
                             Complex (*function)(Complex)) {
  for (int64_t index : llvm::seq(count))
    z = transformAxis(z, -1 - skipped - index, function);
  return z;
}

Complex fft(Complex z, int64_t rank) { return transformAxes(z, rank, 0, transform); }
Complex inverseFft(Complex z, int64_t rank) { return transformAxes(z, rank, 0, invert); }

/// Crops the last axes to `lengths`, or pads them with zeros.
static Tensor fitted(Tensor x, Ints lengths) {
  for (int64_t axis : llvm::seq(-std::ssize(lengths), int64_t{0}))
    x = padAxis(x, 0, axis, 0, lengths.end()[axis] - x.dim(axis));
  return x;
}

Complex realFft(Tensor x, llvm::ArrayRef<int64_t> lengths) {
  x = fitted(x, lengths);
  Complex z = eachPart(transformAxis({x, x.filled(0)}, -1, transform),
                       [&](Tensor part) { return fitted(part, lengths.back() / 2 + 1); });
  return transformAxes(z, std::ssize(lengths) - 1, 1, transform);
}

Tensor inverseRealFft(Complex z, llvm::ArrayRef<int64_t> lengths) {
  int64_t n = lengths.back(), mirrored = (n - 1) / 2;
  z = eachPart(z,
               [&](Tensor x) { return fitted(x, joinedAxes({lengths.drop_back(), n / 2 + 1})); });
  z = transformAxes(z, std::ssize(lengths) - 1, 1, invert);
  Complex rest = eachPart(z, [&](Tensor x) { return sliceAxis(x, -1, mirrored, mirrored, -1); });
  z = {concat({z.real, rest.real}, -1), concat({z.imaginary, -rest.imaginary}, -1)};
  return transformAxis(z, -1, invert).real;
}

Tensor hannWindow(Tensor like, int64_t length) {
  return 0.5 - 0.5 * rootsOfUnity(like, 1, length, length, std::plus<>()).real;
}

} // namespace ingot
