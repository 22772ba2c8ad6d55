// Resizing of `[batch, height, width, channels]`, one axis after the other. The sampling positions
// are worked out in float32, as TensorFlow does, because they are rounded to pixels.

#include "compiler/import/ops/Formulas.h"
#include "compiler/import/ops/Table.h"

#include <numbers>

namespace ingot {

namespace {
/// How the pixels along one axis of the result map to those of the input.
struct Mapping {
  Mapping(Node &node, Tensor x, int64_t axis, int64_t count)
      : x(x), axis(axis), size(x.dim(axis)), count(count),
        alignCorners(node.flag("align_corners") || node.flag("resize_align_corners")),
        halfPixels(node.flag("half_pixel_centers")) {
    int64_t ends = alignCorners && count > 1;
    scale = static_cast<float>(size - ends) / static_cast<float>(count - ends);
  }

  float position(int64_t pixel) const {
    float centre = halfPixels ? 0.5f : 0, scaled = (static_cast<float>(pixel) + centre) * scale;
    return scaled - centre;
  }

  /// For each pixel of the result, the input's pixel that `source` names, or the nearest one.
  Tensor pixels(llvm::function_ref<float(int64_t)> source) const {
    Shape indices;
    for (int64_t pixel : llvm::seq(count))
      indices.push_back(std::clamp<int64_t>(static_cast<int64_t>(source(pixel)), 0, size - 1));
    return take(x, indices, axis);
  }

  Tensor weights(llvm::function_ref<double(int64_t)> weight) const {
    Shape shape(x.rank() - axis, 1);
    shape.front() = count;
    return x.builder().constant(
        Array::fromDoubles(x.dtype(), shape, llvm::map_to_vector(llvm::seq(count), weight)));
  }

