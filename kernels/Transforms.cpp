#include "kernels/Transforms.h"

#include "dialect/Winograd.h"
#include "kernels/Taps.h"

namespace ingot {

static Elements multiply(const Winograd::Matrix &matrix, const Elements &vector) {
  Elements result;
  for (const auto &row : matrix) {
    // A weight of one saves the first multiplication.
    const double *unit = llvm::find(row, 1.0);
    Element sum = unit == row.end() ? Element() : vector[unit - row.begin()];
    for (auto [weight, x] : llvm::zip_equal(row, vector)) {
      if (weight == 0 || &weight == unit)
        continue;
      if (!sum)
        sum = x * weight;
      else if (std::abs(weight) == 1)
        sum = weight > 0 ? sum + x : sum - x;
      else
        sum = multiplyAdd(x, x.number(weight), sum);
    }
    result.push_back(sum);
  }
  return result;
}

/// `M X M'`, handed over a row at a time so that few values are live.
static void transformTile(const Winograd::Matrix &matrix,
                          llvm::function_ref<Element(int64_t, int64_t)> x,
                          llvm::function_ref<void(int64_t, const Elements &)> takeRow) {
  int64_t span = std::ssize(matrix.front());
  llvm::SmallVector<Elements> rows(matrix.size());
  for (int64_t column : llvm::seq(span)) {
    Elements values;
    for (int64_t row : llvm::seq(span))
      values.push_back(x(row, column));
    for (auto [row, value] : llvm::zip_equal(rows, multiply(matrix, values)))
      row.push_back(value);
  }
  for (int64_t row : llvm::seq(std::ssize(rows)))
    takeRow(row, multiply(matrix, rows[row]));
}

void transformInput(Emitter &emitter, WinogradInputOp op, const Index &tile, const Index &channel) {
  Dims shape = shapeOf(op.getTiles());
  Dim tiles = shapeOf(op.getResult())[1], channels = shape[3];
  int64_t span = shape[1].value();
  Winograd winograd(span - Winograd::kTaps + 1);
  auto load = [&](int64_t row, int64_t column) {
    return emitter.at(op.getTiles(), ((tile * span + row) * span + column) * channels + channel);
  };
  transformTile(winograd.input, load, [&](int64_t row, const Elements &values) {
    for (int64_t column : llvm::seq(span))
      emitter.finish(op, (tile + (row * span + column) * tiles) * channels + channel,
                     values[column]);
  });
}

void transformOutput(Code &code, Emitter &emitter, WinogradOutputOp op, const Index &tile,
                     const Index &channel) {
  Dims shape = shapeOf(op.getResult());
  auto side = static_cast<int64_t>(op.getTile());
  int64_t span = Winograd::spanOf(side);
  Dim tiles = shapeOf(op.getProducts())[1], height = shape[1], width = shape[2],
      channels = shape[3];
  Shape grid = {ceilDiv(height, side), ceilDiv(width, side)};
  Winograd winograd(side);
  auto [image, place] = locatePixel(code, tile, grid);
  auto load = [&](int64_t row, int64_t column) {
    return emitter.at(op.getProducts(),
                      (tile + (row * span + column) * tiles) * channels + channel);
  };
  // Tiles at the far edges reach past the result.
  transformTile(winograd.output, load, [&](int64_t row, const Elements &values) {
    Index y = place[0] * side + row;
    code.branch(code.isWithin(y, height), [&] {
      for (int64_t column : llvm::seq(side)) {
        Index x = place[1] * side + column;
        code.branch(code.isWithin(x, width), [&] {
          emitter.finish(op, ((image * height + y) * width + x) * channels + channel,
                         values[column]);
        });
      }
    });
  });
}

} // namespace ingot
