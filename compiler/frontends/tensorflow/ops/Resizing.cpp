// Resizing of images, and its gradients.

#include "compiler/formulas/Resizing.h"
#include "compiler/formulas/Resampling.h"
#include "compiler/frontends/tensorflow/ops/Formulas.h"
#include "compiler/frontends/tensorflow/ops/Table.h"

namespace ingot {

static ResizeCoordinates coordinatesOf(Node &node) {
  bool alignsCorners = node.flag("align_corners") || node.flag("resize_align_corners");
  bool isHalfPixel = node.flag("half_pixel_centers");
  node.require(!alignsCorners || !isHalfPixel,
               "cannot have both align_corners and half_pixel_centers");
  if (alignsCorners)
    return ResizeCoordinates::AlignCorners;
  return isHalfPixel ? ResizeCoordinates::HalfPixel : ResizeCoordinates::Asymmetric;
}

template <ResizeMethod Method>
static Tensor resizeEntry(Node &node) {
  Tensor x = node.input(0);
  return resize(Method == ResizeMethod::Nearest ? x : cast(x, DType::F32), node.sizes(1, 2, "size"),
                {Method, coordinatesOf(node)});
}

Tensor resizeBilinear(Node &node, Tensor x) {
  return resize(x, node.sizes(1, 2, "size"), {ResizeMethod::Linear, coordinatesOf(node)});
}

static Tensor resizeGradient(Node &node, ResizeMethod method, Dims shape) {
  Tensor seed = node.input(0, 4, "gradient");
  return backpropagate(seed, node.builder.full(seed.dtype(), shape, 0), [&](Tensor x) {
    return resize(x, {seed.dim(1), seed.dim(2)}, {method, coordinatesOf(node)});
  });
}

template <ResizeMethod Method>
static Tensor gradientByImage(Node &node) {
  return cast(resizeGradient(node, Method, node.input(1).shape()), node.input(1).dtype());
}

static ResamplingKernel kernelOf(Node &node) {
  return llvm::StringSwitch<ResamplingKernel>(
             node.choice("kernel_type", {"lanczos3", "lanczos1", "lanczos5", "gaussian", "box",
                                         "triangle", "keyscubic", "mitchellcubic"}))
      .Case("lanczos1", ResamplingKernel::Lanczos1)
      .Case("lanczos5", ResamplingKernel::Lanczos5)
      .Case("gaussian", ResamplingKernel::Gaussian)
      .Case("box", ResamplingKernel::Box)
      .Case("triangle", ResamplingKernel::Triangle)
      .Case("keyscubic", ResamplingKernel::KeysCubic)
      .Case("mitchellcubic", ResamplingKernel::MitchellCubic)
      .Default(ResamplingKernel::Lanczos3);
}

static ResamplingOptions resamplingOf(Node &node) {
  return {.scale = node.shaped(2, {2}, "scale"),
          .translation = node.shaped(3, {2}, "translation"),
          .kernel = kernelOf(node),
          .antialias = node.flag("antialias", true)};
}

void addResizing(Table &table) {
  table.add("ScaleAndTranslate", [](Node &node) {
    return scaleAndTranslate(node.input(0), node.sizes(1, 2, "size"), resamplingOf(node));
  });
  table.add("ScaleAndTranslateGrad", [](Node &node) {
    Tensor seed = node.input(0, 4, "gradient");
    return backpropagate(
        seed, node.builder.full(DType::F32, node.input(1).shape(), 0), [&](Tensor x) {
          return scaleAndTranslate(x, {seed.dim(1), seed.dim(2)}, resamplingOf(node));
        });
  });
  table.add("ResizeNearestNeighbor", resizeEntry<ResizeMethod::Nearest>);
  table.add("ResizeBilinear", resizeEntry<ResizeMethod::Linear>);
  table.add("ResizeBicubic", resizeEntry<ResizeMethod::Cubic>);
  table.add("ResizeArea", resizeEntry<ResizeMethod::Area>);
  table.add("ResizeBilinearGrad", gradientByImage<ResizeMethod::Linear>);
  table.add("ResizeBicubicGrad", gradientByImage<ResizeMethod::Cubic>);
  table.add("ResizeNearestNeighborGrad", [](Node &node) {
    Tensor seed = node.input(0);
    return resizeGradient(node, ResizeMethod::Nearest,
                          joined({seed.dim(0), node.sizes(1, 2, "size"), seed.dim(3)}));
  });
}

} // namespace ingot
