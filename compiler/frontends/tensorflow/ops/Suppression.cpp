// Non-maximum suppression.

#include "compiler/formulas/Suppression.h"
#include "compiler/frontends/tensorflow/ops/Formulas.h"
#include "compiler/frontends/tensorflow/ops/Table.h"

namespace ingot {

/// The two thresholds are the inputs from `first`.
static SuppressionOptions suppressionOf(Node &node, Dim limit, int64_t first) {
  return {.limit = limit,
          .maxOverlap = node.scalar(first, "iou_threshold"),
          .minScore = node.scalar(first + 1, "score_threshold")};
}

static Tensors suppress(Node &node) {
  node.require(node.flag("pad_to_max_output_size"),
               "needs pad_to_max_output_size, because shapes must be known at compile time");
  Tensor scores = node.input(1, 1, "scores"), boxes = node.shaped(0, {scores.size(), 4}, "boxes");
  int64_t limit = node.integer(2, "max_output_size");
  auto [indices, count] = nonMaxSuppression(boxes, scores, suppressionOf(node, limit, 3));
  return {indices, count};
}

static Tensors suppressByClass(Node &node) {
  Tensor scores = node.input(1, 3, "scores");
  Dim batch = scores.dim(0);
  int64_t count = scores.fixedDim(1), classes = scores.fixedDim(2);
  Dim variants = node.input(0).dim(2) == 1 ? 1 : classes;
  Tensor boxes = node.shaped(0, {batch, count, variants, 4}, "boxes");
  int64_t perClass = node.integer(2, "max_output_size_per_class");
  int64_t limit = node.integer(3, "max_total_size");
  if (!node.require(std::min({perClass, limit, count, classes}) > 0,
                    "needs at least one box and one class, and positive limits"))
    return {};
  if (node.flag("pad_per_class"))
    limit = std::min(limit, std::min(perClass, kMaxTableSize) * classes);
  Detections found = nonMaxSuppressionByClass(boxes, scores,
                                              {.suppression = suppressionOf(node, limit, 4),
                                               .limitPerClass = perClass,
                                               .clipsBoxes = node.flag("clip_boxes", true)});
  return {found.boxes, found.scores, found.classes, found.counts};
}

void addSuppression(Table &table) {
  table.add("NonMaxSuppressionV4", suppress);
  table.add("CombinedNonMaxSuppression", suppressByClass);
}

} // namespace ingot
