#include "compiler/formulas/Suppression.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/DataSizes.h"
#include "compiler/formulas/Sets.h"

namespace ingot {

namespace {
/// Boxes by their edges, each in a tensor of its own, so that a vector holds many boxes.
struct Edges {
  Tensor top, left, bottom, right;

  /// Takes the last axis apart.
  static Edges of(Tensor boxes) {
    auto edge = [&](Binary which, int64_t axis) {
      return binary(which, sliceAt(boxes, -1, axis), sliceAt(boxes, -1, axis + 2));
    };
    return {edge(Binary::Min, 0), edge(Binary::Min, 1), edge(Binary::Max, 0), edge(Binary::Max, 1)};
  }

  Tensor area() const { return maximum(bottom - top, 0) * maximum(right - left, 0); }
};
} // namespace

/// The intersection over union.
static Tensor overlap(const Edges &a, const Edges &b) {
  Tensor shared = Edges{maximum(a.top, b.top), maximum(a.left, b.left), minimum(a.bottom, b.bottom),
                        minimum(a.right, b.right)}
                      .area();
  return select(shared > 0, shared / (a.area() + b.area() - shared), 0);
}

namespace {
/// Suppression in each row of a matrix of scores. A candidate is a place in its row.
///
/// The picks are mostly among the best few candidates. So a pass takes a shortlist of the best that
/// are left, replays the picks so far on those, and goes on picking until none of them is left.
struct Shortlisting {
  /// `[rows, count]` candidates to their `[rows, count, 4]` boxes.
  llvm::function_ref<Tensor(Tensor)> boxesAt;
  SuppressionOptions options;
  /// A candidate's class is its remainder by this. Without a limit there is only one.
  Dim classes = 1;
  Tensor limitPerClass = {};

