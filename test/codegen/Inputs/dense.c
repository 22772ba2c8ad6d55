/* Runs y = tanh(x w) on the floats in one file, and writes the result to another. */

#include "dense.h"

#include <stdio.h>

int main(int argc, char **argv) {
  static float x[20 * 30], y[20 * 50];
  dense_model *model;
  FILE *input = argc == 3 ? fopen(argv[1], "rb") : NULL;
  FILE *output = input ? fopen(argv[2], "wb") : NULL;
  if (!output || fread(x, sizeof x, 1, input) != 1)
    return 1;
  if (dense_create(NULL, &model) == INGOT_UNSUPPORTED_CPU) {
    puts(dense_last_error(NULL));
    return 3;
  }
  return dense_run(model, x, y) != INGOT_OK || fwrite(y, sizeof y, 1, output) != 1;
}
