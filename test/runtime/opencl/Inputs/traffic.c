#include "fills.h"
#include "large.h"
#include "layer.h"
#include "learner.h"
#include "rows.h"
#include "spy.h"

#include <math.h>
#include <string.h>

static void fill(float *values, size_t count, float value) {
  for (size_t i = 0; i < count; ++i)
    values[i] = value;
}

static void testFills(void) {
  static float x[256];
  static float zeros[256];
  static float sevens[100 * 100];
  static float noise[1000];
  static float negated[256];
  fill(x, 256, 3);
  fill(zeros, 256, 1);
  spy = (struct Spy){0};
  fills_model *model = NULL;
  EXPECT(fills_create(NULL, &model) == INGOT_OK);
  // The random stream's position, and perhaps its seed.
  EXPECT(spy.uploadedBytes <= 32);

  spy = (struct Spy){0};
  EXPECT(fills_run(model, x, zeros, sevens, noise, negated) == INGOT_OK);
  EXPECT(zeros[255] == 0 && sevens[9999] == 7 && noise[0] != noise[999] && negated[255] == -3);
  EXPECT(spy.uploadedBytes == sizeof x);
  EXPECT(spy.downloadedBytes == sizeof zeros + sizeof sevens + sizeof noise + sizeof negated);
  EXPECT(spy.waits == 1 && spy.buffers == 0);
  fills_destroy(model);
}

static void testTraining(void) {
  static float x[8 * 32];
  static float target[8 * 16];
  static float w[32 * 16];
  fill(x, sizeof x / sizeof *x, 1);
  fill(target, sizeof target / sizeof *target, 32);
  spy = (struct Spy){0};
  learner_model *model = NULL;
  EXPECT(learner_create(NULL, &model) == INGOT_OK);
  EXPECT(learner_step(model, x, target) == INGOT_UNSET_VARIABLE);
  spy = (struct Spy){0};
  EXPECT(learner_init(model) == INGOT_OK && spy.uploadedBytes == 0);

  spy = (struct Spy){0};
  EXPECT(learner_step(model, x, target) == INGOT_OK);
  EXPECT(spy.uploadedBytes == sizeof x + sizeof target);
  EXPECT(spy.downloadedBytes == sizeof(uint32_t) && spy.waits == 1 && spy.buffers == 0);
  EXPECT(learner_read_variable(model, "w", w, sizeof w) == INGOT_OK && w[0] == 1);

  // The host learns of the NaN only at the end, yet the update after the check does not happen.
  target[5] = NAN;
  spy = (struct Spy){0};
  EXPECT(learner_step(model, x, target) == INGOT_CHECK_FAILED && spy.waits == 1);
  EXPECT(strstr(learner_last_error(model), "'guard'"));
  EXPECT(learner_read_variable(model, "w", w, sizeof w) == INGOT_OK && w[5] == 1);
  EXPECT(learner_read_variable(model, "seen", target, sizeof target) == INGOT_OK);
  EXPECT(target[5] == 32);

  fill(w, sizeof w / sizeof *w, 5);
  EXPECT(learner_write_variable(model, "w", w, sizeof w) == INGOT_OK);
  EXPECT(learner_step(model, x, target) == INGOT_OK);
  EXPECT(learner_read_variable(model, "w", w, sizeof w) == INGOT_OK && w[5] == 1);
  learner_destroy(model);
}

static void testLargeState(void) {
  float sum = 0;
  large_model *model = NULL;
  spy = (struct Spy){.question = CL_DEVICE_MAX_MEM_ALLOC_SIZE, .answer = 128 << 20};
  EXPECT(large_create(NULL, &model) == INGOT_OK && large_init(model) == INGOT_OK);
  EXPECT(large_run(model, &sum) == INGOT_OK && sum == 7);
  EXPECT(spy.largestBuffer <= spy.answer && spy.uploadedBytes == 0);
  large_destroy(model);
}

static void testWeights(void) {
  float x[64] = {1};
  float first[64];
  float second[64];
  layer_model *models[2];
  spy = (struct Spy){0};
  EXPECT(layer_create(NULL, &models[0]) == INGOT_OK && layer_create(NULL, &models[1]) == INGOT_OK);
  EXPECT(spy.uploadedBytes == sizeof(float[64][64]) && spy.compiles == 1);
  EXPECT(layer_run(models[0], x, first) == INGOT_OK);
  layer_destroy(models[0]);
  EXPECT(layer_run(models[1], x, second) == INGOT_OK && first[63] == second[63] && first[63] != 0);
  layer_destroy(models[1]);
  EXPECT(spy.liveObjects == 0);
}

static void testCountedLoop(void) {
  float x[100 * 4];
  float sum[4];
  fill(x, sizeof x / sizeof *x, 2);
  rows_model *model = NULL;
  EXPECT(rows_create(NULL, &model) == INGOT_OK);
  spy = (struct Spy){0};
  EXPECT(rows_run(model, x, sum) == INGOT_OK && sum[3] == 200);
  // One launch fills in the zeros.
  EXPECT(spy.waits == 1 && spy.launches <= 101 && spy.uploadedBytes == sizeof x);
  rows_destroy(model);
}

int main(void) {
  testCountedLoop();
  testFills();
  testTraining();
  testLargeState();
  testWeights();
  return 0;
}
