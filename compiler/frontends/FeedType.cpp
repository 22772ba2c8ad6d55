// The type of a feed, and what to tell a user whose flags do not settle it.

#include "compiler/frontends/ResolvedSelection.h"
#include "dialect/Types.h"

using namespace mlir;

namespace ingot {

/// The `--feed` flag that would settle a shape, with a batch of one where a size is open.
static std::string suggestFixedShape(const FedTensor &feed, Dims shape) {
  std::vector<std::string> sizes;
  for (const Dim &size : shape)
    sizes.push_back(!isOpen(size) ? toString(size) : sizes.empty() ? "1" : "N");
  return "--feed " + feed.name + "=" + llvm::join(sizes, ",");
}

/// The flags that would leave the open sizes to run time.
static std::string suggestNamedSizes(const FedTensor &feed, const PartialType &type) {
  std::vector<std::string> names = nameOpenSizes(type), sizes;
  std::string bounds;
  for (auto [size, name] : llvm::zip_equal(*type.shape, names)) {
    if (isOpen(size) && !llvm::is_contained(sizes, name))
      bounds += " --size " + name + "=1..MAX";
    sizes.push_back(isOpen(size) ? name : toString(size));
  }
  bool needsFeed = llvm::any_of(llvm::seq(names.size()), [&](size_t axis) {
    return !names[axis].empty() &&
           (axis >= type.sizeNames.size() || type.sizeNames[axis] != names[axis]);
  });
  return needsFeed ? "--feed " + feed.name + "=" + llvm::join(sizes, ",") + bounds
                   : bounds.substr(1);
}

/// Advice for a feed whose shape would fit, but for its batch axis.
static std::string suggestBatch(const FedTensor &feed, Shape required) {
  if (required.empty())
    return "";
  if (matches(Shape(llvm::drop_begin(required)), *feed.shape))
    return "; add a first axis for the batch";
  required.front() = -1;
  if (!matches(required, *feed.shape))
    return "";
  std::string flag = feed.name + "=?";
  for (const Dim &size : llvm::drop_begin(*feed.shape))
    flag += "," + toString(size);
  return "; --feed '" + flag + "' allows any batch size";
}

std::vector<std::string> nameOpenSizes(const PartialType &type) {
  // Images are the most common tensors with four axes, and sequences with fewer.
  constexpr std::array<StringLiteral, 4> kImageAxes = {"batch", "height", "width", "channels"};
  constexpr std::array<StringLiteral, 4> kPlanarAxes = {"batch", "channels", "height", "width"};
  constexpr std::array<StringLiteral, 3> kSequenceAxes = {"batch", "length", "width"};
  Shape shape = type.shape.value_or(Shape());
  std::vector<std::string> names(shape.size());
  for (auto [axis, name] : llvm::enumerate(names)) {
    if (!isOpen(shape[axis]))
      continue;
    if (axis < type.sizeNames.size() && !type.sizeNames[axis].empty())
      name = type.sizeNames[axis];
    else if (shape.size() == kImageAxes.size())
      name = (!isOpen(shape[1]) && isOpen(shape[3]) ? kPlanarAxes : kImageAxes)[axis];
    else if (shape.size() <= kSequenceAxes.size())
      name = kSequenceAxes[shape.size() == 1 ? 1 : axis];
    else
      name = axis == 0 ? "batch" : "size" + std::to_string(axis);
  }
  return names;
}

PartialType FedTensor::type() const {
  PartialType declared = tensor.declaredType();
  declared.dtype = dtype ? dtype : declared.dtype;
  declared.shape = shape ? shape : declared.shape;
  return declared;
}

FailureOr<RankedTensorType> findFeedType(MLIRContext &context, const FedTensor &feed) {
  const GraphNode &node = *feed.tensor.node;
  auto error = [&] { return emitError(node.locate(context)); };
  bool isBinding = node.isInput();
  if (isBinding && feed.tensor.output != 0)
    return error() << "has no output " << feed.tensor.output << " to feed";

  auto [dtype, declared, otherType, sizeNames] = feed.tensor.declaredType();
  if (isBinding && !dtype && !otherType.empty())
    return error() << "has the type " << otherType
                   << ", which cannot be fed; feed a tensor of numbers further down the graph";
  if (isBinding && dtype && feed.dtype && dtype != feed.dtype)
    return error() << "takes " << nameOf(*dtype) << ", but is fed " << nameOf(*feed.dtype)
                   << "; convert the array with astype('" << nameOf(*dtype) << "')";
  if (!dtype && !feed.dtype)
    return error() << "has no known element type; give an example with --input " << feed.name
                   << "=FILE.npy";

  std::optional<Shape> required = isBinding && !node.shapeIsHint ? declared : std::nullopt;
  // A name opens the batch of a model that was exported with a fixed one, as '?' does.
  bool namesBatch = feed.shape && !feed.shape->empty() && !feed.shape->front().isFixed();
  if ((feed.mayResizeBatch || namesBatch) && required && !required->empty())
    required->front() = -1;
  if (feed.shape && !matches(required, *feed.shape))
    return error() << "takes the shape " << toString(*declared) << ", but is fed "
                   << toString(*feed.shape) << suggestBatch(feed, *required);
  if (!feed.shape && !declared)
    return error() << "has no known shape; set it with --feed " << feed.name
                   << "=SHAPE, and give each name in that its bounds with --size NAME=1..MAX";
  Shape shape = feed.shape ? *feed.shape : *declared;
  if (!isFullyKnown(shape))
    return error() << "has the open shape " << toString(shape) << "; set it with "
                   << suggestFixedShape(feed, shape) << ", or leave it to run time with "
                   << suggestNamedSizes(feed, feed.type());
  if (std::optional<std::string> problem = findShapeProblem(shape))
    return error() << "is fed a tensor that " << *problem;
  return tensorType(&context, feed.dtype ? *feed.dtype : *dtype, shape);
}

} // namespace ingot
