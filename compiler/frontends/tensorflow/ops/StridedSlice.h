// NumPy's slicing, as StridedSlice and its relatives encode it.

#ifndef INGOT_COMPILER_FRONTENDS_TENSORFLOW_OPS_STRIDEDSLICE_H
#define INGOT_COMPILER_FRONTENDS_TENSORFLOW_OPS_STRIDEDSLICE_H

#include "compiler/formulas/StridedSlice.h"
#include "compiler/frontends/tensorflow/ops/Node.h"

namespace ingot {

/// Reads the masks, and the inputs 1 to 3: begin, end and strides.
StridedSlice stridedSliceOf(Node &node, Dims shape);

} // namespace ingot

#endif
