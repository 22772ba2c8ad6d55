// Non-maximum suppression.

#include "compiler/formulas/Suppression.h"
#include "compiler/formulas/DataSizes.h"
#include "compiler/frontends/tensorflow/ops/Formulas.h"
#include "compiler/frontends/tensorflow/ops/Table.h"

namespace ingot {

static Tensor checkedThreshold(Tensor threshold) {
  ensure((threshold >= 0) & (threshold <= 1), "needs an iou_threshold in [0, 1]");
  return threshold;
}

/// The `max_output_size`, as far as there are boxes to pick.
static Dim mostPicks(Node &node, const Dim &boxes) {
  Tensor most = toIndices(node.scalar(2, "max_output_size"));
  ensure(most >= 0, "needs a max_output_size that is not negative");
  return countedSize(most, boxes);
}

/// Without the zeros after the last pick.
static PickedBoxes trimmed(const PickedBoxes &picks) {
  Dim count = countedSize(picks.count, picks.indices.size());
  return {sliceAxis(picks.indices, 0, 0, count), picks.count, sliceAxis(picks.scores, 0, 0, count)};
}

/// Each version has one or two inputs, outputs or attributes more than the one before.
template <int Version>
static Tensors suppress(Node &node) {
  Tensor scores = node.input(1, 1, "scores"), boxes = node.shaped(0, {scores.size(), 4}, "boxes");
  bool pads = Version >= 4 && node.flag("pad_to_max_output_size");
  SuppressionOptions options = {
      .limit = pads ? node.size(2, "max_output_size") : mostPicks(node, scores.size()),
      .maxOverlap =
          checkedThreshold(Version == 1 ? scores.scalar(node.floatAttr("iou_threshold", 0.5))
                                        : node.scalar(3, "iou_threshold")),
      .minScore = Version <= 2 ? finiteIdentity(node.builder, Binary::Max, scores.dtype())
                               : node.scalar(4, "score_threshold")};
  std::optional<SoftSuppression> soft;
  if (Version == 5) {
    Tensor sigma = node.scalar(5, "soft_nms_sigma");
    ensure(sigma >= 0, "needs a soft_nms_sigma that is not negative");
    if (std::optional<Array> known = node.findConstant(sigma); !known || known->doubleAt(0) != 0)
      soft = SoftSuppression{sigma};
  }
  PickedBoxes picks = nonMaxSuppression(boxes, scores, options, soft);
  auto [indices, count, pickedScores] = pads ? picks : trimmed(picks);
  if (Version == 5)
    return {indices, pickedScores, count};
  return Version == 4 ? Tensors{indices, count} : Tensors{indices};
}

static Tensor suppressByOverlaps(Node &node) {
  Tensor scores = node.input(1, 1, "scores");
  Tensor overlaps = node.shaped(0, {scores.size(), scores.size()}, "overlaps");
  SuppressionOptions options = {.limit = mostPicks(node, scores.size()),
                                .maxOverlap = node.scalar(3, "overlap_threshold"),
                                .minScore = node.scalar(4, "score_threshold")};
  return trimmed(nonMaxSuppressionByOverlaps(overlaps, scores, options)).indices;
}

static Tensors suppressByClass(Node &node) {
  Tensor scores = node.input(1, 3, "scores");
  Dim batch = scores.dim(0), count = scores.dim(1), classes = scores.dim(2);
  Dim variants = node.input(0).dim(2) == 1 ? 1 : classes;
  Tensor boxes = node.shaped(0, {batch, count, variants, 4}, "boxes");
  Tensor perClass = toIndices(node.scalar(2, "max_output_size_per_class"));
  Dim limit = node.size(3, "max_total_size");
  constexpr llvm::StringLiteral kProblem =
      "needs at least one box and one class, and positive limits";
  std::optional<Shape> known = node.findSizes(2);
  if (!node.require((limit > 0) & (!known || possibly(known->front() > 0)) & (count * classes != 0),
                    kProblem))
    return {};
  ensure(perClass > 0, kProblem);
  if (node.flag("pad_per_class"))
    limit = countedSize(perClass * classes, limit);
  SuppressionOptions options = {.limit = limit,
                                .maxOverlap = checkedThreshold(node.scalar(4, "iou_threshold")),
                                .minScore = node.scalar(5, "score_threshold")};
  Detections found = nonMaxSuppressionByClass(boxes, scores,
                                              {.suppression = options,
                                               .limitPerClass = perClass,
                                               .clipsBoxes = node.flag("clip_boxes", true)});
  return {found.boxes, found.scores, found.classes, found.counts};
}

void addSuppression(Table &table) {
  table.add("NonMaxSuppression", suppress<1>);
  table.add("NonMaxSuppressionV2", suppress<2>);
  table.add("NonMaxSuppressionV3", suppress<3>);
  table.add("NonMaxSuppressionV4", suppress<4>);
  table.add("NonMaxSuppressionV5", suppress<5>);
  table.add("NonMaxSuppressionWithOverlaps", suppressByOverlaps);
  table.add("CombinedNonMaxSuppression", suppressByClass);
}

} // namespace ingot
