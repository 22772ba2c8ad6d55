// Boxes in images, and colours.

#include "compiler/import/ops/Formulas.h"
#include "compiler/import/ops/Table.h"

namespace ingot {

/// Where the `count` samples of each box lie along an axis of `size` pixels, as `[boxes, count]`.
static Tensor samplePositions(Tensor boxes, int64_t coordinate, int64_t size, int64_t count) {
  Tensor from = sliceAxis(boxes, 1, coordinate, 1), to = sliceAxis(boxes, 1, coordinate + 2, 1);
  auto last = static_cast<double>(size - 1);
  if (count == 1)
    return 0.5 * (from + to) * last;
  Tensor step = (to - from) * last / (static_cast<double>(count) - 1);
  return from * last + boxes.builder().iota(boxes.dtype(), count, 0) * step;
}

static Tensor cropAndResize(Node &node) {
  Tensor image = cast(node.input(0, 4, "image"), DType::F32);
  int64_t count = node.input(1).dim(0), height = image.dim(1), width = image.dim(2);
  Tensor boxes = node.shaped(1, {count, 4}, "boxes");
  Tensor owner = checkedIndices(node.shaped(2, count, "box indices"), image.dim(0), "a box index");
  Shape size = node.integers(3, 2, "crop size");
  Tensor y = expandDims(samplePositions(boxes, 0, height, size[0]), 2);
  Tensor x = expandDims(samplePositions(boxes, 1, width, size[1]), 1);

  Tensor pixels = reshape(image, {image.dim(0) * height * width, image.dim(3)});
  auto at = [&](Tensor row, Tensor column) {
    Tensor line =
        reshape(owner, {count, 1, 1}) * static_cast<double>(height) + cast(row, DType::I64);
    return gather(pixels, line * static_cast<double>(width) + cast(column, DType::I64), 0);
  };
  auto between = [](Tensor position, llvm::function_ref<Tensor(Tensor)> sample) {
    Tensor before = sample(floor(position)), after = sample(unary(Unary::Ceil, position));
    return before + (after - before) * expandDims(position - floor(position), -1);
  };
  auto alongRow = [&](Tensor row) {
    return between(x, [&](Tensor column) { return at(row, column); });
  };
  Tensor crops = node.choice("method", {"bilinear", "nearest"}) == "nearest"
                     ? at(floor(y + 0.5), floor(x + 0.5))
                     : between(y, alongRow);
  Tensor isInside = (y >= 0) & (y <= static_cast<double>(height - 1)) & (x >= 0) &
                    (x <= static_cast<double>(width - 1));
  return select(expandDims(isInside, -1), crops, node.floatAttr("extrapolation_value", 0));
}

/// The intersection over union of each of `boxes` with one box.
static Tensor overlapWith(Tensor boxes, Tensor box) {
  auto corner = [](Binary which, Tensor b) {
    return binary(which, sliceAxis(b, 1, 0, 2), sliceAxis(b, 1, 2, 2));
  };
  auto area = [](Tensor low, Tensor high) {
    return reduceAway(Binary::Mul, maximum(high - low, 0), 1);
  };
  Tensor lows = corner(Binary::Min, boxes), highs = corner(Binary::Max, boxes);
  Tensor low = corner(Binary::Min, box), high = corner(Binary::Max, box);
  Tensor shared = area(maximum(lows, low), minimum(highs, high));
  return select(shared > 0, shared / (area(lows, highs) + area(low, high) - shared), 0);
}

/// Each round picks the best box that is left, and drops those that overlap it too much.
static Tensors suppressNonMaxima(Node &node) {
  Builder &builder = node.builder;
  node.require(node.flag("pad_to_max_output_size"),
               "needs pad_to_max_output_size, because shapes must be known at compile time");
  Tensor scores = node.input(1, 1, "scores"), boxes = node.shaped(0, {scores.size(), 4}, "boxes");
  int64_t limit = node.integer(2, "max_output_size");
  Tensor maxOverlap = node.scalar(3, "iou_threshold"), zero = builder.integer(DType::I32, 0);
  Tensors state = {broadcast(zero, limit), zero, scores > node.scalar(4, "score_threshold")};
  if (limit > 0 && scores.size() > 0)
    state = builder.loop(
        state,
        [&](llvm::ArrayRef<Tensor> values) {
          return (values[1] < static_cast<double>(limit)) & reduceAll(Binary::Or, values[2]);
        },
        [&](llvm::ArrayRef<Tensor> values) -> Tensors {
          Tensor picked = values[0], count = values[1], isLeft = values[2];
          Tensor best =
              cast(firstExtreme(Binary::Max, select(isLeft, scores, -INFINITY), 0), DType::I32);
          Tensor isApart = overlapWith(boxes, gather(boxes, best, 0)) <= maxOverlap;
          return {updateSlice(picked, best, count), count + 1,
                  isLeft & isApart & notEqual(positionsAlong(scores, 0, DType::I32), best)};
        });
  return {state[0], state[1]};
}

static std::array<Tensor, 3> channelsOf(Node &node) {
  Tensor x = node.input(0);
  node.require(x.dim(-1) == 3, "needs three channels, not " + toString(x.shape()));
  return {sliceAxis(x, -1, 0, 1), sliceAxis(x, -1, 1, 1), sliceAxis(x, -1, 2, 1)};
}

static Tensor rgbToHsv(Node &node) {
  auto [r, g, b] = channelsOf(node);
  Tensor value = maximum(r, maximum(g, b)), range = value - minimum(r, minimum(g, b));
  Tensor unit = select(range > 0, range, 1);
  Tensor sixths = select(equal(r, value), (g - b) / unit,
                         select(equal(g, value), (b - r) / unit + 2, (r - g) / unit + 4));
  Tensor saturation = select(value > 0, range / select(value > 0, value, 1), 0);
  return concat({select(sixths < 0, sixths + 6, sixths) / 6, saturation, value}, -1);
}

static Tensor hsvToRgb(Node &node) {
  auto [hue, saturation, value] = channelsOf(node);
  Tensor sixths = hue * 6;
  Tensor pure = concat({abs(sixths - 3) - 1, 2 - abs(sixths - 2), 2 - abs(sixths - 4)}, -1);
  return (1 - saturation + saturation * clamp(pure, 0, 1)) * value;
}

void addImages(Table &table) {
  table.add("CropAndResize", cropAndResize);
  table.add("NonMaxSuppressionV4", suppressNonMaxima);
  table.add("RGBToHSV", rgbToHsv);
  table.add("HSVToRGB", hsvToRgb);
  table.add("AdjustContrastv2", [](Node &node) {
    Tensor x = node.input(0), average = mean(x, {-3, -2});
    return (x - average) * cast(node.scalar(1, "factor"), x.dtype()) + average;
  });
}

} // namespace ingot
