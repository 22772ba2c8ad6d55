#include "passes/quantize/Histogram.h"

#include <cmath>

namespace ingot {

/// With four digits, the end of a bin is at most 6% beyond its values.
constexpr int kDroppedBits = 19;
constexpr int64_t kBins = int64_t{1} << (32 - kDroppedBits), kBinsOfOneSign = kBins / 2;
constexpr double kSteps = 255;
/// This share of the values that are not zero count as the usual ones. They must span so many
/// steps.
constexpr double kUsualShare = 0.9, kMinUsualSteps = 12;
/// The ends that are tried go down to a sixteenth of the greatest magnitude.
constexpr int64_t kTrials = 64;

Tensor Histogram::count(Tensor x) {
  Tensor bits = bitcast(cast(reshape(x, {x.size()}), DType::F32), DType::U32);
  Tensor bins = cast((bits + (1 << kDroppedBits) - 1) >> kDroppedBits, DType::I32);
  Tensor none = x.builder().full(DType::I32, {kBins}, 0);
  return scatter(none, bins, bins.filled(1), 0, Binary::Add);
}

void Histogram::add(const Array &more) {
  counts.resize(kBins);
  for (auto [count, own] : llvm::zip_equal(counts, more.elements<uint32_t>()))
    count += own;
}

static double endOf(int64_t bin) {
  return std::bit_cast<float>(static_cast<uint32_t>(bin) << kDroppedBits);
}

namespace {
/// The values of one sign.
struct Side {
  explicit Side(llvm::ArrayRef<double> counts) : counts(counts) {
    while (last > 0 && counts[last] == 0)
      --last;
  }

  /// Some ends, each with the squared error of clipping there.
  llvm::SmallVector<std::pair<double, double>> listEnds() const {
    llvm::SmallVector<std::pair<double, double>> ends;
    for (int64_t end : llvm::seq_inclusive(std::max<int64_t>(last - kTrials, 0), last)) {
      double error = 0;
      for (int64_t bin : llvm::seq_inclusive(end, last))
        error += counts[bin] * std::pow(endOf(bin) - endOf(end), 2);
      ends.emplace_back(endOf(end), error);
    }
    return ends;
  }

  llvm::ArrayRef<double> counts;
  int64_t last = kBinsOfOneSign - 1;
};
} // namespace

std::optional<ActivationRange> Histogram::chooseRange() const {
  if (counts.empty())
    return std::nullopt;
  Side above(llvm::ArrayRef(counts).take_front(kBinsOfOneSign));
  Side below(llvm::ArrayRef(counts).drop_front(kBinsOfOneSign));
  // Zero is a level, so only the other values are rounded.
  double total = llvm::sum_of(above.counts.drop_front()) + llvm::sum_of(below.counts.drop_front());
  if (total == 0 || !std::isfinite(endOf(std::max(above.last, below.last))))
    return std::nullopt;

  ActivationRange best;
  double least = INFINITY;
  auto highs = above.listEnds();
  for (auto [low, lowError] : below.listEnds()) {
    for (auto [high, highError] : highs) {
      // An error that is uniform over a step has a variance of a twelfth of its square.
      double error = lowError + highError + (total * std::pow((low + high) / kSteps, 2) / 12);
      if (error < least)
        std::tie(best, least) = std::pair(ActivationRange{-low, high}, error);
    }
  }

  int64_t usual = 0;
  for (double seen = 0; seen < kUsualShare * total;
       seen += above.counts[usual] + below.counts[usual])
    ++usual;
  double step = best.width() / kSteps;
  if (step < std::numeric_limits<float>::min() || endOf(usual) < kMinUsualSteps * step)
    return std::nullopt;
  return best;
}

} // namespace ingot
