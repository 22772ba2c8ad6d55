// Uses the models of sizes.py through their classes.

#include "expect.h"
#include "grid.h"
#include "rows.h"
#include "stream.h"

#include <cstring>
#include <vector>

int main() {
  static_assert(grid_instance::rows_lowest == 0 && grid_instance::columns_highest == 5);
  EXPECT(grid_instance::x_shape(3, 2)[0] == 2 && grid_instance::pairs_count(3, 2) == 3);

  grid_instance grid;
  std::vector<float> x = {1, -2, 3, 4, -5, -6}, pairs(3);
  std::vector<float> kept(
      grid_instance::kept_count(grid_instance::columns_highest, grid_instance::rows_highest));
  std::array<int64_t, grid_instance::kept_shape_count> keptShape{};
  EXPECT(grid.run(3, 2, x, pairs, kept, keptShape) == INGOT_OK);
  EXPECT(pairs[2] == -11 && keptShape[0] == 3 && kept[2] == 4);
  EXPECT(grid.run(4, 2, x, pairs, kept, keptShape) == INGOT_INVALID_ARGUMENT);
  EXPECT(std::strstr(grid.last_error(), "'x'"));
  EXPECT(grid.run(6, 1, x, pairs, kept, keptShape) == INGOT_INVALID_ARGUMENT);
  EXPECT(std::strstr(grid.last_error(), "'columns'"));

  rows_instance rows;
  std::vector<int32_t> numbers = {1, 2, 3, 4}, sums(4);
  EXPECT(rows.run(2, 2, numbers, sums) == INGOT_OK && sums[3] == 7);

  stream_instance stream;
  float total = 0;
  std::array<float, 2> noise{};
  for (int round = 0; round < 3; ++round)
    EXPECT(stream.run(3, x.data(), &total, noise.data()) == INGOT_OK && total == 2 &&
           stream.reset() == INGOT_OK);
}
