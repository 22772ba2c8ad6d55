#define _POSIX_C_SOURCE 200809L // For setenv

#include "spy.h"
#include "tuned.h"

#include <string.h>

enum { kRows = 70, kDepth = 530, kColumns = 35 };

static float a[kRows][kDepth];
static float b[kDepth][kColumns];
static float expected[kRows][kColumns];

struct Trials {
  size_t count, kept;
  /// One that has larger work-groups than the default.
  size_t wide;
};

static void note(void *context, const char *kernel, const char *candidate, double seconds,
                 int isKept) {
  struct Trials *trials = context;
  EXPECT(*kernel && *candidate && seconds > 0);
  trials->kept = isKept ? trials->count : trials->kept;
  trials->wide = strstr(candidate, "by 256") ? trials->count : trials->wide;
  ++trials->count;
}

static void expectSteps(tuned_model *model, int steps) {
  static float total[kRows][kColumns];
  EXPECT(tuned_read_variable(model, "total", total, sizeof total) == INGOT_OK);
  for (int row = 0; row < kRows; ++row)
    for (int column = 0; column < kColumns; ++column)
      EXPECT(total[row][column] == (float)steps * expected[row][column]);
}

static void drawOperands(void) {
  for (int k = 0; k < kDepth; ++k) {
    for (int column = 0; column < kColumns; ++column)
      b[k][column] = (float)(rand() % 7 - 3);
    for (int row = 0; row < kRows; ++row) {
      a[row][k] = (float)(rand() % 7 - 3);
      for (int column = 0; column < kColumns; ++column)
        expected[row][column] += a[row][k] * b[k][column];
    }
  }
}

/// Takes a step in which the candidate `winner` seems the fastest.
static struct Trials tune(tuned_model *model, size_t winner) {
  struct Trials trials = {0};
  spy.compiles = 0;
  spy.fastCompile = winner + 1;
  EXPECT(tuned_cl_tune(model, note, &trials) == INGOT_OK && tuned_step(model, *a, *b) == INGOT_OK);
  EXPECT(trials.kept == winner);
  return trials;
}

int main(int argc, char **argv) {
  EXPECT(argc == 2);
  drawOperands();
  tuned_model *model = NULL;
  EXPECT(tuned_create(NULL, &model) == INGOT_OK && tuned_init(model) == INGOT_OK);
  setenv("INGOT_CACHE_DIR", argv[1], 1);
  struct Trials trials = tune(model, 0);
  for (size_t winner = 1; winner < trials.count; ++winner) {
    tune(model, winner);
    expectSteps(model, (int)winner + 1);
  }
  tune(model, trials.wide);
  tuned_destroy(model);
  EXPECT(spy.liveObjects == 0);

  spy = (struct Spy){0};
  EXPECT(tuned_create(NULL, &model) == INGOT_OK && tuned_init(model) == INGOT_OK);
  EXPECT(tuned_step(model, *a, *b) == INGOT_OK && spy.largestGroup == 256);
  expectSteps(model, 1);
  tuned_destroy(model);
  return 0;
}
