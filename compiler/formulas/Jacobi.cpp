#include "compiler/formulas/Jacobi.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/LinearSystems.h"

using llvm::ArrayRef;

namespace ingot {

/// Convergence is quadratic, and takes about ten. Past this many, only rounding errors move.
constexpr int kMaxSweeps = 60;

double epsilonOf(DType dtype) {
  return dtype == DType::F64 ? std::numeric_limits<double>::epsilon()
                             : std::numeric_limits<float>::epsilon();
}

// Row `i` of the upper half is paired with row `i` of the lower half.
static Tensor upperHalf(Tensor x, int64_t axis) { return sliceAxis(x, axis, 0, x.dim(axis) / 2); }
static Tensor lowerHalf(Tensor x, int64_t axis) {
  return sliceAxis(x, axis, x.dim(axis) / 2, x.dim(axis) / 2);
}

/// Moves rows on as players move in a round-robin tournament: the first stays, and the others go
/// round. After one round fewer than there are rows, all have met and are back in their places.
static Tensor nextPairs(Tensor x, int64_t axis) {
  int64_t half = x.fixedDim(axis) / 2;
  if (half == 1)
    return x;
  return take(x,
              joinedAxes({int64_t{0}, half, axesBetween(1, half - 1),
                          axesBetween(half + 1, 2 * half), half - 1}),
              axis);
}

namespace {
/// For each pair, the rotation that diagonalises `[[first, coupling], [coupling, second]]`.
class Rotations {
public:
  Rotations(Tensor first, Tensor second, Tensor coupling, Tensor isNeeded) : isNeeded(isNeeded) {
    Tensor cotangent = (second - first) / (2 * coupling);
    Tensor tangent = 1 / (abs(cotangent) + sqrt(1 + square(cotangent)));
    tangent = select(isNeeded, select(cotangent < 0, -tangent, tangent), 0);
    Tensor secant = sqrt(1 + square(tangent));
    sine = tangent / secant;
    halfTangent = tangent / (1 + secant);
  }

  /// As corrections (Rutishauser's form): a cosine that rounds to one would lengthen the rows.
  Tensor ofRows(Tensor x) const {
    Tensor p = upperHalf(x, -2), q = lowerHalf(x, -2);
    return concat({p - sine * (q + halfTangent * p), q + sine * (p - halfTangent * q)}, -2);
  }

  Tensor isNeeded;

private:
  Tensor sine, halfTangent;
};
} // namespace

/// Sweeps over a matrix with an even number of rows. `choose` gives a round's rotations, and
/// `apply` the matrix for the next round.
static Rotated sweep(Tensor a, llvm::function_ref<Rotations(Tensor)> choose,
                     llvm::function_ref<Tensor(const Rotations &, Tensor)> apply) {
  Builder &builder = a.builder();
  Dim n = a.dim(-2);
  Dims batch = a.shape().drop_back(2);
  Tensor rotation = identityMatrices(builder, a.dtype(), batch, n, n);
  if (a.size() == 0)
    return {a, rotation};

  auto round = [&](Tensor, ArrayRef<Tensor> state) -> Tensors {
    Rotations rotations = choose(state[0]);
    return {apply(rotations, state[0]), nextPairs(rotations.ofRows(state[1]), -2),
            state[2] | rotations.isNeeded};
  };
  auto forEachPair = [&](bool value) {
    return builder.full(DType::Bool, joined({batch, n / 2, 1}), value);
  };
  Tensors done = builder.loop(
      {a, rotation, forEachPair(true), builder.integer(DType::I32, 0)},
      [](ArrayRef<Tensor> state) { return isAnyUnsettled(state[2]) & (state[3] < kMaxSweeps); },
      [&](ArrayRef<Tensor> state) {
        Tensors next = repeat(n - 1, {state[0], state[1], forEachPair(false)}, round);
        next.push_back(state[3] + 1);
        return next;
      });
  return {done[0], done[1]};
}

/// A line of zeros makes a size even. It is coupled to no other, so it is never rotated.
static Tensor evened(Tensor x, int64_t axis) { return padAxis(x, 0, axis, 0, x.dim(axis) % 2); }
static Tensor corner(Tensor x, Dim rows, Dim columns) {
  return sliceAxis(sliceAxis(x, -2, 0, rows), -1, 0, columns);
}

Rotated diagonalize(Tensor a) {
  double epsilon = epsilonOf(a.dtype());
  auto choose = [&](Tensor m) {
    Tensor diagonal = transposed(diagonalRow(m));
    Tensor first = upperHalf(diagonal, -2), second = lowerHalf(diagonal, -2);
    Tensor coupling = transposed(diagonalRow(lowerHalf(upperHalf(m, -2), -1)));
    Tensor noise = epsilon * maximum(sqrt(abs(first * second)), std::sqrt(epsilon));
    return Rotations(first, second, coupling, abs(coupling) > noise);
  };
  auto apply = [](const Rotations &rotations, Tensor m) {
    auto ofRows = [&](Tensor x) { return nextPairs(rotations.ofRows(x), -2); };
    // What rounding leaves of a coupling would be rotated for ever.
    Tensor origin = nextPairs(positionsAlong(m, -1, DType::I32), 0);
    Dim half = m.dim(-1) / 2;
    Tensor isCoupling = equal(abs(expandDims(origin, 1) - origin), half);
    return select(isCoupling, 0, ofRows(transposed(ofRows(m))));
  };
  Dim n = a.dim(-1);
  auto [matrix, rotation] = sweep(evened(evened(a, -2), -1), choose, apply);
  return {corner(matrix, n, n), corner(rotation, n, n)};
}

Rotated orthogonalizeRows(Tensor a) {
  Dim rows = a.dim(-2), columns = a.dim(-1);
  double epsilon = epsilonOf(a.dtype());
  auto choose = [&](Tensor m) {
    Tensor p = upperHalf(m, -2), q = lowerHalf(m, -2);
    Tensor first = sum(square(p), -1), second = sum(square(q), -1), coupling = sum(p * q, -1);
    // A row that is all rounding errors has no direction to settle in.
    Tensor areSignificant = minimum(first, second) > epsilon * epsilon / 16;
    Tensor noise = 2 * epsilon * sqrt(first * second);
    return Rotations(first, second, coupling, areSignificant & (abs(coupling) > noise));
  };
  auto [matrix, rotation] = sweep(evened(a, -2), choose, [](const Rotations &rotations, Tensor m) {
    return nextPairs(rotations.ofRows(m), -2);
  });
  return {corner(matrix, rows, columns), corner(rotation, rows, rows)};
}

} // namespace ingot
