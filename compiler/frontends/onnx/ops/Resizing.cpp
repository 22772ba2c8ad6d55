// Resize, and Upsample, which it replaced. Each axis is resized by itself.
//
// Sizes and positions are worked out in float32, as in ONNX Runtime, because they are rounded.

#include "compiler/formulas/Common.h"
#include "compiler/formulas/Conditions.h"
#include "compiler/formulas/DataSizes.h"
#include "compiler/formulas/Interpolation.h"
#include "compiler/formulas/Limits.h"
#include "compiler/formulas/Slicing.h"
#include "compiler/frontends/onnx/ops/Table.h"
#include "compiler/frontends/onnx/ops/Windows.h"

#include "llvm/ADT/StringSwitch.h"

using llvm::StringRef;

namespace ingot::onnx {

namespace {
/// What happens to one axis.
struct Stretch {
  int64_t axis;
  Dim size, count;
  /// Float32 scalars: the result's pixels for each of the input's, and the ends of a crop.
  Tensor scale, from = {}, to = {};
  std::optional<double> knownScale = std::nullopt;
};
using Stretches = llvm::SmallVector<Stretch, 4>;

struct Method {
  StringRef mode, coordinates;
  /// Without it, as before opset 11, positions round down where an axis grows, and else up.
  std::optional<Rounding> rounding;
  InterpolationOptions interpolation;
  bool antialias;
  double outside;

  bool crops() const { return coordinates == "tf_crop_and_resize"; }
};
} // namespace

static Method methodOf(Node &node) {
  Method method = {.mode = node.choice("mode", {"nearest", "linear", "bilinear", "cubic"}),
                   .coordinates = "asymmetric",
                   .rounding = std::nullopt,
                   .interpolation = {.cubic = node.floatAttr("cubic_coeff_a", -0.75f),
                                     .excludesOutside = node.flag("exclude_outside")},
                   .antialias = node.flag("antialias"),
                   .outside = node.floatAttr("extrapolation_value", 0)};
  if (method.mode != "cubic")
    method.interpolation.cubic.reset();
  if (node.opset() < 11 || node.op() == "Upsample")
    return method;
  method.coordinates =
      node.choice("coordinate_transformation_mode",
                  {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners",
                   "asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize"});
  method.rounding =
      llvm::StringSwitch<Rounding>(
          node.choice("nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"}))
          .Case("floor", Rounding::Down)
          .Case("ceil", Rounding::Up)
          .Case("round_prefer_ceil", Rounding::HalfUp)
          .Default(Rounding::HalfDown);
  return method;
}

//===------------------------------------------------------------------------------------------===//
// The result's sizes
//===------------------------------------------------------------------------------------------===//

static std::optional<double> findNumber(Node &node, Tensor scalar) {
  std::optional<Array> known = node.findConstant(scalar);
  return known ? std::optional(known->doubleAt(0)) : std::nullopt;
}

/// `size * scale`, rounded down, as a formula: if a simple fraction gives that at every size.
static std::optional<Dim> findScaledSize(const Dim &size, float scale) {
  constexpr int64_t kMaxDenominator = 128;
  auto scaled = [&](int64_t n) { return static_cast<int64_t>(static_cast<float>(n) * scale); };
  if (size.isFixed())
    return scaled(size.value());
  for (int64_t below = 1; below <= kMaxDenominator && size.highest() <= kMaxTableSize; ++below) {
    int64_t above = std::llround(scale * static_cast<double>(below));
    if (llvm::all_of(llvm::seq_inclusive(size.lowest(), size.highest()),
                     [&](int64_t n) { return scaled(n) == n * above / below; }))
      return size * above / below;
  }
  return std::nullopt;
}

static Stretch stretchByScale(Node &node, int64_t axis, const Dim &size, Tensor scale) {
  std::optional<double> known = findNumber(node, scale);
  Stretch stretch = {
      .axis = axis, .size = size, .count = size, .scale = scale, .knownScale = known};
  if (known == 1 || !node.require(!known || (*known > 0 && *known <= kMaxTableSize),
                                  "needs scales that are positive, and not too large"))
    return stretch;
  Tensor count = cast(scale * size, DType::I64);
  if (!known) {
    node.builder.check(scale > 0, "needs positive scales");
    stretch.count = unlimitedSize(count, size);
  } else if (std::optional<Dim> formula = findScaledSize(size, static_cast<float>(*known))) {
    stretch.count = *formula;
  } else {
    stretch.count = countedSize(count, size * static_cast<int64_t>(std::ceil(*known)));
  }
  return stretch;
}

