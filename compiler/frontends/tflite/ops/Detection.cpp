// Non-maximum suppression, and the custom op that ends an SSD detector.

#include "compiler/formulas/Common.h"
#include "compiler/formulas/DataSizes.h"
#include "compiler/formulas/Suppression.h"
#include "compiler/frontends/tflite/CustomOptions.h"
#include "compiler/frontends/tflite/ops/Table.h"

namespace ingot::tflite {

/// Unlike in TensorFlow, a box that reaches the IoU threshold is dropped, even in Soft-NMS.
static Tensors suppress(Node &node) {
  Tensor scores = node.input(1, 1, "scores"), boxes = node.shaped(0, {scores.size(), 4}, "boxes");
  Tensor threshold = cast(node.scalar(3, "iou_threshold"), DType::F32);
  ensure((threshold >= 0) & (threshold <= 1), "needs an iou_threshold in [0, 1]");
  Tensor justBelow =
      select(threshold > 0, bitcast(bitcast(threshold, DType::I32) - 1, DType::F32), -1);
  SuppressionOptions options = {.limit = node.size(2, "max_output_size"),
                                .maxOverlap = justBelow,
                                .minScore = node.scalar(4, "score_threshold")};
  if (node.op().ends_with("V4")) {
    PickedBoxes picks = nonMaxSuppression(boxes, scores, options);
    return {picks.indices, picks.count};
  }
  Tensor sigma = node.scalar(5, "soft_nms_sigma");
  ensure(sigma >= 0, "needs a soft_nms_sigma that is not negative");
  PickedBoxes picks =
      nonMaxSuppression(boxes, scores, options, SoftSuppression{.sigma = sigma, .dropsToo = true});
  return {picks.indices, picks.scores, picks.count};
}

/// The corners of `[boxes, 4]` that are given as `[y, x, log height, log width]` relative to the
/// anchors' centres and sizes.
static Tensor decodeBoxes(Tensor encodings, Tensor anchors) {
  auto centreOf = [](Tensor box) { return sliceAxis(box, 1, 0, 2); };
  auto sizeOf = [](Tensor box) { return sliceAxis(box, 1, 2, 2); };
  Tensor centre = centreOf(encodings) * sizeOf(anchors) + centreOf(anchors);
  Tensor half = 0.5 * exp(sizeOf(encodings)) * sizeOf(anchors);
  return concat({centre - half, centre + half}, 1);
}

/// Suppresses by each box's best score, and gives each pick its `perBox` best classes.
static Detections detectByBestClass(Tensor boxes, Tensor scores, const SuppressionOptions &options,
                                    int64_t perBox) {
  PickedBoxes picks = nonMaxSuppression(boxes, reduceAway(Binary::Max, scores, 1), options);
  Tensor rows = gather(scores, picks.indices, 0);
  Tensor classes = topK(rows, minimum(perBox, scores.dim(1)));
  Tensor isPick = positionsAlong(rows, 0, DType::I32) < picks.count;
  Tensor corners =
      broadcast(expandDims(gather(boxes, picks.indices, 0), 1), {options.limit, classes.dim(1), 4});
  auto list = [&](Tensor x) {
    x = padAxis(select(alongAxis(flattened(isPick), x, 0), x, 0), 0, 1, 0, perBox - classes.dim(1));
    return reshape(x, joined({1, options.limit * perBox, x.shape().drop_front(2)}));
  };
  return {list(corners), list(takeAlongLast(rows, classes)), list(cast(classes, DType::F32)),
          flattened(picks.count)};
}

static Tensors postProcess(Node &node) {
  CustomOptions options(node);
  Tensor encodings = squeeze(node.input(0, 3, "box encodings"), 0);
  Tensor scores = squeeze(node.input(1, 3, "class scores"), 0);
  int64_t classes = options.count("num_classes"),
          perBox = options.count("max_classes_per_detection", 1);
  // A first class beyond those is the background.
  Dim skipped = scores.dim(1) - classes;
  node.require(equal(skipped, 0) | equal(skipped, 1), "has scores for " + toString(scores.dim(1)) +
                                                          " classes, but num_classes is " +
                                                          llvm::Twine(classes));
  scores = conform(sliceAxis(scores, 1, skipped, classes), {encodings.dim(0), classes});
  Tensor scales = node.builder.constant(
      Array::fromDoubles(DType::F32, {4},
                         {options.number("y_scale"), options.number("x_scale"),
                          options.number("h_scale"), options.number("w_scale")}));
  // Key points may follow a box's four numbers.
  Tensor boxes = decodeBoxes(sliceAxis(encodings, 1, 0, 4) / scales,
                             node.shaped(2, {scores.dim(0), 4}, "anchors"));

  // A score that equals the threshold takes part.
  float minScore =
      std::nextafter(static_cast<float>(options.number("nms_score_threshold")), -INFINITY);
  SuppressionOptions suppression = {.limit = options.count("max_detections"),
                                    .maxOverlap = boxes.scalar(options.number("nms_iou_threshold")),
                                    .minScore = boxes.scalar(minScore)};
  if (node.failed())
    return {};
  Detections found;
  if (options.number("use_regular_nms", 0) == 0) {
    found = detectByBestClass(boxes, scores, suppression, perBox);
  } else {
    constexpr double kDetectionsPerClass = 100;
    int64_t perClass = options.count("detections_per_class", kDetectionsPerClass);
    found = nonMaxSuppressionByClass(
        reshape(boxes, {1, boxes.dim(0), 1, 4}), expandDims(scores, 0),
        {.suppression = suppression, .limitPerClass = node.builder.integer(DType::I64, perClass)});
    for (Tensor *list : {&found.boxes, &found.scores, &found.classes})
      *list = padAxis(*list, 0, 1, 0, suppression.limit * (perBox - 1));
  }
  return {found.boxes, found.classes, found.scores, cast(found.counts, DType::F32)};
}

void addDetection(Table &table) {
  table.add("NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5", suppress);
  table.add("TFLite_Detection_PostProcess", postProcess);
}

} // namespace ingot::tflite
