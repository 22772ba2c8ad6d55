#include "compiler/formulas/Resizing.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/Conditions.h"
#include "compiler/formulas/Interpolation.h"
#include "compiler/formulas/Limits.h"
#include "compiler/formulas/Precision.h"
#include "compiler/formulas/Slicing.h"
#include "compiler/formulas/Spans.h"
#include "dialect/Evaluator.h"

namespace ingot {

namespace {
/// How the pixels along one axis of the result map to those of the input. The tables for that are
/// arithmetic on `pixel`, and become constants where they are known.
class Mapping {
public:
  Mapping(Tensor x, int64_t axis, Dim count, ResizeCoordinates coordinates);

  /// The position of each pixel, where the input's pixel `i` covers `[i, i + 1)` with half-pixel
  /// coordinates, and is at `i` with the others.
  Tensor scaled() const { return (pixel + centre()) * scale; }
  /// The same, where the input's pixel `i` is always at `i`.
  Tensor position() const { return scaled() - centre(); }

  /// For each pixel of the result, the input's pixel that `sources` names, or the nearest one.
  Tensor indices(Tensor sources) const {
    return clamp(cast(flattened(sources), DType::I64), 0, size - 1);
  }
  Tensor pixels(Tensor sources);
  /// Such indices, in a type that a gather need clamp on one side only.
  Tensor offsets(Tensor sources) { return folded(cast(indices(sources), DType::U64)); }
  /// A number for each pixel of the result, in the input's type.
  Tensor weights(Tensor table) { return folded(cast(table, x.dtype())); }

  Tensor x;
  int64_t axis;
  Dim size, count;
  ResizeCoordinates coordinates;
  /// The input's pixels for each of the result's, and that rounded up.
  Tensor scale;
  Dim wholeScale;

private:
  double centre() const { return coordinates == ResizeCoordinates::HalfPixel ? 0.5 : 0; }
  std::optional<Array> find(Tensor table) {
    return table ? constants.find(table.value()) : std::nullopt;
  }
  Tensor folded(Tensor table);

