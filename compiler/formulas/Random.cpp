#include "compiler/formulas/Random.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/Precision.h"
#include "compiler/formulas/Searches.h"

#include <numbers>

namespace ingot {

Tensor PhiloxStream::words(Tensor position) const {
  Tensor block = low + (position >> 2);
  return philox(key, block, high + cast(block < low, DType::U64), position & 3);
}

static Tensor joinWords(Tensor low, Tensor high) {
  return cast(low, DType::U64) | (cast(high, DType::U64) << 32);
}

PhiloxStream scrambledStream(Tensor seeds) {
  constexpr int64_t kScramblingKey = 0x02461e293ec8f720;
  Builder &builder = seeds.builder();
  Tensor mixed = philox(builder.integer(DType::U64, kScramblingKey), sliceAt(seeds, 0, 0),
                        sliceAt(seeds, 0, 1), builder.iota(DType::U64, {kWordsPerBlock}, 0));
  auto half = [&](int64_t first) {
    return joinWords(sliceAt(mixed, 0, first), sliceAt(mixed, 0, first + 1));
  };
  return {half(0), builder.integer(DType::U64, 0), half(2)};
}

/// Random bits become the fraction of a number from one up to two.
Tensor uniform(const PhiloxStream &stream, Tensor index, DType dtype) {
  Builder &builder = index.builder();
  Tensor bits = dtype == DType::F64
                    ? joinWords(stream.words(2 * index + 1), stream.words(2 * index))
                    : cast(stream.words(index), isNarrowFloat(dtype) ? DType::U16 : DType::U32);
  unsigned fractionBits =
      llvm::APFloat::semanticsPrecision(semanticsOf(builder.getContext(), dtype)) - 1;
  Tensor mask = builder.integer(bits.dtype(), (int64_t{1} << fractionBits) - 1);
  return bitcast((bits & mask) | bitcast(builder.scalar(dtype, 1), bits.dtype()), dtype) - 1;
}

Tensor uniformBits(const PhiloxStream &stream, Tensor index, DType dtype) {
  if (bytesOf(dtype) == 8)
    return joinWords(stream.words(2 * index), stream.words(2 * index + 1));
  return stream.words(index);
}

/// Box and Muller's transform makes two samples from two uniform numbers.
Tensor normal(const PhiloxStream &stream, Tensor index, DType dtype) {
  constexpr double kLeastUniform = 1e-7;
  DType precision = dtype == DType::F64 ? dtype : DType::F32;
  Tensor second = index & 1, first = index - second;
  Tensor radius = sqrt(-2 * log(maximum(uniform(stream, first, precision), kLeastUniform)));
  Tensor angle = 2 * std::numbers::pi * uniform(stream, first + 1, precision);
  return radius * select(equal(second, 0), sin(angle), cos(angle));
}

/// Each group of samples takes the first normal numbers of its own stretch of the stream that lie
/// within two standard deviations.
Tensor truncatedNormal(const PhiloxStream &stream, Dim count, DType dtype) {
  // Fewer than four of this many are kept in less than one group in 10^14.
  constexpr int64_t kCandidates = 16;
  Builder &builder = stream.key.builder();
  int64_t wordsEach = dtype == DType::F64 ? 2 : 1, groupSize = kWordsPerBlock / wordsEach;
  Dim groups = ceilDiv(count, groupSize);
  auto stretch =
      static_cast<double>(groupSize * kBlocksPerElement) / static_cast<double>(wordsEach);
  Tensor index = builder.iota(DType::U64, {groups, 1, 1}, 0) * stretch +
                 builder.iota(DType::U64, {kCandidates}, 0);
  Tensor candidates = normal(stream, index, dtype), isKept = abs(candidates) < 2;
  Tensor place = scan(Binary::Add, cast(isKept, DType::I32), 2);
  Tensor isPicked = isKept & equal(place, builder.iota(DType::I32, {groupSize, 1}, 0) + 1);
  return sliceAxis(flattened(sum(select(isPicked, candidates, 0), 2)), 0, 0, count);
}

Tensor uniformIntegers(const PhiloxStream &stream, Tensor index, Tensor low, Tensor high) {
  Tensor bits = uniformBits(stream, index, low.dtype());
  return low + bitcast(bits % bitcast(high - low, bits.dtype()), low.dtype());
}

/// A sample is the number of classes whose cumulative weight its target passes. `scale` gives the
/// targets from the total weight.
static Tensor countPassed(Tensor weights, llvm::function_ref<Tensor(Tensor)> scale, DType dtype) {
  Tensor cumulative = scan(Binary::Add, weights, 1);
  Tensor target = scale(sliceAxis(cumulative, 1, weights.dim(1) - 1, 1));
  return cast(searchSorted(cumulative, Comparison::Le, target), dtype);
}

Tensor categorical(llvm::function_ref<PhiloxStream()> openStream, Tensor logits, Dim samples,
                   DType dtype) {
  Builder &builder = logits.builder();
  Tensor index = builder.iota(DType::U64, {logits.dim(0), samples}, 0) * samples +
                 builder.iota(DType::U64, samples, 0);
  if (builder.failed())
    return index;
  PhiloxStream stream = openStream();
  auto weightsIn = [&](DType precision) {
    Tensor largest = reduce(Binary::Max, select(isFinite(logits), logits, -INFINITY), 1);
    Tensor x = cast(logits, precision);
    return select(isFinite(x), exp(x - cast(largest, precision)), 0);
  };
  Tensor inDoubles = countPassed(
      weightsIn(DType::F64),
      [&](Tensor total) { return uniform(stream, index, DType::F64) * total; }, dtype);
  if (logits.dtype() == DType::F64)
    return inDoubles;

  // Sums of float32 would lose the rare classes, so these are in fixed point, with 32 bits of
  // fraction. Of the 52 bits of the same uniform number, the second word has the lower 32.
  constexpr double kOne = 0x1p32, kFraction = kOne - 1;
  Tensor share =
      (joinWords(stream.words(2 * index + 1), stream.words(2 * index)) >> 20) & kFraction;
  auto scale = [&](Tensor total) {
    return (total >> 32) * share + (((total & kFraction) * share) >> 32);
  };
  return preferDoubles(inDoubles,
                       countPassed(cast(weightsIn(DType::F32) * kOne, DType::U64), scale, dtype));
}

} // namespace ingot