  /// `[rows, limit]` candidates as `i32`, with -1 after the last pick.
  Tensor pick(Tensor scores) const;

private:
  Tensor pickFrom(Tensor shortlist, Tensor isLeft, Tensor picks) const;
  Tensor withoutFullClasses(Tensor scores, Tensor picks) const;
};
} // namespace

Tensor Shortlisting::pickFrom(Tensor shortlist, Tensor isLeft, Tensor picks) const {
  Tensor zero = picks.builder().integer(DType::I32, 0), ownClass = shortlist % classes;
  Edges edges = Edges::of(boxesAt(shortlist));
  auto goesOn = [&](llvm::ArrayRef<Tensor> state) {
    return (state[0] < options.limit) & isAnyUnsettled(state[2]);
  };
  auto pickNext = [&](llvm::ArrayRef<Tensor> state) -> Tensors {
    Tensor round = state[0], earlier = lineAt(state[1], 1, round), open = state[2];
    Dim size = open.dim(1);
    Tensor first = reduce(Binary::Min, select(open, positionsAlong(open, 1, DType::I32), size), 1);
    Tensor pick =
        select(earlier >= 0, earlier, select(first < size, takeAlongLast(shortlist, first), -1));
    Tensor overlaps = overlap(edges, Edges::of(boxesAt(maximum(pick, 0))));
    Tensor isDropped = overlaps > cast(options.maxOverlap, overlaps.dtype()), taken = state[3];
    if (limitPerClass) {
      Tensor isRival = equal(ownClass, pick % classes);
      taken = taken + cast(isRival, DType::I32);
      isDropped = isRival & (isDropped | (taken >= limitPerClass));
    }
    return {round + 1, updateSlice(state[1], pick, {zero, round}),
            open & notEqual(shortlist, pick) & ~isDropped, taken};
  };
  return picks.builder().loop({zero, picks, isLeft, shortlist.filled(0)}, goesOn, pickNext)[1];
}

Tensor Shortlisting::withoutFullClasses(Tensor scores, Tensor picks) const {
  picks = expandDims(picks, 2);
  Tensor isOfClass =
      (picks >= 0) & equal(picks % classes, picks.builder().iota(DType::I32, classes, 0));
  Tensor isFull = sum(cast(isOfClass, DType::I32), 1) >= limitPerClass;
  Tensor byClass = reshape(scores, {scores.dim(0), scores.dim(1) / classes, classes});
  return reshape(select(isFull, -INFINITY, byClass), scores.shape());
}

Tensor Shortlisting::pick(Tensor scores) const {
  // Sorting a shortlist costs about as much as a few hundred rounds on it.
  constexpr int64_t kFewest = 64, kMost = 512;
  Dim rows = scores.dim(0), count = scores.dim(1);
  Dim size = minimum(count, std::clamp(2 * options.limit.highest(), kFewest, kMost));
  auto goesOn = [&](llvm::ArrayRef<Tensor> state) {
    return isAnyUnsettled((reduce(Binary::Max, state[0], 1) > -INFINITY) &
                          reduce(Binary::Or, state[1] < 0, 1));
  };
  auto pass = [&](llvm::ArrayRef<Tensor> state) -> Tensors {
    Tensor shortlist = topK(state[0], size), best = takeAlongLast(state[0], shortlist);
    Tensor picks = pickFrom(shortlist, best > -INFINITY, state[1]);
    Tensor rest = reshape(scatterByRow(flattened(state[0]), count, {rows, 1}, shortlist,
                                       best.filled(-INFINITY), std::nullopt),
                          scores.shape());
    return {limitPerClass ? withoutFullClasses(rest, picks) : rest, picks};
  };
  scores = stopGradient(scores);
  Tensor passing = select(scores > cast(options.minScore, scores.dtype()), scores, -INFINITY);
  Tensor none = scores.builder().full(DType::I32, {rows, options.limit}, -1);
  return scores.builder().loop({passing, none}, goesOn, pass)[1];
}

/// Each round looks at every box. `overlapsWith` gives their overlaps with the pick at an index.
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
  auto boxesAt = [&](Tensor places) { return gather(boxes, places, 0); };
  if (soft || options.limit == 0 || scores.size() == 0) {
    auto overlapsWith = [&](Tensor pick) {
      return overlap(Edges::of(boxes), Edges::of(boxesAt(pick)));
    };
    return pickGreedily(scores, overlapsWith, options, soft);
  }
  Tensor picks = flattened(Shortlisting{boxesAt, options}.pick(expandDims(scores, 0)));
  Tensor isPick = picks >= 0;
  picks = maximum(picks, 0);
  return {picks, reduceAll(Binary::Add, cast(isPick, DType::I32)),
          select(isPick, gather(stopGradient(scores), picks, 0), 0)};
}

PickedBoxes nonMaxSuppressionByOverlaps(Tensor overlaps, Tensor scores,
                                        const SuppressionOptions &options) {
  auto overlapsWith = [&](Tensor pick) { return flattened(lineAt(overlaps, 1, pick)); };
  return pickGreedily(scores, overlapsWith, options, std::nullopt);
}

Detections nonMaxSuppressionByClass(Tensor boxes, Tensor scores,
                                    const ClassSuppressionOptions &options) {
  Dim batch = scores.dim(0), count = scores.dim(1), classes = scores.dim(2),
      variants = boxes.dim(2);
  scores = reshape(scores, {batch, count * classes});

  // A pick is a position among an image's scores.
  auto boxesAt = [&](Tensor picks) {
    return gatherByRow(reshape(boxes, {batch * count * variants, 4}), count * variants, {batch, 1},
                       variants == 1 ? picks / classes : picks);
  };
  // Picking the best of any class in each round gives the detections in their final order.
  Tensor perClass = cast(clamp(toIndices(options.limitPerClass), 0, count), DType::I32);
  Tensor picks = Shortlisting{boxesAt, options.suppression, classes, perClass}.pick(scores),
         isValid = picks >= 0;
  picks = maximum(picks, 0);
  Tensor found = options.clipsBoxes ? clamp(boxesAt(picks), 0, 1) : boxesAt(picks);
  return {select(expandDims(isValid, -1), found, 0),
          select(isValid, takeAlongLast(scores, picks), 0), cast(picks % classes, DType::F32),
          reduceAway(Binary::Add, cast(isValid, DType::I32), 1)};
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
