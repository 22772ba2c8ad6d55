#include "compiler/frontends/onnx/ops/Windows.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/Limits.h"

using llvm::StringRef;
using llvm::Twine;

namespace ingot::onnx {

Tensor imageInput(Node &node, int64_t index) {
  Tensor x = node.input(index);
  node.require(x.rank() >= 3,
               "needs an input of [batch, channels, space...], not " + toString(x.shape()));
  return channelsLast(x);
}

Dims spaceOf(Tensor images) {
  return images.rank() < 2 ? Dims() : images.shape().drop_front().drop_back();
}

IntVector listAttr(Node &node, StringRef name, int64_t count, int64_t fallback) {
  IntVector values = node.intsAttr(name);
  auto isValid = [](int64_t value) { return value >= 0 && value <= kMaxTableSize; };
  if (values.empty() ||
      !node.require(std::ssize(values) == count && llvm::all_of(values, isValid),
                    "needs " + Twine(count) + " numbers from 0 to " + Twine(kMaxTableSize) +
                        " as its " + name + ", not " + toString(values)))
    values.assign(count, fallback);
  return values;
}

Window explicitWindow(Node &node, Ints sizes) {
  int64_t rank = std::ssize(sizes);
  Window window = unpaddedWindow(node.builder, sizes, listAttr(node, "strides", rank, 1),
                                 listAttr(node, "dilations", rank, 1));
  IntVector pads = listAttr(node, "pads", 2 * rank, 0);
  window.low = toShape(Ints(pads).take_front(rank));
  window.high = toShape(Ints(pads).take_back(rank));
  return window;
}

std::optional<OddPadding> samePaddingOf(Node &node) {
  StringRef rule = node.choice("auto_pad", {"NOTSET", "", "VALID", "SAME_UPPER", "SAME_LOWER"});
  if (rule == "VALID")
    node.require(llvm::all_equal(joinedAxes({0, node.intsAttr("pads")})),
                 "cannot have pads with an auto_pad of VALID");
  if (!rule.starts_with("SAME"))
    return std::nullopt;
  return rule == "SAME_UPPER" ? OddPadding::AtEnd : OddPadding::AtStart;
}

Window windowOf(Node &node, Dims space, Ints sizes) {
  Window window = explicitWindow(node, sizes);
  std::optional<OddPadding> same = samePaddingOf(node);
  if (!node.require(space.size() == sizes.size(),
                    "cannot slide a window of " + toString(sizes) + " over " + toString(space)))
    return {};
  return same ? withSamePadding(window, space, *same) : window;
}

Tensor tapsFirst(Node &node, Tensor filter, Tensor images) {
  if (!node.require(filter.rank() == images.rank(), "needs " + Twine(images.rank()) +
                                                        " axes in its filter, not " +
                                                        toString(filter.shape())))
    return node.invalid();
  filter = transpose(filter, joinedAxes({axesBetween(2, filter.rank()), {1, 0}}));
  IntVector declared = node.intsAttr("kernel_shape"), taps = tapsOf(filter);
  node.require(declared.empty() || declared == taps, "has a kernel_shape of " + toString(declared) +
                                                         ", but a filter of " + toString(taps));
  return filter;
}

IntVector tapsOf(Tensor filter) {
  if (!filter)
    return {};
  return filter.builder().fixed(filter.shape().drop_back(2), "the shape of its filter");
}

int64_t groupsOf(Node &node) {
  int64_t groups = node.intAttr("group", 1);
  return node.require(groups > 0 && groups <= kMaxTableSize, "needs a positive group") ? groups : 1;
}

Tensor withChannels(Node &node, Tensor images, const Dim &channels) {
  if (!node.require(equal(images.dim(-1), channels), "needs " + toString(channels) +
                                                         " channels for its filter, not " +
                                                         toString(images.dim(-1))))
    return node.invalid();
  return conform(images, joined({images.shape().drop_back(), channels}));
}

Tensor convolve(Node &node, Tensor images, Tensor filter) {
  filter = tapsFirst(node, filter, images);
  images = withChannels(node, images, filter.dim(-2) * groupsOf(node));
  return conv(images, filter, windowOf(node, spaceOf(images), tapsOf(filter)));
}

Tensor plusBias(Node &node, Tensor x, int64_t index) {
  return node.hasInput(index) ? x + node.shaped(index, x.dim(-1), "bias") : x;
}

} // namespace ingot::onnx
