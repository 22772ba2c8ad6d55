// Where to feed a model whose first steps ingot cannot compile, such as those that decode a file.

#ifndef INGOT_COMPILER_VIEW_FEEDPOINTS_H
#define INGOT_COMPILER_VIEW_FEEDPOINTS_H

#include "compiler/view/Analysis.h"

namespace ingot {

enum class FeedPoint : uint8_t {
  /// What the unsupported ops give.
  First,
  /// Further down, where the graph tells a tensor's type and shape, or where weights meet it.
  Described,
};

/// The analysis's selection, with feeds that leave out all unsupported ops and all strings. Results
/// that no such feeds can give are dropped, unless the user named them. A feed has the type and the
/// shape that the graph declares. Nothing if there is nothing to leave out, or no way to.
std::optional<Selection> feedPastUnsupported(const Analysis &analysis, FeedPoint point);

/// The shape of a constant or a variable whose value a tensor has, if it is of floats.
std::optional<Shape> findWeightShape(NeededTensor tensor);
/// The elements of a constant that could be a shape: a short list of integers.
std::optional<IntVector> findListedSizes(NeededTensor tensor);

} // namespace ingot

#endif
