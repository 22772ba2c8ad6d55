// What ONNX's convolutions and pools share. Their images are `[batch, channels, space...]`, and the
// dialect's have the channels last. Passes cancel the transposes between two such ops.

#ifndef INGOT_COMPILER_FRONTENDS_ONNX_OPS_WINDOWS_H
#define INGOT_COMPILER_FRONTENDS_ONNX_OPS_WINDOWS_H

#include "compiler/formulas/SlidingWindows.h"
#include "compiler/frontends/onnx/Node.h"

namespace ingot::onnx {

inline Tensor channelsLast(Tensor x) { return moveAxis(x, 1, -1); }
inline Tensor channelsFirst(Tensor x) { return moveAxis(x, -1, 1); }

/// An input with at least one spatial axis, with its channels moved last.
Tensor imageInput(Node &node, int64_t index);
/// The spatial sizes of images whose channels are last.
Dims spaceOf(Tensor images);

/// An attribute with `count` numbers, which are all `fallback` if it is left out.
IntVector listAttr(Node &node, llvm::StringRef name, int64_t count, int64_t fallback);
/// A window of `sizes`, with the node's `strides`, `dilations` and `pads`.
Window explicitWindow(Node &node, Ints sizes);
/// The same over `space`, where `auto_pad` may take the place of `pads`.
Window windowOf(Node &node, Dims space, Ints sizes);
/// The side that `auto_pad` prefers, if it asks for SAME padding.
std::optional<OddPadding> samePaddingOf(Node &node);

/// A filter of `[a, b, taps...]` as `[taps..., b, a]`. It must suit `images` and the node's
/// `kernel_shape`.
Tensor tapsFirst(Node &node, Tensor filter, Tensor images);
/// The taps of such a filter along each axis.
IntVector tapsOf(Tensor filter);
/// The node's `group`.
int64_t groupsOf(Node &node);
/// `images`, whose channels are last, checked to have this many.
Tensor withChannels(Node &node, Tensor images, const Dim &channels);
/// Convolves as the node's attributes say, by a filter of `[out, in / group, taps...]`. The images
/// and the result have their channels last.
Tensor convolve(Node &node, Tensor images, Tensor filter);
/// Adds the optional input `index`, which has a number for each element of the last axis.
Tensor plusBias(Node &node, Tensor x, int64_t index);

} // namespace ingot::onnx

#endif
