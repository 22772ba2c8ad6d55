/* Uses the models of sizes.py. */

#include "types-0.1.h"

#include "expect.h"
#include "grid.h"
#include "rows.h"
#include "stream.h"

#include <string.h>

static const float x[] = {1, -2, 3, 4, -5, -6};

static void testCalls(grid_model *model) {
  /* The sizes come in the order of their flags. */
  EXPECT(grid_run_pairs_count(3, 2) == 3 && grid_run_kept_count(3, 2) == 6);
  float pairs[4] = {0, 0, 0, 99}, kept[6];
  int64_t keptShape[1], shape[2];
  EXPECT(grid_run_x_shape(3, 2, shape) == INGOT_OK && shape[0] == 2 && shape[1] == 3);
  EXPECT(grid_run(model, 3, 2, x, pairs, kept, keptShape) == INGOT_OK);
  EXPECT(pairs[0] == -1 && pairs[1] == 7 && pairs[2] == -11 && pairs[3] == 99);
  EXPECT(keptShape[0] == 3 && kept[0] == 1 && kept[1] == 3 && kept[2] == 4);

  EXPECT(grid_run(model, 5, 0, NULL, NULL, NULL, keptShape) == INGOT_OK && keptShape[0] == 0);
  EXPECT(grid_run(model, 5, 0, NULL, NULL, NULL, NULL) == INGOT_INVALID_ARGUMENT);
  EXPECT(grid_run(model, 2, 1, x, NULL, kept, keptShape) == INGOT_INVALID_ARGUMENT);
  EXPECT(grid_run(NULL, 2, 1, x, pairs, kept, keptShape) == INGOT_INVALID_ARGUMENT);

  EXPECT(grid_run(model, 0, 2, x, pairs, kept, keptShape) == INGOT_INVALID_ARGUMENT);
  EXPECT(strstr(grid_last_error(model), "'columns' is outside 1..5"));
  EXPECT(grid_run(model, 2, 9, x, pairs, kept, keptShape) == INGOT_INVALID_ARGUMENT);
  EXPECT(strstr(grid_last_error(model), "'rows' is outside 0..8"));
  EXPECT(grid_run_pairs_count(2, -1) == 0 && grid_run_x_shape(6, 1, shape) != INGOT_OK);
  EXPECT(grid_run(model, 3, 1, x, pairs, kept, keptShape) == INGOT_INVALID_ARGUMENT);
  EXPECT(strstr(grid_last_error(model), "'paired'"));
  EXPECT(grid_run(model, 2, 1, x, pairs, kept, keptShape) == INGOT_OK && keptShape[0] == 1);
}

static void testByIndex(grid_model *model) {
  const ingot_function *run = &grid_interface()->functions[0];
  EXPECT(run->input_count == 1 && run->output_count == 3);
  EXPECT(run->arguments[0].shape[0] == 8 && run->arguments[0].bytes == 8 * 5 * sizeof(float));
  const ingot_sizes *sizes = grid_sizes(0);
  EXPECT(sizes->count == 2 && strcmp(sizes->sizes[1].name, "rows") == 0 && !grid_sizes(1));
  EXPECT(sizes->sizes[0].lowest == 1 && sizes->sizes[0].highest == 5);
  EXPECT(strcmp(sizes->arguments[0].formulas[1], "columns") == 0 && !sizes->arguments[3].formulas);
  EXPECT(!sizes->arguments[1].is_bound && sizes->arguments[2].is_bound);

  float pairs[2], kept[4];
  int64_t keptShape[1], values[] = {1, 4};
  size_t count = 0;
  EXPECT(grid_argument_shape(0, 2, 0, values, NULL, &count) == INGOT_OK && count == 4);
  EXPECT(grid_argument_shape(0, 4, 0, values, NULL, &count) == INGOT_INVALID_ARGUMENT);
  void *arguments[] = {(void *)x, pairs, kept, keptShape};
  EXPECT(grid_call_sized(model, 0, 0, values, arguments) == INGOT_OK && pairs[1] == 7);
  EXPECT(grid_call(model, 0, 0, arguments) == INGOT_INVALID_ARGUMENT);
}

