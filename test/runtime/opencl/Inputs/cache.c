// Runs a model, and prints how often it was built from source. With an argument, the driver refuses
// every binary.

#include "cached.h"
#include "spy.h"

int main(int argc, char **argv) {
  (void)argv;
  spy.refusesBinaries = argc > 1;
  static const float kRow[512] = {512};
  float y[2];
  cached_model *model = NULL;
  EXPECT(cached_create(NULL, &model) == INGOT_OK);
  EXPECT(cached_run(model, kRow, y) == INGOT_OK && y[0] == 1 && y[1] == 2);
  cached_destroy(model);
  printf("%zu\n", spy.compiles);
  return 0;
}