  /// The index of each pixel of the result, in a shape that broadcasts along the axis.
  Tensor pixel;
  ConstantFinder constants;
};
} // namespace

Mapping::Mapping(Tensor x, int64_t axis, Dim count, ResizeCoordinates coordinates)
    : x(x), axis(axis), size(x.dim(axis)), count(count), coordinates(coordinates) {
  pixel = x.builder().iota(DType::F32, joined({count, Shape(x.rank() - axis - 1, 1)}), 0);
  // A single pixel has no two corners to align.
  bool aligns = coordinates == ResizeCoordinates::AlignCorners;
  Dim ends = aligns ? (minimum(size, count) > 1).indicator() : 0;
  scale = folded(pixel.scalar(size - ends) / (count - ends));
  wholeScale = ceilDiv(size - ends, count - ends);
}

Tensor Mapping::folded(Tensor table) {
  std::optional<Array> known = find(table);
  return known ? x.builder().constant(*known) : table;
}

Tensor Mapping::pixels(Tensor sources) {
  Tensor places = indices(sources);
  // Known indices may make a view, as they do when each pixel is doubled.
  std::optional<Array> known = find(places);
  return known ? take(x, known->toInts(), axis) : gather(x, places, axis);
}

static Tensor nearest(Mapping &map) {
  // Dividing by a power of two is exact in floats too, so each pixel just repeats.
  if (Dim factor = map.count / map.size; map.coordinates != ResizeCoordinates::AlignCorners &&
                                         factor.isFixed() && llvm::isPowerOf2_64(factor.value()) &&
                                         factor * map.size == map.count)
    return repeatEach(map.x, map.axis, factor);
  Tensor position = map.scaled(), below = floor(position);
  if (map.coordinates != ResizeCoordinates::AlignCorners)
    return map.pixels(below);
  // Adding a half first would round up the float just below 0.5.
  return map.pixels(select(position - below < 0.5, below, below + 1));
}

/// In a call where `copies` holds, the weights are zero, and must not make a NaN of an infinity.
static Tensor linear(Mapping &map, const Condition &copies,
                     llvm::function_ref<Tensor(Tensor)> pixels) {
  Tensor position = map.position(), below = floor(position), fraction = position - below;
  Tensor before = pixels(below), after = pixels(unary(Unary::Ceil, position));
  Tensor share = map.weights(fraction), rest = map.weights(1 - fraction);
  // The first form keeps a constant image exact. The second keeps an infinite gradient infinite.
  Tensor value = selectBySize(
      copies, [&] { return before; }, [&] { return before + (after - before) * share; });
  return surrogate(value, before * rest + after * share);
}

/// Those of the four pixels around each position, computed in `precision`.
static Tensors cubicWeights(Mapping &map, DType precision) {
  // The weights are those of a table with this many steps between two pixels, like TensorFlow's.
  constexpr double kSteps = 1024;
  bool isHalfPixel = map.coordinates == ResizeCoordinates::HalfPixel;
  Tensor position = map.position(), base = floor(position);
  Tensor fraction = cast(unary(Unary::Round, (position - base) * kSteps), precision) / kSteps;
  auto rawWeight = [&](double tap) {
    Tensor weight = keysWeight(abs(tap - fraction), isHalfPixel ? -0.5 : -0.75);
    Tensor source = base + tap;
    return isHalfPixel ? select((source >= 0) & (source < map.size), weight, 0) : weight;
  };
  Tensors raw = {rawWeight(-1), rawWeight(0), rawWeight(1), rawWeight(2)};
  Tensor total = raw[0] + raw[1] + raw[2] + raw[3];
  return llvm::map_to_vector<4>(raw, [&](Tensor weight) { return map.weights(weight / total); });
}

static Tensor cubic(Mapping &map) {
  Tensors weights = cubicWeights(map, DType::F64);
  if (map.x.dtype() != DType::F64 && !areFixed({map.size, map.count}))
    for (auto [weight, without] : llvm::zip_equal(weights, cubicWeights(map, DType::F32)))
      weight = preferDoubles(weight, without);
  Tensor base = floor(map.position());
  auto term = [&](int tap) { return map.pixels(base + tap) * weights[tap + 1]; };
  return term(-1) + term(0) + term(1) + term(2);
}

static Tensor area(Mapping &map) {
  Builder &builder = map.x.builder();
  Tensor pixel = builder.iota(DType::F32, {map.count, 1}, 0);
  Tensor from = pixel * map.scale, to = (pixel + 1) * map.scale;
  Tensor source = floor(from) + builder.iota(DType::F32, map.wholeScale + 1, 0);
  Tensor weights = maximum(minimum(source + 1, to) - maximum(source, from), 0) / map.scale;
  return applyAsGather({cast(source, DType::I32), weights, source < to}, map.x, map.axis);
}

static Tensor resizeAxis(Tensor x, int64_t axis, Dim count, const ResizeOptions &options,
                         const Condition &keepsBoth) {
  if (x.builder().failed())
    return x;
  // Interpolating along an axis that keeps its size still makes a NaN of an infinity.
  bool interpolates =
      options.method == ResizeMethod::Linear || options.method == ResizeMethod::Cubic;
  if (!interpolates && x.dim(axis) == count)
    return x;
  Mapping map(x, axis, count, options.coordinates);
  switch (options.method) {
  case ResizeMethod::Nearest:
    return nearest(map);
  case ResizeMethod::Linear:
    return linear(map, keepsBoth, [&](Tensor sources) { return map.pixels(sources); });
  case ResizeMethod::Cubic:
    return cubic(map);
  case ResizeMethod::Area:
    return area(map);
  }
  llvm_unreachable("unknown method");
}

/// Both axes at once, from the four pixels around each position, which skips the rows between them.
static Tensor shrinkLinearly(Tensor x, Dims size, ResizeCoordinates coordinates) {
  Mapping rows(x, 1, size[0], coordinates), columns(x, 2, size[1], coordinates);
  Tensor pixels = reshape(x, {x.dim(0), rows.size * columns.size, x.dim(3)});
  return linear(rows, false, [&](Tensor row) {
    Tensor starts = expandDims(rows.offsets(row), 1) * columns.size;
    return linear(columns, false, [&](Tensor column) {
      return gather(pixels, starts + columns.offsets(column), 1);
    });
  });
}

bool canResize(Tensor x, Dims size) {
  Condition isValid = x.rank() == 4;
  if (x.rank() == 4)
    for (const Dim &n : joined({x.dim(1), x.dim(2), size}))
      isValid = isValid & (n > 0) & (n <= kMaxTableSize);
  return require(x.builder(), isValid,
                 "cannot resize " + toString(x.shape()) + " to " + toString(size));
}

Tensor resize(Tensor x, Dims size, const ResizeOptions &options) {
  if (!canResize(x, size))
    return x;
  if (options.method == ResizeMethod::Linear && always(2 * size[0] < x.dim(1)))
    return shrinkLinearly(x, size, options.coordinates);
  // If both axes keep their size, TensorFlow's bilinear kernel copies, though not its gradient.
  Condition keepsBoth = haveSameSizes({x.dim(1), x.dim(2)}, size);
  return resizeAxis(resizeAxis(x, 2, size[1], options, keepsBoth), 1, size[0], options, keepsBoth);
}

} // namespace ingot
