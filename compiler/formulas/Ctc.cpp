#include "compiler/formulas/Ctc.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/DataSizes.h"
#include "compiler/formulas/Reductions.h"
#include "compiler/formulas/Sets.h"

using llvm::ArrayRef;

namespace ingot {

/// Moves the elements `by` places on along the last axis, or back if that is negative.
static Tensor shifted(Tensor x, int64_t by, double filler) {
  Tensor padded = padAxis(x, filler, -1, std::max<int64_t>(by, 0), std::max<int64_t>(-by, 0));
  return sliceAxis(padded, -1, std::max<int64_t>(-by, 0), x.dim(-1));
}

DecodedPaths decodeGreedily(Tensor logits, Tensor lengths, const Dim &blank, bool mergesRepeats) {
  Builder &builder = logits.builder();
  Dim steps = logits.dim(0), batch = logits.dim(1);
  logits = moveAxis(stopGradient(logits), 1, 0);
  lengths = expandDims(checkedIndices(lengths, steps + 1, "a length"), 1);
  Tensor isUsed = builder.iota(DType::I64, steps, 0) < lengths;
  Tensor path = toIndices(squeeze(firstExtreme(Binary::Max, logits, 2), 2));
  Tensor isLabel = isUsed & notEqual(path, blank);
  if (mergesRepeats)
    isLabel = isLabel & notEqual(path, shifted(path, 1, -1));

  Tensor places = placesOf(flattened(isLabel));
  Tensor counts = scan(Binary::Add, cast(isLabel, DType::I64), 1);
  Tensor indices = stack({places / steps, gather(flattened(counts), places, 0) - 1}, 1);
  Tensor width = clamp(reduceAll(Binary::Max, counts), 0, steps);
  return {{indices, gather(flattened(path), places, 0),
           stack({builder.integer(DType::I64, batch), width}, 0)},
          reduceAway(Binary::Add, select(isUsed, reduceAway(Binary::Max, logits, 2), 0), 1)};
}

namespace {
/// The states that a path goes through: the labels, with a blank before and after each.
struct States {
  /// `[batch, states]`, padded with blanks.
  Tensor classes;
  /// `[batch, 1]`: the number of the last.
  Tensor last;
};
} // namespace

static States statesOf(const RowPartition &rows, Tensor labels, const Dim &blank, const Dim &steps,
                       bool collapsesLabels) {
  Builder &builder = labels.builder();
  labels = toIndices(labels);
  Tensor isLabel = labels < blank, startsRow = equal(rows.columns(), 0);
  builder.check(labels >= 0, "has a negative label");
  builder.check(~isLabel | startsRow | shifted(isLabel, 1, 0), "has a label after a blank");
  if (collapsesLabels)
    isLabel = isLabel & (startsRow | notEqual(labels, shifted(labels, 1, -1)));
  Tensor places = placesOf(isLabel);
  RowPartition kept = RowPartition::ofRowIds(gather(rows.rowIds, places, 0), rows.rows());
  // More labels than steps have no path.
  Dim width = countedSize(kept.width(), minimum(labels.size(), steps));
  Tensor dense = raggedToDense({{kept}, gather(labels, places, 0)}, {rows.rows(), width},
                               labels.scalar(blank));
  Tensor pairs = padAxis(expandDims(dense, 2), blank, 2, 1, 0);
  return {padAxis(reshape(pairs, {rows.rows(), 2 * width}), blank, 1, 0, 1),
          2 * expandDims(kept.lengths(), 1)};
}

/// The log of each state's probability at each step, given the labels, and that of the labels as
/// `[batch, 1]` (the forward-backward algorithm). `emissions` is `[steps, batch, states]`.
static std::pair<Tensor, Tensor> forwardBackward(Tensor emissions, Tensor lengths,
                                                 const States &states, bool mergesRepeats) {
  Builder &builder = emissions.builder();
  Dim steps = emissions.dim(0);
  Tensor state = builder.iota(DType::I64, states.classes.shape(), 1);
  Tensor isBlank = equal(state % 2, 0);
  Tensor mayStay = mergesRepeats ? isBlank.filled(1) : isBlank, maySkip = ~isBlank;
  if (mergesRepeats)
    maySkip = maySkip & notEqual(states.classes, shifted(states.classes, 2, -1));
  auto only = [](Tensor flags, Operand x) { return select(flags, x, -INFINITY); };
  auto either = [](ArrayRef<Tensor> ways) { return squeeze(logSumExp(stack(ways, 0), 0), 0); };
  auto store = [](Tensor all, Tensor step, Tensor x) {
    return updateSlice(all, expandDims(x, 0), {step, step.scalar(0), step.scalar(0)});
  };
  Tensor certain = emissions.scalar(0);

  auto forward = [&](Tensor step, ArrayRef<Tensor> carried) -> Tensors {
    Tensor before = carried[0];
    Tensor alpha =
        gather(emissions, step, 0) + either({only(mayStay, before), shifted(before, 1, -INFINITY),
                                             only(maySkip, shifted(before, 2, -INFINITY))});
    return {alpha, store(carried[1], step, alpha)};
  };
  Tensor alphas = repeat(steps, {only(equal(state, 0), certain), emissions.filled(0)}, forward)[1];

  Tensor atEnd = only((state <= states.last) & (state >= states.last - 1), certain);
  auto backward = [&](Tensor round, ArrayRef<Tensor> carried) -> Tensors {
    Tensor step = steps - 1 - round, after = carried[0];
    Tensor beta = select(equal(toIndices(step), lengths - 1), atEnd,
                         either({only(mayStay, after), shifted(after, -1, -INFINITY),
                                 shifted(only(maySkip, after), -2, -INFINITY)}));
    Tensor onwards = only(toIndices(step) < lengths, beta + gather(emissions, step, 0));
    return {onwards, store(carried[1], step, beta)};
  };
  Tensor both = alphas + repeat(steps, {atEnd.filled(-INFINITY), emissions.filled(0)}, backward)[1];
  Tensor total = logSumExp(gather(both, builder.integer(DType::I64, 0), 0), 1);
  return {only(isFinite(total), both - total), total};
}

CtcLoss ctcLoss(Tensor logits, Tensor lengths, const RowPartition &rows, Tensor labels,
                CtcLossOptions options) {
  Builder &builder = logits.builder();
  Dim steps = logits.dim(0), batch = logits.dim(1), classes = logits.dim(2);
  lengths = expandDims(checkedIndices(lengths, steps + 1, "a length"), 1);
  Tensor counts = expandDims(rows.lengths(), 1);
  builder.check(counts > 0, "needs a label for each entry of the batch");
  if (!options.skipsLongLabels)
    builder.check(counts <= lengths, "has more labels than steps");
  States states = statesOf(rows, labels, classes - 1, steps, options.collapsesLabels);

  Tensor logs = logSoftmax(stopGradient(logits));
  auto [shares, total] =
      forwardBackward(takeAlongLast(logs, states.classes), lengths, states, options.mergesRepeats);
  Tensor expected = scatterByRow(flattened(logs.filled(0)), classes, {steps, batch, 1},
                                 states.classes, exp(shares), Binary::Add);
  Tensor isCounted = counts <= lengths;
  Tensor gradient = select(isCounted & (positionsAlong(logs, 0) < lengths),
                           exp(logs) - reshape(expected, logs.shape()), 0);
  return {surrogate(squeeze(select(isCounted, -total, 0), 1),
                    reduceAway(Binary::Add, stopGradient(gradient) * logits, {0, 2})),
          refuseGradient(gradient, logits, "has no second derivative")};
}

} // namespace ingot
