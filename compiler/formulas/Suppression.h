// Non-maximum suppression (NMS), which thins out a detector's boxes.
//
// A box is two opposite corners, `[y1, x1, y2, x2]`. Each round picks the box with the best score
// among those that are left, and drops the ones that overlap it too much. The results have room for
// `limit` picks, best first, and zeros after the last. Memory is linear in the boxes.

#ifndef INGOT_COMPILER_FORMULAS_SUPPRESSION_H
#define INGOT_COMPILER_FORMULAS_SUPPRESSION_H

#include "dialect/Tensor.h"

namespace ingot {

struct SuppressionOptions {
  /// The room for picks.
  Dim limit = 0;
  /// Scalars. A box stays while its intersection over union (IoU) with each pick is at most
  /// `maxOverlap`, and takes part only if its score is above `minScore`.
  Tensor maxOverlap, minScore;
};

struct PickedBoxes {
  /// `[limit]` and a scalar, as `i32`.
  Tensor indices, count;
  /// `[limit]`.
  Tensor scores;
};

/// With a scalar `sigma` that is positive, a pick drops no boxes but scales their scores by
/// `exp(-IoU^2 / (2 sigma))` (Soft-NMS).
struct SoftSuppression {
  Tensor sigma;
  /// Whether it still drops those that overlap too much.
  bool dropsToo = false;
};

/// For `[boxes, 4]` and `[boxes]`.
PickedBoxes nonMaxSuppression(Tensor boxes, Tensor scores, const SuppressionOptions &options,
                              std::optional<SoftSuppression> soft = std::nullopt);
/// With `overlaps[i, j]` in place of the IoU of box `i` with the pick `j`.
PickedBoxes nonMaxSuppressionByOverlaps(Tensor overlaps, Tensor scores,
                                        const SuppressionOptions &options);

struct ClassSuppressionOptions {
  /// The limit is for each image.
  SuppressionOptions suppression;
  /// An integer scalar.
  Tensor limitPerClass;
  /// Whether the results' corners are clipped to `[0, 1]`.
  bool clipsBoxes = false;
};

struct Detections {
  /// `[batch, limit, 4]`.
  Tensor boxes;
  /// `[batch, limit]`. The classes are float32.
  Tensor scores, classes;
  /// `[batch]`, as `i32`.
  Tensor counts;
};

/// For all images and classes at once, where a box drops only those of its own class. `scores` is
/// `[batch, boxes, classes]`, and `boxes` is `[batch, boxes, classes, 4]`, with 1 for the classes
/// if they share them. The limits must be positive.
Detections nonMaxSuppressionByClass(Tensor boxes, Tensor scores,
                                    const ClassSuppressionOptions &options);

/// Each class of each image by itself, for boxes of `[batch, boxes, 4]` and scores of `[batch,
/// classes, boxes]`. The limit is for each of them. Gives a row `[image, class, box]` of `i64` for
/// each pick, in the order of the images and the classes, and no more rows than that.
Tensor listPicksOfEachClass(Tensor boxes, Tensor scores, const SuppressionOptions &options);

} // namespace ingot

#endif