/// Gives all the axes the scale of the one that grows the least, or the most.
static void keepAspectRatio(Stretches &stretches, Binary choice) {
  Tensor scale = stretches.front().scale;
  Dim largest = 0;
  for (const Stretch &stretch : stretches) {
    scale = binary(choice, scale, stretch.scale);
    largest = maximum(largest, stretch.count);
  }
  for (Stretch &stretch : stretches) {
    Tensor count = cast(scale * stretch.size + 0.5, DType::I64);
    stretch.scale = scale;
    stretch.count =
        choice == Binary::Min ? countedSize(count, stretch.count) : unlimitedSize(count, largest);
  }
}

/// Whether an optional input is there, and not the empty tensor that stands for none in opset 11.
static bool isGiven(Node &node, int64_t index) {
  return node.hasInput(index) && node.input(index).size() != 0;
}

static Tensor scalesOf(Node &node, int64_t count) {
  if (!node.has("scales"))
    return cast(node.shaped(node.numInputs() == 2 ? 1 : 2, {count}, "scales"), DType::F32);
  llvm::SmallVector<double> scales = node.floatsAttr("scales");
  node.require(std::ssize(scales) == count, "needs a scale for each axis");
  return node.builder.constant(Array::fromDoubles(DType::F32, std::ssize(scales), scales));
}

static Stretches stretchesOf(Node &node, Tensor x, Ints axes) {
  StringRef policy =
      node.choice("keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"});
  Stretches stretches;
  if (!isGiven(node, 3)) {
    Tensor scales = stopGradient(scalesOf(node, std::ssize(axes)));
    for (auto [index, axis] : llvm::enumerate(axes))
      stretches.push_back(stretchByScale(node, axis, x.dim(axis), sliceAt(scales, 0, index)));
    return stretches;
  }
  node.require(!isGiven(node, 2), "needs either scales or sizes, not both");
  for (auto [axis, wanted] : llvm::zip(axes, node.sizes(3, std::ssize(axes), "sizes"))) {
    Dim size = x.dim(axis), count = node.builder.notNegative(wanted);
    Stretch &stretch = stretches.emplace_back(
        Stretch{axis, size, count, node.builder.integer(DType::F32, count) / size});
    if (Dim factor = count == size ? 1 : count / size;
        policy == "stretch" && factor.isFixed() && factor * size == count)
      stretch.knownScale = static_cast<double>(factor.value());
  }
  if (policy != "stretch" && !node.failed())
    keepAspectRatio(stretches, policy == "not_larger" ? Binary::Min : Binary::Max);
  return stretches;
}

//===------------------------------------------------------------------------------------------===//
// Sampling
//===------------------------------------------------------------------------------------------===//

/// Where each pixel of the result lies in the input.
static Tensor positionsOf(const Stretch &stretch, StringRef coordinates, DType dtype) {
  Dim size = stretch.size, count = stretch.count, steps = maximum(count - 1, 1);
  Tensor scale = cast(stretch.scale, dtype), pixel = scale.builder().iota(dtype, count, 0);
  if (coordinates == "asymmetric")
    return pixel / scale;
  if (coordinates == "align_corners")
    return pixel * (size - 1) / steps;
  if (coordinates == "tf_half_pixel_for_nn")
    return (pixel + 0.5) / scale;
  if (coordinates == "tf_crop_and_resize") {
    Tensor from = cast(stretch.from, dtype), to = cast(stretch.to, dtype);
    return selectBySize(
        count > 1, [&] { return from * (size - 1) + pixel * (to - from) * (size - 1) / steps; },
        [&] { return broadcast(0.5 * (from + to) * (size - 1), count); });
  }
  Tensor centre = (pixel + 0.5) / scale;
  if (coordinates == "half_pixel_symmetric")
    return 0.5 * scale.scalar(size) * (1 - count / (scale * size)) + centre - 0.5;
  if (coordinates == "pytorch_half_pixel")
    return selectBySize(count > 1, [&] { return centre - 0.5; }, [&] { return pixel; });
  return centre - 0.5;
}

/// Whether nearest-neighbour sampling just repeats each pixel, whatever the size is.
static bool repeats(const Stretch &stretch, const Method &method) {
  if (!stretch.knownScale || *stretch.knownScale != std::floor(*stretch.knownScale))
    return false;
  Rounding rounding = method.rounding.value_or(Rounding::Down);
  if (method.coordinates == "asymmetric" || method.coordinates == "tf_half_pixel_for_nn")
    return rounding == Rounding::Down;
  return method.coordinates.contains("half_pixel") &&
         (rounding == Rounding::HalfDown || rounding == Rounding::HalfUp);
}

