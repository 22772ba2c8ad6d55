// Connectionist temporal classification (CTC), which labels a sequence without aligning it.
//
// A path has a class for each step. Merging its repeats and then dropping its blanks gives its
// labels: `a a - a b b` reads `a a b`. Logits are `[steps, batch, classes]`, and each entry of the
// batch uses its first `lengths[i]` steps.

#ifndef INGOT_COMPILER_FORMULAS_CTC_H
#define INGOT_COMPILER_FORMULAS_CTC_H

#include "compiler/formulas/Ragged.h"

namespace ingot {

struct DecodedPaths {
  /// `[batch, most labels]`, as `i64`.
  SparseTensor labels;
  /// `[batch]`: the sum of each path's logits.
  Tensor scores;
};
/// The labels of the path that takes the best class in each step.
DecodedPaths decodeGreedily(Tensor logits, Tensor lengths, const Dim &blank, bool mergesRepeats);

struct CtcLossOptions {
  bool mergesRepeats = true;
  /// Whether a label that equals the one before it is dropped first.
  bool collapsesLabels = false;
  /// Whether an entry with more labels than steps has a loss of zero, rather than being an error.
  bool skipsLongLabels = false;
};
struct CtcLoss {
  /// `[batch]`, and its gradient by the logits.
  Tensor loss, gradient;
};
/// Minus the log of the probability of all paths that read as the `labels` of their row. The last
/// class is the blank; it may pad the labels.
CtcLoss ctcLoss(Tensor logits, Tensor lengths, const RowPartition &rows, Tensor labels,
                CtcLossOptions options);

} // namespace ingot

#endif
