#include "compiler/frontends/tensorflow/ops/StridedSlice.h"
#include "compiler/frontends/import/CommonEntries.h"

namespace ingot {

StridedSlice stridedSliceOf(Node &node, Dims shape) {
  return stridedSliceOf(node, shape,
                        {.openBegins = node.intAttr("begin_mask", 0),
                         .openEnds = node.intAttr("end_mask", 0),
                         .ellipsis = node.intAttr("ellipsis_mask", 0),
                         .newAxes = node.intAttr("new_axis_mask", 0),
                         .shrunk = node.intAttr("shrink_axis_mask", 0)});
}

} // namespace ingot
