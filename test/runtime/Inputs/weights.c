/* weights RIGHT WRONG X Y: gives a model its weights in each way, and computes Y from X. */

#include "dense.h"
#include "expect.h"

#include <string.h>

static float x[20 * 300], y[20 * 50], again[20 * 50];
static uint64_t contents[1 << 14];

static void expectRefusal(ingot_options options, const char *text) {
  dense_model *model;
  EXPECT(dense_create(&options, &model) == INGOT_INVALID_ARGUMENT && !model);
  EXPECT(strstr(dense_last_error(NULL), text));
}

static void run(ingot_options options, float *result) {
  dense_model *model;
  EXPECT(dense_create(&options, &model) == INGOT_OK && dense_run(model, x, result) == INGOT_OK);
  dense_destroy(model);
}

static size_t readFile(const char *path, void *data, size_t room) {
  FILE *file = fopen(path, "rb");
  EXPECT(file);
  size_t bytes = fread(data, 1, room, file);
  fclose(file);
  return bytes;
}

int main(int argc, char **argv) {
  EXPECT(argc == 5 && readFile(argv[3], x, sizeof x) == sizeof x);
  ingot_options options = INGOT_OPTIONS_INIT;
  expectRefusal(options, "--external-weights");
  options.weights_path = "absent";
  expectRefusal(options, "missing");
  options.weights_path = "/";
  expectRefusal(options, "cannot be mapped");
  options.weights_path = argv[2];
  expectRefusal(options, "another library");
  options.weights_path = argv[1];
  run(options, y);

  /* A program from before these fields has a shorter struct. */
  options.size = offsetof(ingot_options, weights_path);
  expectRefusal(options, "--external-weights");
  options.size = sizeof options;

  options.weights = contents;
  options.weights_size = readFile(argv[1], contents, sizeof contents);
  expectRefusal(options, "either");
  options.weights_path = NULL;
  run(options, again);
  EXPECT(memcmp(y, again, sizeof y) == 0);
  contents[1000] ^= 1;
  expectRefusal(options, "damaged");
  options.weights = (char *)contents + 1;
  expectRefusal(options, "aligned");
  options.weights_size -= 1;
  expectRefusal(options, "cut short");

  FILE *output = fopen(argv[4], "wb");
  return !output || fwrite(y, sizeof y, 1, output) != 1;
}
