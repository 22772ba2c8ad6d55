// Non-maximum suppression.

#include "compiler/formulas/Suppression.h"
#include "compiler/formulas/Common.h"
#include "compiler/formulas/DataSizes.h"
#include "compiler/frontends/onnx/ops/Table.h"

namespace ingot::onnx {

static Tensor suppress(Node &node) {
  Tensor scores = node.input(1, 3, "scores");
  Tensor boxes = node.shaped(0, {scores.dim(0), scores.dim(2), 4}, "boxes");
  if (node.flag("center_point_box")) {
    Tensor centres = sliceAxis(boxes, 2, 0, 2), halves = sliceAxis(boxes, 2, 2, 2) / 2;
    boxes = concat({centres - halves, centres + halves}, 2);
  }
  auto scalarOr = [&](int64_t index, llvm::StringRef what, Tensor fallback) {
    bool isGiven = node.hasInput(index) && node.input(index).size() != 0;
    return isGiven ? node.scalar(index, what) : fallback;
  };
  Tensor most = scalarOr(2, "max_output_boxes_per_class", node.builder.integer(DType::I64, 0));
  Tensor maxOverlap = scalarOr(3, "iou_threshold", scores.scalar(0));
  Tensor minScore = scalarOr(4, "score_threshold", scores.scalar(-INFINITY));
  if (node.failed())
    return scores;
  ensure((maxOverlap >= 0) & (maxOverlap <= 1), "needs an iou_threshold in [0, 1]");
  return listPicksOfEachClass(boxes, scores,
                              {.limit = countedSize(toIndices(most), scores.dim(2)),
                               .maxOverlap = maxOverlap,
                               .minScore = minScore});
}

void addSuppression(Table &table) { table.add("NonMaxSuppression", suppress); }

} // namespace ingot::onnx
