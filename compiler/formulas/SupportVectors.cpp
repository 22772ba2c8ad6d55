#include "compiler/formulas/SupportVectors.h"

#include "compiler/formulas/Common.h"

namespace ingot {

// LIBSVM's constants. The iteration stops early, so its result depends on them.
constexpr double kLeastProbability = 1e-7, kCouplingTolerance = 0.005;
constexpr int64_t kMaxCouplingSweeps = 100;

Tensor kernelMatrix(Tensor x, Tensor vectors, const SvmKernel &kernel) {
  // Expanding the square into a product would cancel the digits of features far from zero.
  if (kernel.kind == SvmKernel::Kind::Rbf)
    return exp(-kernel.gamma *
               reduceAway(Binary::Add, square(expandDims(x, 2) - transposed(vectors)), {1}));
  Tensor products = matmul(x, transposed(vectors));
  if (kernel.kind == SvmKernel::Kind::Linear)
    return products;
  products = kernel.gamma * products + kernel.offset;
  return kernel.kind == SvmKernel::Kind::Sigmoid ? tanh(products) : pow(products, kernel.degree);
}

/// The places in a `[classes, classes - 1]` table, with a row for each class and its opponents in
/// order, of the first and of the second class of each pair.
static std::array<IntVector, 2> placesOfPairs(int64_t classes) {
  std::array<IntVector, 2> places;
  for (int64_t first : llvm::seq(classes)) {
    for (int64_t second : llvm::seq(first + 1, classes)) {
      places[0].push_back(first * (classes - 1) + second - 1);
      places[1].push_back(second * (classes - 1) + first);
    }
  }
  return places;
}

Tensor pairwiseDecisions(Tensor kernels, Tensor coefficients, Ints counts) {
  Tensors shares;
  Dim start = 0;
  for (int64_t count : counts) {
    shares.push_back(matmul(sliceAxis(kernels, 1, start, count),
                            transposed(sliceAxis(coefficients, 1, start, count))));
    start += count;
  }
  Tensor table = concat(shares, 1);
  auto [firsts, seconds] = placesOfPairs(std::ssize(counts));
  return take(table, firsts, 1) + take(table, seconds, 1);
}

/// A `[rows, classes, classes]` table with `upper` above its diagonal of zeros, and `lower` below.
static Tensor pairTable(Tensor upper, Tensor lower, int64_t classes) {
  Builder &builder = upper.builder();
  Tensor row = builder.iota(DType::I64, {classes, 1}, 0), column = transposed(row);
  Tensor first = minimum(row, column), second = maximum(row, column);
  Tensor pair = first * (2 * classes - 3 - first) / 2 + second - 1;
  return select(row < column, gather(upper, pair, 1),
                select(row > column, gather(lower, pair, 1), 0));
}

Tensor countWins(Tensor decisions, int64_t classes) {
  Tensor wins = cast(decisions > 0, DType::I32);
  return reduceAway(Binary::Add, pairTable(wins, 1 - wins, classes), {2});
}

Tensor coupleProbabilities(Tensor pairwise, int64_t classes) {
  Builder &builder = pairwise.builder();
  pairwise = clamp(pairwise, kLeastProbability, 1 - kLeastProbability);
  // It minimises `p' Q p` over the `p` that add up to one, a coordinate at a time.
  Tensor beats = pairTable(pairwise, 1 - pairwise, classes);
  Tensor diagonal = reduceAway(Binary::Add, square(beats), {1});
  Tensor q = select(equal(positionsAlong(beats, 1), positionsAlong(beats, 2)),
                    expandDims(diagonal, 1), -beats * transposed(beats));
  auto residualOf = [&](Tensor p) {
    Tensor slope = reduceAway(Binary::Add, q * expandDims(p, 1), {2});
    return sum(p * slope, {1}) - slope;
  };
  auto isUnsettled = [&](Tensor p) {
    return reduce(Binary::Max, abs(residualOf(p)), {1}) >=
           kCouplingTolerance / static_cast<double>(classes);
  };
  auto improve = [&](Tensor coordinate, llvm::ArrayRef<Tensor> now) {
    Tensor p = now[0];
    p = select(equal(positionsAlong(p, 1, DType::I32), coordinate), p + residualOf(p) / diagonal,
               p);
    return Tensors{p / sum(p, {1})};
  };
  auto goesOn = [&](llvm::ArrayRef<Tensor> now) {
    return isAnyUnsettled(isUnsettled(now[0])) & (now[1] < Dim(kMaxCouplingSweeps));
  };
  auto sweep = [&](llvm::ArrayRef<Tensor> now) {
    return Tensors{select(isUnsettled(now[0]), repeat(classes, {now[0]}, improve)[0], now[0]),
                   now[1] + 1};
  };
  Tensor uniform = diagonal.filled(1 / static_cast<double>(classes));
  return builder.loop({uniform, builder.integer(DType::I32, 0)}, goesOn, sweep)[0];
}

} // namespace ingot
