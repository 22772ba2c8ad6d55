// The entries of ops that TensorFlow and TFLite define alike, once their attributes are read. An
// `index` is that of an input.

#ifndef INGOT_COMPILER_FRONTENDS_IMPORT_COMMONENTRIES_H
#define INGOT_COMPILER_FRONTENDS_IMPORT_COMMONENTRIES_H

#include "compiler/formulas/Blocks.h"
#include "compiler/formulas/Indexing.h"
#include "compiler/formulas/Random.h"
#include "compiler/formulas/StridedSlice.h"
#include "compiler/frontends/import/NodeInputs.h"

namespace ingot {

/// The shape that those in the first two inputs broadcast to.
Shape broadcastOfInputs(NodeInputs &node);
/// By the permutation in input 1.
Tensor transposeByInput(NodeInputs &node, Tensor x);

/// The amounts before and after each of `rank` axes.
std::pair<Shape, Shape> paddingsAt(NodeInputs &node, int64_t index, int64_t rank);
/// Blocks of `sizes`, with the margins in an input.
SpatialBlocks blocksWithMargins(NodeInputs &node, Ints sizes, int64_t index);

/// From the begin and the size in inputs 1 and 2.
Tensor sliceByInputs(NodeInputs &node, Tensor x);
Tensors splitEvenly(NodeInputs &node, Tensor x, int64_t axis, int64_t count);
/// The `count` slices along an axis, without that axis.
Tensors unpack(NodeInputs &node, Tensor x, int64_t axis, int64_t count);

/// A bit for each subscript.
struct SliceMasks {
  int64_t openBegins = 0, openEnds = 0, ellipsis = 0, newAxes = 0, shrunk = 0;
};
/// From the begin, the end and the strides in inputs 1 to 3. With `isEndRelative`, the end counts
/// from the begin.
StridedSlice stridedSliceOf(NodeInputs &node, Dims shape, const SliceMasks &masks,
                            bool isEndRelative = false);

/// By the lengths in input 1.
Tensor reverseSequenceByInput(NodeInputs &node, Tensor x, int64_t batchAxis, int64_t axis);
/// From indices, a shape, values and a default value.
Tensor sparseToDense(NodeInputs &node, BadIndices bad);

/// How many of the largest elements along the last axis of `x` input 1 asks for.
Dim topCount(NodeInputs &node, Tensor x);
/// The number of segments, for ids that ascend.
Dim segmentCount(NodeInputs &node, int64_t index);

/// From data, ids in any order, and the number of segments.
Tensor unsortedSegments(NodeInputs &node, Binary combiner);
template <Binary Combiner>
constexpr auto kUnsortedSegmentsEntry = [](auto &node) { return unsortedSegments(node, Combiner); };
/// The `rank` lengths of a Fourier transform, in input 1.
IntVector transformLengths(NodeInputs &node, int64_t rank);

/// A node's own random stream, at `position`. Without seeds it has the instance's, and a number
/// that follows from the node's name.
PhiloxStream streamOfNode(NodeInputs &node, int64_t seed, int64_t seed2, Tensor position,
                          llvm::function_ref<Tensor()> instanceSeed);

} // namespace ingot

#endif