static Tensor sampleAt(Tensor x, int64_t axis, Tensor positions, const Stretch &stretch,
                       const Method &method) {
  if (method.mode == "nearest") {
    if (repeats(stretch, method))
      return repeatEach(x, axis, static_cast<int64_t>(stretch.knownScale.value_or(1)));
    if (!method.rounding)
      positions = select(stretch.scale < 1, unary(Unary::Ceil, positions), positions);
    return nearestAt(x, axis, positions, method.rounding.value_or(Rounding::Down));
  }
  if (!method.antialias || stretch.knownScale >= 1)
    return interpolateAt(x, axis, positions, method.interpolation);
  Tensor width = maximum(1 / cast(stretch.scale, x.dtype()), 1);
  // The count is at most half a pixel more than the scale makes it.
  Dim widest = ceilDiv(2 * stretch.size, maximum(2 * stretch.count - 1, 1));
  return averageAround(x, axis, positions, width, widest, method.interpolation);
}

static Tensor resizeAxis(Tensor x, int64_t axis, const Stretch &stretch, const Method &method) {
  if (!require(x.builder(), (stretch.size > 0) | equal(stretch.count, 0),
               "cannot resize an empty axis"))
    return x;
  Tensor positions =
      positionsOf(stretch, method.coordinates, method.mode == "nearest" ? DType::F32 : x.dtype());
  Tensor y = sampleAt(x, axis, positions, stretch, method);
  if (!method.crops())
    return y;
  Tensor isInside = (positions >= 0) & (positions <= stretch.size - 1);
  return select(alongAxis(isInside, y, axis), y, method.outside);
}

/// Like ONNX Runtime, it cuts the fraction off a plain linear blend of integers, and rounds others.
static Tensor narrowed(Tensor y, DType dtype, const Method &method) {
  if (isInteger(dtype) && (method.mode == "cubic" || method.antialias)) {
    auto end = [&](Binary combiner) { return identityOf(combiner, dtype).doubleAt(0); };
    y = clamp(unary(Unary::Round, y), end(Binary::Max), end(Binary::Min));
  }
  return cast(y, dtype);
}

static Tensor resize(Node &node) {
  Tensor x = node.input(0);
  Method method = methodOf(node);
  IntVector axes = node.has("axes") ? node.intsAttr("axes") : axesBetween(0, x.rank());
  node.require(sortedAxes(x, axes).size() == axes.size(), "names an axis twice");
  for (int64_t &axis : axes)
    axis = x.axis(axis);
  node.require(!method.antialias || method.mode != "nearest", "cannot antialias in mode nearest");
  Stretches stretches = node.failed() ? Stretches() : stretchesOf(node, x, axes);
  if (method.crops()) {
    Tensor roi = stopGradient(node.shaped(1, {2 * axes.size()}, "roi"));
    for (auto [index, stretch] : llvm::enumerate(stretches)) {
      stretch.from = sliceAt(roi, 0, index);
      stretch.to = sliceAt(roi, 0, index + axes.size());
    }
  }
  llvm::erase_if(stretches, [&](const Stretch &stretch) {
    return stretch.knownScale == 1 && (!method.crops() || (findNumber(node, stretch.from) == 0 &&
                                                           findNumber(node, stretch.to) == 1));
  });
  if (node.failed() || stretches.empty())
    return x;

  auto resizes = [&](int64_t axis) {
    return llvm::any_of(stretches, [&](const Stretch &stretch) { return stretch.axis == axis; });
  };
  bool hasChannelsFirst = !resizes(0) && !resizes(1) && resizes(x.rank() - 1);
  // An outer axis blends whole rows, so it takes its turn while the image is at its largest.
  auto turn = [](const Stretch &stretch) {
    return stretch.count.highest() < stretch.size.highest() ? stretch.axis
                                                            : 2 * kMaxRank - stretch.axis;
  };
  llvm::sort(stretches, [&](const Stretch &a, const Stretch &b) { return turn(a) < turn(b); });
  Tensor y = hasChannelsFirst ? channelsLast(x) : x;
  if (method.mode != "nearest")
    y = isFloat(x.dtype()) ? widened(y) : cast(y, DType::F32);
  for (const Stretch &stretch : stretches)
    y = resizeAxis(y, stretch.axis - (hasChannelsFirst ? 1 : 0), stretch, method);
  y = narrowed(y, x.dtype(), method);
  return hasChannelsFirst ? channelsFirst(y) : y;
}

void addResizing(Table &table) { table.add("Resize Upsample", resize); }

} // namespace ingot::onnx
