// Crops and warps of images, and colours.

#include "compiler/formulas/Colours.h"
#include "compiler/formulas/Warping.h"
#include "compiler/frontends/tensorflow/ops/Formulas.h"
#include "compiler/frontends/tensorflow/ops/Table.h"

namespace ingot {

static Tensor crop(Node &node) {
  Tensor images = node.input(0, 4, "image");
  Dim count = node.input(1).dim(0);
  Tensor boxes = node.shaped(1, {count, 4}, "boxes"), owners = node.shaped(2, count, "box indices");
  Shape size = node.sizes(3, 2, "crop size");
  bool isNearest = node.choice("method", {"bilinear", "nearest"}) == "nearest";
  return cropAndResize(images, boxes, owners, size,
                       {.sampling = isNearest ? Sampling::Nearest : Sampling::Bilinear,
                        .outside = node.floatAttr("extrapolation_value", 0)});
}

static FillMode fillModeOf(Node &node) {
  return llvm::StringSwitch<FillMode>(
             node.choice("fill_mode", {"CONSTANT", "REFLECT", "WRAP", "NEAREST"}))
      .Case("REFLECT", FillMode::Reflect)
      .Case("WRAP", FillMode::Wrap)
      .Case("NEAREST", FillMode::Nearest)
      .Default(FillMode::Constant);
}

static Tensor projectiveTransform(Node &node) {
  Tensor images = node.input(0, 4, "images");
  // One transform may serve all images.
  Dim given = node.input(1).dim(0), count = possibly(equal(given, 1)) ? given : images.dim(0);
  Tensor transforms = node.shaped(1, {count, 8}, "transforms");
  if (count != 1)
    transforms = broadcast(transforms, {images.dim(0), 8});
  Shape size = node.sizes(2, 2, "output shape");
  Tensor outside = node.numInputs() > 3 ? node.scalar(3, "fill value") : transforms.scalar(0);
  bool isNearest = node.choice("interpolation", {"NEAREST", "BILINEAR"}) == "NEAREST";
  return transformProjectively(images, transforms, size,
                               {.sampling = isNearest ? Sampling::Nearest : Sampling::Bilinear,
                                .fillMode = fillModeOf(node),
                                .outside = outside});
}

void addImages(Table &table) {
  table.add("CropAndResize", crop);
  table.add("ImageProjectiveTransformV2 ImageProjectiveTransformV3", projectiveTransform);
  table.add("RGBToHSV", [](Node &node) { return rgbToHsv(node.input(0)); });
  table.add("HSVToRGB", [](Node &node) { return hsvToRgb(node.input(0)); });
  table.add("AdjustHue",
            [](Node &node) { return adjustHue(node.input(0), node.scalar(1, "delta")); });
  table.add("AdjustSaturation",
            [](Node &node) { return adjustSaturation(node.input(0), node.scalar(1, "scale")); });
  table.add("AdjustContrastv2", [](Node &node) {
    Tensor x = node.input(0), average = mean(x, {-3, -2});
    return (x - average) * cast(node.scalar(1, "factor"), x.dtype()) + average;
  });
}

} // namespace ingot