/* The batch is run in pieces of every compiled size. */
static void testBatch(void) {
  enum { kRows = 38, kLength = 3 };
  int32_t numbers[kRows][kLength], sums[kRows][kLength];
  for (int i = 0; i < kRows * kLength; ++i)
    numbers[i / kLength][i % kLength] = i / kLength;
  rows_model *model = NULL;
  EXPECT(rows_create(NULL, &model) == INGOT_OK);
  EXPECT(rows_run_sums_count(kRows, kLength) == kRows * kLength);
  EXPECT(rows_run(model, kRows, kLength, *numbers, *sums) == INGOT_OK);
  for (int row = 0; row < kRows; ++row)
    EXPECT(sums[row][0] == row && sums[row][2] == 3 * row);
  EXPECT(rows_run(model, 0, 6, NULL, NULL) == INGOT_OK);
  EXPECT(rows_run(model, kRows, 0, NULL, NULL) == INGOT_OK);
  EXPECT(rows_run(model, -1, 1, *numbers, *sums) == INGOT_INVALID_ARGUMENT);
  rows_destroy(model);
}

static void testReset(void) {
  ingot_options options = INGOT_OPTIONS_INIT;
  options.seed = 7;
  stream_model *model = NULL;
  EXPECT(stream_create(&options, &model) == INGOT_OK);
  float total, first[2], noise[2];
  EXPECT(stream_run(model, 3, x, &total, first) == INGOT_OK && total == 2);
  EXPECT(stream_run(model, 2, x, &total, noise) == INGOT_CHECK_FAILED);
  EXPECT(strstr(stream_last_error(model), "--size past"));
  EXPECT(stream_run(model, 1, x, &total, noise) == INGOT_OK && total == 3 && noise[0] != first[0]);
  EXPECT(stream_reset(model) == INGOT_OK && stream_reset(NULL) == INGOT_INVALID_ARGUMENT);
  EXPECT(stream_run(model, 2, x, &total, noise) == INGOT_OK && total == -1);
  EXPECT(memcmp(noise, first, sizeof noise) == 0);
  stream_destroy(model);
}

#ifdef OPENCL
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

/* A buffer needs room for the call's sizes only. */
static void testBuffers(void) {
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  int32_t numbers[] = {1, 2, 3, 4}, sums[4];
  cl_mem input = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers, NULL);
  cl_mem output = clCreateBuffer(context, 0, sizeof sums, NULL, NULL);
  ingot_options options = INGOT_OPTIONS_INIT;
  options.opencl_queue = queue;
  rows_model *model = NULL;
  EXPECT(rows_create(&options, &model) == INGOT_OK);
  EXPECT(rows_run_cl(model, 2, 2, input, output) == INGOT_OK);
  clEnqueueReadBuffer(queue, output, CL_TRUE, 0, sizeof sums, sums, 0, NULL, NULL);
  EXPECT(sums[0] == 1 && sums[1] == 3 && sums[2] == 3 && sums[3] == 7);
  EXPECT(rows_run_cl(model, 2, 0, NULL, NULL) == INGOT_OK);
  EXPECT(rows_run_cl(model, 2, 3, input, output) == INGOT_INVALID_ARGUMENT);
  EXPECT(strstr(rows_last_error(model), "'x' is too small"));
  rows_destroy(model);
  clReleaseMemObject(input);
  clReleaseMemObject(output);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}
#endif

int main(void) {
  grid_model *model = NULL;
  EXPECT(grid_create(NULL, &model) == INGOT_OK);
  testCalls(model);
  testByIndex(model);
  grid_destroy(model);
  testBatch();
  testReset();
#ifdef OPENCL
  testBuffers();
#endif
}
