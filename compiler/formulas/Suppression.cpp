#include "compiler/formulas/Suppression.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/DataSizes.h"
#include "compiler/formulas/Sets.h"

namespace ingot {

/// The intersection over union of each of `boxes` with one box.
static Tensor overlapWith(Tensor boxes, Tensor box) {
  auto corner = [](Binary which, Tensor b) {
    return binary(which, sliceAxis(b, -1, 0, 2), sliceAxis(b, -1, 2, 2));
  };
  auto area = [](Tensor low, Tensor high) {
    return reduceAway(Binary::Mul, maximum(high - low, 0), low.rank() - 1);
  };
  Tensor lows = corner(Binary::Min, boxes), highs = corner(Binary::Max, boxes);
  Tensor low = corner(Binary::Min, box), high = corner(Binary::Max, box);
  Tensor shared = area(maximum(lows, low), minimum(highs, high));
  return select(shared > 0, shared / (area(lows, highs) + area(low, high) - shared), 0);
}

/// `overlapsWith` gives each box's overlap with the pick at an index.
static PickedBoxes pickGreedily(Tensor scores, llvm::function_ref<Tensor(Tensor)> overlapsWith,
                                const SuppressionOptions &options,
                                std::optional<SoftSuppression> soft) {
  Builder &builder = scores.builder();
  Dim limit = options.limit;
  scores = stopGradient(scores);
  Tensor zero = builder.integer(DType::I32, 0), minScore = cast(options.minScore, scores.dtype());
  Tensors state = {broadcast(zero, limit), zero, scores > minScore};
  if (limit == 0 || scores.size() == 0)
    return {state[0], state[1], builder.full(scores.dtype(), limit, 0)};
  if (soft)
    state.push_back(scores);

  auto goesOn = [&](llvm::ArrayRef<Tensor> values) {
    return (values[1] < limit) & reduceAll(Binary::Or, values[2]);
  };
  auto pickBest = [&](llvm::ArrayRef<Tensor> values) -> Tensors {
    Tensor picked = values[0], count = values[1], isLeft = values[2];
    // Scaling raises a negative score, which does not bring its box forward.
    Tensor rank = soft ? minimum(values[3], scores) : scores;
    Tensor best = cast(firstExtreme(Binary::Max, select(isLeft, rank, -INFINITY), 0), DType::I32);
    Tensor overlaps = overlapsWith(best);
    Tensor isApart = overlaps <= cast(options.maxOverlap, overlaps.dtype());
    isLeft = isLeft & notEqual(positionsAlong(scores, 0, DType::I32), best);
    if (!soft)
      return {updateSlice(picked, best, count), count + 1, isLeft & isApart};
    Tensor isSoft = soft->sigma > 0;
    Tensor weights = exp(-0.5 / soft->sigma * square(cast(overlaps, scores.dtype())));
    Tensor scaled = select(isLeft & isSoft, values[3] * weights, values[3]);
    return {updateSlice(picked, best, count), count + 1,
            isLeft & (soft->dropsToo ? isApart : isSoft | isApart) & (scaled > minScore), scaled};
  };
  state = builder.loop(state, goesOn, pickBest);
  Tensor isPick = builder.iota(DType::I32, limit, 0) < state[1];
  return {state[0], state[1], select(isPick, gather(soft ? state[3] : scores, state[0], 0), 0)};
}

PickedBoxes nonMaxSuppression(Tensor boxes, Tensor scores, const SuppressionOptions &options,
                              std::optional<SoftSuppression> soft) {
  boxes = widened(stopGradient(boxes));
  auto overlapsWith = [&](Tensor pick) { return overlapWith(boxes, gather(boxes, pick, 0)); };
  return pickGreedily(scores, overlapsWith, options, soft);
}

PickedBoxes nonMaxSuppressionByOverlaps(Tensor overlaps, Tensor scores,
                                        const SuppressionOptions &options) {
  auto overlapsWith = [&](Tensor pick) { return flattened(lineAt(overlaps, 1, pick)); };
  return pickGreedily(scores, overlapsWith, options, std::nullopt);
}

Detections nonMaxSuppressionByClass(Tensor boxes, Tensor scores,
                                    const ClassSuppressionOptions &options) {
  Builder &builder = scores.builder();
  auto [limit, maxOverlap, minScore] = options.suppression;
  Dim batch = scores.dim(0), count = scores.dim(1), classes = scores.dim(2),
      variants = boxes.dim(2);
  Tensor zero = builder.integer(DType::I64, 0);

  // A pick is a position among an image's scores.
  auto boxesAt = [&](Tensor picks) {
    return gatherByRow(reshape(boxes, {batch * count * variants, 4}), count * variants, {batch, 1},
                       variants == 1 ? picks / classes : picks);
  };
  auto goesOn = [&](llvm::ArrayRef<Tensor> state) {
    return (state[0] < limit) & isAnyUnsettled(state[3]);
  };
  // Picking the best of any class in each round gives the detections in their final order.
  auto pickBest = [&](llvm::ArrayRef<Tensor> state) -> Tensors {
    Tensor round = state[0], picks = state[1], taken = state[2], isLeft = state[3];
    Tensor left = reshape(select(isLeft, scores, -INFINITY), {batch, count * classes});
    Tensor best = cast(firstExtreme(Binary::Max, left, 1), DType::I64);
    Tensor isBest = reshape(equal(positionsAlong(left, 1), best), scores.shape());
    Tensor isOwnClass = equal(positionsAlong(scores, 2), expandDims(best % classes, 1));
    taken = taken + cast(isOwnClass, DType::I64);
    Tensor overlaps = overlapWith(boxes, expandDims(boxesAt(best), 1)) > maxOverlap;
    Tensor pick = select(reshape(reduce(Binary::Or, isLeft, {1, 2}), {batch, 1}), best, -1);
    return {round + 1, updateSlice(picks, pick, {zero, round}), taken,
            isLeft & ~isBest & ~(isOwnClass & overlaps) &
                (taken < toIndices(options.limitPerClass))};
  };
  Tensors initial = {zero, builder.full(DType::I64, {batch, limit}, -1),
                     broadcast(zero, {batch, 1, classes}), scores > minScore};
  Tensor picks = builder.loop(initial, goesOn, pickBest)[1], isValid = picks >= 0;
  picks = maximum(picks, 0);
  Tensor found = options.clipsBoxes ? clamp(boxesAt(picks), 0, 1) : boxesAt(picks);
  return {select(expandDims(isValid, -1), found, 0),
          select(isValid, takeAlongLast(reshape(scores, {batch, count * classes}), picks), 0),
          cast(picks % classes, DType::F32), reduceAway(Binary::Add, cast(isValid, DType::I32), 1)};
}

Tensor listPicksOfEachClass(Tensor boxes, Tensor scores, const SuppressionOptions &options) {
  Builder &builder = scores.builder();
  Dim classes = scores.dim(1), lists = scores.dim(0) * classes, room = lists * options.limit;
  Tensor zero = builder.integer(DType::I32, 0), rows = builder.full(DType::I32, {room, 3}, 0);
  if (room == 0)
    return cast(rows, DType::I64);
  boxes = reshape(stopGradient(boxes), {boxes.dim(0) * boxes.dim(1), 4});
  scores = reshape(stopGradient(scores), {lists, scores.dim(2)});
  Tensors found = repeat(lists, {rows, zero}, [&](Tensor list, llvm::ArrayRef<Tensor> state) {
    Tensor image = list / classes;
    // Few of a detector's boxes pass the threshold, so the rounds look at those alone.
    Tensor all = gather(scores, list, 0),
           passed = placesOf(all > cast(options.minScore, all.dtype()));
    PickedBoxes picks = nonMaxSuppression(gather(boxes, toIndices(image) * all.size() + passed, 0),
                                          gather(all, passed, 0), options);
    Tensor own = stack({broadcast(image, options.limit), broadcast(list % classes, options.limit),
                        cast(gather(passed, picks.indices, 0), DType::I32)},
                       1);
    // The next list overwrites what follows the last pick.
    return Tensors{updateSlice(state[0], own, {state[1], zero}), state[1] + picks.count};
  });
  return cast(sliceAxis(found[0], 0, 0, countedSize(found[1], room)), DType::I64);
}

} // namespace ingot
