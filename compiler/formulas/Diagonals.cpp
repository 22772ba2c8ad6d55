#include "compiler/formulas/Diagonals.h"

#include "compiler/formulas/Common.h"

namespace ingot {

namespace {
/// A band in matrices of a given size.
struct PlacedBand : Band {
  /// Reports a band that does not fit. False after any error.
  bool verify(Builder &builder) const {
    return require(builder, !findShapeProblem(Shape{rows, columns}),
                   "needs a valid number of rows and columns") &&
           require(builder, ((lower > -rows) | (lower == 0)) & ((upper < columns) | (upper == 0)),
                   "has a diagonal outside a matrix of " + toString(Shape{rows, columns}));
  }

  int64_t count() const { return upper - lower + 1; }
  Dim length(int64_t d) const {
    return minimum(rows + std::min<int64_t>(d, 0), columns - std::max<int64_t>(d, 0));
  }
  Dim longest() const { return length(std::clamp<int64_t>(0, lower, upper)); }
  /// The padding before a diagonal in its row.
  Dim margin(int64_t d) const {
    bool isRight = (d < 0 || alignsUpperRight) && (d > 0 || alignsLowerRight);
    return isRight ? longest() - length(d) : 0;
  }
  /// The last axes of the packed form.
  Shape packedShape() const { return count() == 1 ? Shape{longest()} : Shape{count(), longest()}; }

  Dim rows, columns;
};
} // namespace

Tensor diagonalNumbers(Builder &builder, Dim rows, Dim columns) {
  return builder.iota(DType::I64, columns, 0) - builder.iota(DType::I64, {rows, 1}, 0);
}

Tensor bandPart(Tensor x, Tensor below, Tensor above) {
  Tensor d = diagonalNumbers(x.builder(), x.dim(-2), x.dim(-1));
  below = toIndices(below);
  above = toIndices(above);
  return select(((below < 0) | (-d <= below)) & ((above < 0) | (d <= above)), x, 0);
}

Tensor diagonalsOf(Tensor x, const Band &diagonals, Tensor padding) {
  PlacedBand band = {diagonals, x.dim(-2), x.dim(-1)};
  if (!band.verify(x.builder()))
    return x;
  Tensor flat = reshape(x, joined({x.shape().drop_back(2), band.rows * band.columns}));
  Tensors rows;
  for (int64_t d = band.upper; d >= band.lower; --d) {
    Tensor diagonal =
        takeEvenly(flat, -1, d >= 0 ? d : -d * band.columns, band.length(d), band.columns + 1);
    rows.push_back(padAxis(diagonal, padding, -1, band.margin(d),
                           band.longest() - band.length(d) - band.margin(d)));
  }
  return rows.size() == 1 ? rows.front() : stack(rows, -2);
}

Tensor withDiagonals(Tensor matrices, Tensor packed, const Band &diagonals) {
  Builder &builder = matrices.builder();
  PlacedBand band = {diagonals, matrices.dim(-2), matrices.dim(-1)};
  if (!band.verify(builder))
    return matrices;
  Shape expected = joined({matrices.shape().drop_back(2), band.packedShape()});
  packed = conform(packed, expected);
  if (packed.shape() != Dims(expected))
    return builder.fail("needs diagonals of shape " + toString(expected) + ", not " +
                        toString(packed.shape()));
  // Where each diagonal would have the element of column zero, in the flattened band.
  Shape origins;
  for (int64_t d = band.upper; d >= band.lower; --d)
    origins.push_back((band.upper - d) * band.longest() + band.margin(d) - std::max<int64_t>(d, 0));
  Tensor row = static_cast<double>(band.upper) - diagonalNumbers(builder, band.rows, band.columns);
  Tensor sources = gather(builder.sizes(DType::I64, origins), row, 0) +
                   builder.iota(DType::I64, band.columns, 0);
  packed = reshape(packed, joined({matrices.shape().drop_back(2), product(band.packedShape())}));
  return select((row >= 0) & (row < static_cast<double>(band.count())), gather(packed, sources, -1),
                matrices);
}

Tensor bandMatrices(Tensor packed, const Band &diagonals, std::optional<Dim> rows,
                    std::optional<Dim> columns, Tensor padding) {
  Dim leastRows = packed.dim(-1) - std::min<int64_t>(diagonals.upper, 0);
  Dim leastColumns = packed.dim(-1) + std::max<int64_t>(diagonals.lower, 0);
  if (!rows && !columns)
    rows = columns = maximum(leastRows, leastColumns);
  PlacedBand band = {diagonals, rows.value_or(leastRows), columns.value_or(leastColumns)};
  if (!band.verify(packed.builder()))
    return packed;
  Dims batch = packed.shape().drop_back(std::min(band.packedShape().size(), packed.shape().size()));
  return withDiagonals(broadcast(padding, joined({batch, band.rows, band.columns})), packed, band);
}

} // namespace ingot