  Tensor x;
  int64_t axis, size, count;
  bool alignCorners, halfPixels;
  float scale;
};
} // namespace

static Tensor nearest(const Mapping &map) {
  return map.pixels([&](int64_t pixel) {
    float position = (static_cast<float>(pixel) + (map.halfPixels ? 0.5f : 0)) * map.scale;
    return map.alignCorners ? std::round(position) : std::floor(position);
  });
}

static Tensor linear(const Mapping &map) {
  Tensor before = map.pixels([&](int64_t i) { return std::floor(map.position(i)); });
  Tensor after = map.pixels([&](int64_t i) { return std::ceil(map.position(i)); });
  return before + (after - before) * map.weights([&](int64_t i) {
    return map.position(i) - std::floor(map.position(i));
  });
}

/// With half-pixel centres this is Keys's kernel, spread over the taps inside the image.
static Tensor cubic(const Mapping &map) {
  // TensorFlow looks its weights up in a table of this many steps.
  constexpr float kSteps = 1024;
  auto rawWeight = [&](int64_t pixel, int tap) {
    float position = map.position(pixel), base = std::floor(position);
    if (auto source = static_cast<int64_t>(base) + tap;
        map.halfPixels && (source < 0 || source >= map.size))
      return 0.0;
    double a = map.halfPixels ? -0.5 : -0.75;
    double d = std::abs(tap - static_cast<double>(std::rint((position - base) * kSteps)) / kSteps);
    return d <= 1 ? ((a + 2) * d - (a + 3)) * d * d + 1 : ((a * d - 5 * a) * d + 8 * a) * d - 4 * a;
  };
  auto term = [&](int tap) {
    auto weight = [&](int64_t i) {
      return rawWeight(i, tap) /
             (rawWeight(i, -1) + rawWeight(i, 0) + rawWeight(i, 1) + rawWeight(i, 2));
    };
    auto source = [&](int64_t i) { return std::floor(map.position(i)) + static_cast<float>(tap); };
    return map.pixels(source) * map.weights(weight);
  };
  return term(-1) + term(0) + term(1) + term(2);
}

/// Each pixel is the average over the stretch of the input that it covers.
static Tensor area(const Mapping &map) {
  Builder &builder = map.x.builder();
  auto taps = static_cast<int64_t>(std::ceil(map.scale)) + 1;
  Tensor pixel = builder.iota(DType::F32, {map.count, 1}, 0);
  Tensor from = pixel * map.scale, to = (pixel + 1) * map.scale;
  Tensor source = floor(from) + builder.iota(DType::F32, taps, 0);
  Tensor weights = maximum(minimum(source + 1, to) - maximum(source, from), 0) / map.scale;
  weights = reshape(weights, joined({map.count, taps, Shape(map.x.rank() - map.axis - 1, 1)}));
  return reduceAway(Binary::Add, gather(map.x, cast(source, DType::I32), map.axis) * weights,
                    map.axis + 1);
}

using Method = Tensor (*)(const Mapping &);

static Tensor resize(Node &node, Method method, Tensor x, Ints size) {
  auto isValid = [](int64_t n) { return n > 0 && n <= kMaxTableSize; };
  if (!node.require(x.rank() == 4 && llvm::all_of(joined({x.dim(1), x.dim(2), size}), isValid),
                    "cannot resize " + toString(x.shape()) + " to " + toString(size)))
    return x;
  node.require(!node.flag("align_corners") || !node.flag("half_pixel_centers"),
               "cannot have both align_corners and half_pixel_centers");
  for (int64_t axis : {2, 1})
    if (x.dim(axis) != size[axis - 1] && !node.failed())
      x = method(Mapping(node, x, axis, size[axis - 1]));
  return x;
}

template <Method Interpolate>
static Tensor resizeEntry(Node &node) {
  Tensor x = node.input(0);
  return resize(node, Interpolate, Interpolate == nearest ? x : cast(x, DType::F32),
                node.integers(1, 2, "size"));
}

Tensor resizeBilinear(Node &node, Tensor x) {
  return resize(node, linear, x, node.integers(1, 2, "size"));
}

static Tensor resizeGradient(Node &node, Method method, Ints shape) {
  Tensor seed = node.input(0, 4, "gradient");
  return backpropagate(seed, node.builder.full(seed.dtype(), shape, 0), [&](Tensor x) {
    return resize(node, method, x, {seed.dim(1), seed.dim(2)});
  });
}

template <Method Interpolate>
static Tensor gradientByImage(Node &node) {
  return cast(resizeGradient(node, Interpolate, node.input(1).shape()), node.input(1).dtype());
}

/// The weight of a pixel at distance `d` from a sample, by the node's `kernel_type`.
static Tensor kernelWeight(Node &node, Tensor d) {
  llvm::StringRef name =
      node.choice("kernel_type", {"lanczos3", "lanczos1", "lanczos5", "gaussian", "box", "triangle",
                                  "keyscubic", "mitchellcubic"});
  auto piecewise = [&](Tensor near, Tensor far) {
    return select(d < 1, near, select(d < 2, far, 0));
  };
  if (name == "gaussian")
    return select(d < 1.5, exp(-2 * square(d)), 0);
  if (name == "box")
    return 0.5 + 0.5 * sign(0.5 - d);
  if (name == "triangle")
    return maximum(1 - d, 0);
  if (name == "keyscubic")
    return piecewise((1.5 * d - 2.5) * d * d + 1, ((2.5 - 0.5 * d) * d - 4) * d + 2);
  if (name == "mitchellcubic")
    return piecewise(((21 * d - 36) * d * d + 16) / 18, (((36 - 7 * d) * d - 60) * d + 32) / 18);
  double radius = name.back() - '0';
  Tensor angle = std::numbers::pi * d;
  return select(d > radius, 0,
                select(d <= 1e-3, 1, radius * sin(angle) * sin(angle / radius) / square(angle)));
}

/// Each axis is multiplied by a matrix of weights, since scale and translation may be feeds.
static Tensor scaleAndTranslate(Node &node) {
  Tensor x = cast(node.input(0, 4, "images"), DType::F32);
  Shape size = node.integers(1, 2, "size");
  for (int64_t axis : {1, 2}) {
    auto along = [&](int64_t index, llvm::StringRef what) {
      return stopGradient(sliceAt(node.shaped(index, 2, what), 0, axis - 1));
    };
    Tensor step = 1 / along(2, "scale");
    Tensor sample = (node.builder.iota(DType::F32, size[axis - 1], 0) + 0.5) * step -
                    step * along(3, "translation");
    Tensor distance = abs(node.builder.iota(DType::F32, {x.dim(axis), 1}, 0) + 0.5 - sample);
    Tensor weights =
        kernelWeight(node, node.flag("antialias", true) ? distance / maximum(step, 1) : distance);
    Tensor total = sum(weights, 0);
    Tensor isInside =
        (sample >= 0) & (sample <= static_cast<double>(x.dim(axis))) & notEqual(total, 0);
    x = moveAxis(matmul(moveAxis(x, axis, -1), select(isInside, weights / total, 0)), -1, axis);
  }
  return x;
}

void addResizing(Table &table) {
  table.add("ScaleAndTranslate", scaleAndTranslate);
  table.add("ResizeNearestNeighbor", resizeEntry<nearest>);
  table.add("ResizeBilinear", resizeEntry<linear>);
  table.add("ResizeBicubic", resizeEntry<cubic>);
  table.add("ResizeArea", resizeEntry<area>);
  table.add("ResizeBilinearGrad", gradientByImage<linear>);
  table.add("ResizeBicubicGrad", gradientByImage<cubic>);
  table.add("ResizeNearestNeighborGrad", [](Node &node) {
    Tensor seed = node.input(0);
    return resizeGradient(node, nearest,
                          joined({seed.dim(0), node.integers(1, 2, "size"), seed.dim(3)}));
  });
}

} // namespace ingot
