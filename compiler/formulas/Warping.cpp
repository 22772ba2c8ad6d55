#include "compiler/formulas/Warping.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/Conditions.h"

namespace ingot {

/// The index of a whole position, or of the nearest pixel. So no sample strays into another image.
static Tensor pixelAt(Tensor position, const Dim &size) {
  return clamp(cast(position, DType::I64), 0, size - 1);
}

/// Where the `count` samples of each box lie along an axis of `size` pixels, as `[boxes, count]`.
static Tensor samplePositions(Tensor boxes, int64_t coordinate, Dim size, Dim count) {
  Tensor from = sliceAxis(boxes, 1, coordinate, 1), to = sliceAxis(boxes, 1, coordinate + 2, 1);
  Dim last = size - 1;
  auto spread = [&] {
    Tensor step = (to - from) * last / maximum(count - 1, 1);
    return from * last + boxes.builder().iota(boxes.dtype(), count, 0) * step;
  };
  return selectBySize(equal(count, 1), [&] { return 0.5 * (from + to) * last; }, spread);
}

Tensor cropAndResize(Tensor images, Tensor boxes, Tensor owners, Dims size,
                     const CropOptions &options) {
  images = cast(images, DType::F32);
  Dim batch = images.dim(0), height = images.dim(1), width = images.dim(2), count = boxes.dim(0);
  require(images.builder(), (height > 0) & (width > 0), "needs images that are not empty");
  require(images.builder(), (size[0] > 0) & (size[1] > 0), "needs a positive crop size");
  owners = checkedIndices(owners, batch, "a box index");
  Tensor y = expandDims(samplePositions(boxes, 0, height, size[0]), 2);
  Tensor x = expandDims(samplePositions(boxes, 1, width, size[1]), 1);

  Tensor isInside = expandDims((y >= 0) & (y <= height - 1) & (x >= 0) & (x <= width - 1), -1);

  auto at = [&](Tensor source, Tensor row, Tensor column) {
    Tensor pixels = reshape(source, {batch * height * width, images.dim(3)});
    Tensor line = reshape(owners, {count, 1, 1}) * height + pixelAt(row, height);
    Tensor picked = gather(pixels, line * width + pixelAt(column, width), 0);
    // A sample outside the image reads nothing, or a NaN could reach the gradient by its box.
    return select(isInside, picked, 0);
  };
  auto between = [](Tensor position, llvm::function_ref<Tensor(Tensor)> sample) {
    Tensor before = sample(floor(position)), after = sample(unary(Unary::Ceil, position));
    return before + (after - before) * expandDims(position - floor(position), -1);
  };
  auto bilinear = [&](Tensor source) {
    return between(y, [&](Tensor row) {
      return between(x, [&](Tensor column) { return at(source, row, column); });
    });
  };
  auto nearest = [&] {
    Tensor picked = at(images, floor(y + 0.5), floor(x + 0.5));
    return surrogate(picked, picked + bilinear(stopGradient(images)));
  };
  Tensor crops = options.sampling == Sampling::Nearest ? nearest() : bilinear(images);
  return select(isInside, crops, options.outside);
}

/// Brings positions that lie outside an axis of `size` pixels inside, as the fill mode says.
static Tensor mappedInside(Tensor position, Dim size, FillMode mode) {
  Dim last = size - 1;
  if (mode == FillMode::Constant)
    return position;
  if (mode == FillMode::Reflect) {
    Tensor phase = position - floor(position / (2 * size)) * (2 * size);
    position = select(phase >= size, 2 * size - phase - 1, phase);
  } else if (mode == FillMode::Wrap) {
    // An axis of one pixel is left to the clamp.
    Tensor turns = floor(abs(position) / maximum(last, 1));
    position =
        position + size * select(position < 0, turns + 1, select(position > last, -turns, 0));
  }
  return clamp(position, 0, last);
}

Tensor transformProjectively(Tensor images, Tensor transforms, Dims size,
                             const WarpOptions &options) {
  Builder &builder = images.builder();
  Dim batch = images.dim(0), height = images.dim(1), width = images.dim(2);
  if (!require(builder, (height > 0) & (width > 0), "needs images that are not empty"))
    return images;

  auto entry = [&](int64_t i) { return expandDims(sliceAxis(transforms, 1, i, 1), 1); };
  auto linear = [&](int64_t i) {
    return entry(i) * builder.iota(DType::F32, size[1], 0) +
           entry(i + 1) * builder.iota(DType::F32, {size[0], 1}, 0);
  };
  Tensor depth = linear(6) + 1;
  Tensor x = mappedInside((linear(0) + entry(2)) / depth, width, options.fillMode);
  Tensor y = mappedInside((linear(3) + entry(5)) / depth, height, options.fillMode);

  Tensor pixels = cast(reshape(images, {batch * height * width, images.dim(3)}), DType::F32);
  auto at = [&](Tensor row, Tensor column) {
    Tensor isInside = (row >= 0) & (row < height) & (column >= 0) & (column < width);
    Tensor index = pixelAt(row, height) * width + pixelAt(column, width);
    Tensor picked = gatherByRow(pixels, height * width, {batch, 1, 1}, index);
    return select(expandDims(isInside, -1), picked, options.outside);
  };
  auto nearest = [](Tensor position) { return sign(position) * floor(abs(position) + 0.5); };
  auto between = [](Tensor position, llvm::function_ref<Tensor(Tensor)> sample) {
    Tensor share = expandDims(position - floor(position), -1);
    return (1 - share) * sample(floor(position)) + share * sample(floor(position) + 1);
  };
  auto alongRow = [&](Tensor row) {
    return between(x, [&](Tensor column) { return at(row, column); });
  };
  Tensor result =
      options.sampling == Sampling::Nearest ? at(nearest(y), nearest(x)) : between(y, alongRow);
  return cast(select(expandDims(equal(depth, 0), -1), options.outside, result), images.dtype());
}

} // namespace ingot
