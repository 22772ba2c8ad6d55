#include "compiler/formulas/GridSampling.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/DataSizes.h"
#include "compiler/formulas/Interpolation.h"

using llvm::ArrayRef;

namespace ingot {

/// Each pixel of a sample is a gather of its own. This many allow a cubic filter in three axes.
constexpr double kMaxTaps = 64;

namespace {
/// One of the pixels that a sample reads along an axis.
struct GridTap {
  Tensor index, weight;
  /// No tensor if every index counts.
  Tensor isInside;
};
using GridTaps = llvm::SmallVector<GridTap, 4>;
} // namespace

static GridTap tapAt(Tensor pixel, Tensor weight, const Dim &size, GridEdge edge) {
  Tensor isInside = edge == GridEdge::Zeros ? (pixel >= 0) & (pixel < size) : Tensor();
  if (edge == GridEdge::Reflect || edge == GridEdge::Symmetric) {
    bool repeatsEnds = edge == GridEdge::Symmetric;
    Dim period = repeatsEnds ? 2 * size : maximum(2 * size - 2, 1);
    Tensor phase = abs(repeatsEnds ? select(pixel < 0, pixel + 1, pixel) : pixel) % period;
    pixel = select(phase < size, phase, (repeatsEnds ? period - 1 : period) - phase);
  }
  return {clamp(cast(pixel, DType::I64), 0, size - 1), weight, isInside};
}

static GridTaps tapsAround(Tensor position, const Dim &size, const GridOptions &options) {
  if (options.filter == GridFilter::Nearest)
    return {tapAt(unary(Unary::Round, position), position.scalar(1), size, options.edge)};
  Tensor below = floor(position), fraction = position - below;
  GridTaps taps;
  auto add = [&](double step, Tensor weight) {
    taps.push_back(tapAt(below + step, weight, size, options.edge));
  };
  if (options.filter == GridFilter::Linear) {
    add(0, 1 - fraction);
    add(1, fraction);
    return taps;
  }
  constexpr double kCubic = -0.75;
  for (double step : {-1, 0, 1, 2})
    add(step, keysWeight(step > 0 ? step - fraction : fraction - step, kCubic));
  return taps;
}

Tensor sampleImages(Tensor images, ArrayRef<Tensor> positions, const GridOptions &options) {
  Builder &builder = images.builder();
  Dims space = images.shape().drop_front().drop_back();
  if (!require(builder, product(space) > 0, "needs images that are not empty"))
    return images;
  Tensor pixels = reshape(images, {images.dim(0) * product(space), images.dim(-1)});
  DType dtype = isFloat(images.dtype()) ? widened(images).dtype() : DType::F64;
  llvm::SmallVector<GridTaps, 3> taps;
  for (auto [position, size] : llvm::zip_equal(positions, space))
    taps.push_back(tapsAround(widened(position), size, options));
  if (!require(builder, std::pow(taps.front().size(), taps.size()) <= kMaxTaps,
               "cannot interpolate along so many axes"))
    return images;

  // Blends along the axes from `axis` on, within the slice at `index` of those before.
  auto blend = [&](auto &self, size_t axis, Tensor index) -> Tensor {
    if (axis == space.size())
      return cast(options.owners
                      ? gather(pixels, options.owners * product(space) + index, 0)
                      : gatherByRow(pixels, product(space),
                                    joined({images.dim(0), Shape(index.rank() - 1, 1)}), index),
                  dtype);
    Tensor total;
    for (const GridTap &tap : taps[axis]) {
      Tensor term = self(self, axis + 1, index * space[axis] + tap.index);
      if (tap.isInside)
        term = select(expandDims(tap.isInside, -1), term, 0);
      term = term * expandDims(cast(tap.weight, dtype), -1);
      total = total ? binary(options.combiner, total, term) : term;
    }
    return total;
  };
  return blend(blend, 0, builder.full(DType::I64, {1}, 0));
}

Tensor deformableConv(Tensor x, Tensor filter, const Window &window, Tensor offsets, Tensor mask) {
  Builder &builder = x.builder();
  int64_t rank = window.rank();
  Dim batch = x.dim(0), groups = offsets.dim(1), channels = x.dim(-1), taps = offsets.dim(-2);
  Dims space = x.shape().slice(1, rank), places = offsets.shape().slice(2, rank);
  // Each group of channels counts as an image.
  auto byGroup = [&](Tensor y) {
    return reshape(y, joined({batch * groups, y.shape().drop_front(2)}));
  };
  Tensor images =
      byGroup(moveAxis(reshape(x, joined({batch, space, groups, channels / groups})), -2, 1));
  Tensors positions;
  for (int64_t axis : llvm::seq(rank)) {
    Tensor moves = widened(byGroup(sliceAt(offsets, -1, axis)));
    Tensor tap = flattened(builder.iota(moves.dtype(), toShape(window.sizes), axis));
    positions.push_back(positionsAlong(moves, axis + 1, moves.dtype()) * Dim(window.strides[axis]) -
                        window.low[axis] + tap * Dim(window.dilations[axis]) + moves);
  }
  Tensor samples = sampleImages(images, positions, {});
  if (mask)
    samples = samples * expandDims(widened(byGroup(mask)), -1);

  // With the samples in a row, what is left is a convolution whose windows lie side by side.
  samples = reshape(samples, {batch, groups, product(places) * taps, channels / groups});
  samples = reshape(moveAxis(samples, 1, 2), {batch, product(places) * taps, channels});
  int64_t count = product(window.sizes);
  Tensor y = conv(samples, reshape(widened(filter), {taps, filter.dim(-2), filter.dim(-1)}),
                  {{count}, {count}, {1}, {0}, {0}});
  return reshape(y, joined({batch, places, filter.dim(-1)}));
}

//===------------------------------------------------------------------------------------------===//
// Regions of interest. A pair has a tensor for y and one for x, which broadcast to `[regions,
// bins...]`.
//===------------------------------------------------------------------------------------------===//

using TensorPair = std::array<Tensor, 2>;

static Tensor coordinate(Tensor pairs, int64_t axis) {
  return reshape(sliceAt(stopGradient(widened(pairs)), 1, axis), {pairs.dim(0), 1, 1});
}

static Tensor binIndices(Tensor like, Dims bins, int64_t axis) {
  return like.builder().iota(like.dtype(), axis == 0 ? Shape{bins[0], 1} : Shape{bins[1]}, 0);
}

static Tensor ownersOf(Tensor images, const ImageRegions &regions) {
  Tensor owners = checkedIndices(regions.owners, images.dim(0), "a batch index");
  return reshape(owners, {owners.size(), 1, 1});
}

/// Combines the samples on a grid of `counts` in each bin, and gives zero for a bin that has none.
/// Bins differ in that, so it is a loop with one sample of every bin in each round.
static Tensor combineGrids(Tensor images, Dims shape, TensorPair counts, Binary combiner,
                           llvm::function_ref<Tensor(TensorPair)> sampleAt) {
  Tensor total = counts[0] * counts[1];
  Dim rounds = unlimitedSize(cast(maximum(reduceAll(Binary::Max, total), 0), DType::I64),
                             images.dim(1) * images.dim(2));
  Tensor zeros = images.builder().full(widened(images).dtype(), joined({shape, images.dim(3)}), 0);
  return repeat(rounds, {zeros}, [&](Tensor round, ArrayRef<Tensor> state) {
    Tensor step = cast(round, total.dtype()), column = step % maximum(counts[1], 1);
    Tensor sample = sampleAt({(step - column) / maximum(counts[1], 1), column});
    Tensor next = binary(combiner, state[0], sample);
    return Tensors{
        select(expandDims(step < total, -1), select(equal(round, 0), sample, next), state[0])};
  })[0];
}

Tensor roiAlign(Tensor images, const ImageRegions &regions, Dims bins, int64_t samples,
                Binary combiner) {
  TensorPair sizes, starts, counts;
  for (int64_t axis : {0, 1}) {
    Tensor size = sizes[axis] = coordinate(regions.sizes, axis) / bins[axis];
    starts[axis] = coordinate(regions.corners, axis) + binIndices(size, bins, axis) * size;
    counts[axis] = samples > 0 ? size.scalar(Dim(samples)) : maximum(unary(Unary::Ceil, size), 0);
  }
  GridOptions options = {
      .edge = GridEdge::Repeat, .combiner = combiner, .owners = ownersOf(images, regions)};
  auto sampleAt = [&](TensorPair step) {
    TensorPair positions, isNear;
    for (int64_t axis : {0, 1}) {
      Dim size = images.dim(axis + 1);
      Tensor position = starts[axis] + (step[axis] + 0.5) * sizes[axis] / maximum(counts[axis], 1);
      isNear[axis] = (position >= -1) & (position <= size);
      positions[axis] = clamp(position, 0, size - 1);
    }
    return select(expandDims(isNear[0] & isNear[1], -1), sampleImages(images, positions, options),
                  0);
  };
  Tensor y =
      combineGrids(images, joined({regions.owners.size(), bins}), counts, combiner, sampleAt);
  if (combiner == Binary::Max)
    return y;
  return y / expandDims(cast(maximum(counts[0] * counts[1], 1), y.dtype()), -1);
}

Tensor roiMaxPool(Tensor images, const ImageRegions &regions, Dims bins) {
  TensorPair starts, counts;
  for (int64_t axis : {0, 1}) {
    Tensor size = coordinate(regions.sizes, axis) / bins[axis], bin = binIndices(size, bins, axis);
    auto inside = [&](Tensor offset) {
      return clamp(coordinate(regions.corners, axis) + offset, 0, images.dim(axis + 1));
    };
    starts[axis] = inside(floor(bin * size));
    counts[axis] = inside(unary(Unary::Ceil, (bin + 1) * size)) - starts[axis];
  }
  GridOptions options = {
      .filter = GridFilter::Nearest, .edge = GridEdge::Repeat, .owners = ownersOf(images, regions)};
  return combineGrids(
      images, joined({regions.owners.size(), bins}), counts, Binary::Max, [&](TensorPair step) {
        return sampleImages(images, {starts[0] + step[0], starts[1] + step[1]}, options);
      });
}

} // namespace ingot
