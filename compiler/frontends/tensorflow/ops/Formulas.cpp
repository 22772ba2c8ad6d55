#include "compiler/frontends/tensorflow/ops/Formulas.h"

#include "compiler/formulas/SlidingWindows.h"

using llvm::StringRef;
using llvm::Twine;

namespace ingot {

bool hasChannelsFirst(Node &node) {
  return node.choice("data_format", {"NHWC", "NCHW", "NDHWC", "NCDHW"}).starts_with("NC");
}

Tensor toChannelsLast(Node &node, Tensor x) {
  return hasChannelsFirst(node) ? moveAxis(x, 1, -1) : x;
}

Tensor fromChannelsLast(Node &node, Tensor x) {
  return hasChannelsFirst(node) ? moveAxis(x, -1, 1) : x;
}

template <typename Vector>
static Vector withChannelsLast(Node &node, Vector values) {
  if (hasChannelsFirst(node) && values.size() > 2)
    std::rotate(values.begin() + 1, values.begin() + 2, values.end());
  return values;
}

IntVector toChannelsLast(Node &node, Ints values) {
  return withChannelsLast(node, IntVector(values));
}

Shape toChannelsLast(Node &node, Dims values) { return withChannelsLast(node, Shape(values)); }

IntVector spatialPart(Node &node, Ints values, int64_t rank, StringRef what) {
  IntVector all = toChannelsLast(node, values);
  if (!node.require(std::ssize(all) == rank + 2 && all.front() == 1 && all.back() == 1,
                    "needs " + Twine(rank + 2) + " numbers in its " + what +
                        ", with 1 for the batch and the channels"))
    return IntVector(rank, 1);
  return IntVector(Ints(all).slice(1, rank));
}

static void readExplicitPadding(Node &node, Window &window) {
  IntVector pairs = node.intsAttr("explicit_paddings");
  if (!node.require(std::ssize(pairs) == 2 * (window.rank() + 2),
                    "needs two explicit_paddings for each axis"))
    return;
  int64_t first = hasChannelsFirst(node) ? 2 : 1;
  for (int64_t axis : llvm::seq(window.rank())) {
    window.low[axis] = std::exchange(pairs[2 * (first + axis)], 0);
    window.high[axis] = std::exchange(pairs[2 * (first + axis) + 1], 0);
  }
  node.require(llvm::all_of(pairs, std::logical_not<>()), "can only pad the spatial axes");
}

Window paddedWindow(Node &node, Dims input, Ints sizes, Ints strides, Ints dilations) {
  Window window = unpaddedWindow(node.builder, sizes, strides, dilations);
  node.require(node.has("padding"), "needs the attribute 'padding'");
  StringRef padding = node.choice("padding", {"VALID", "SAME", "EXPLICIT"});
  if (!node.require(input.size() == sizes.size() + 2, "needs an input with " +
                                                          Twine(sizes.size() + 2) + " axes, not " +
                                                          toString(input)))
    return window;
  if (padding == "EXPLICIT")
    readExplicitPadding(node, window);
  return padding == "SAME" ? withSamePadding(window, input.drop_front().drop_back()) : window;
}

} // namespace ingot
