#include "averages.h"
#include "spy.h"

#include <pthread.h>
#include <string.h>

// The batch is run in pieces of every compiled size.
enum { kRows = 38, kColumns = 512, kThreads = 4 };

static float x[kRows][kColumns];

static void expectAverages(float y[kRows][2]) {
  for (int row = 0; row < kRows; ++row)
    EXPECT(y[row][0] == (float)row && y[row][1] == (float)(2 * row));
}

static void *useInstance(void *options) {
  averages_model *model = NULL;
  EXPECT(averages_create(options, &model) == INGOT_OK);
  for (int round = 0; round < 20; ++round) {
    float y[kRows][2] = {{0}};
    EXPECT(averages_run(model, kRows, *x, *y) == INGOT_OK);
    expectAverages(y);
  }
  EXPECT(averages_run(model, 0, NULL, NULL) == INGOT_OK);
  EXPECT(averages_run(model, 1, *x, NULL) == INGOT_INVALID_ARGUMENT);
  EXPECT(averages_run(model, -1, *x, *x) == INGOT_INVALID_ARGUMENT);
  averages_destroy(model);
  return NULL;
}

static void testThreads(cl_device_id device) {
  ingot_options options = INGOT_OPTIONS_INIT;
  options.opencl_device = device;
  pthread_t threads[kThreads];
  for (int i = 0; i < kThreads; ++i)
    EXPECT(pthread_create(&threads[i], NULL, useInstance, i % 2 ? &options : NULL) == 0);
  for (int i = 0; i < kThreads; ++i)
    EXPECT(pthread_join(threads[i], NULL) == 0);
}

static void testBuffers(cl_context context, cl_device_id device) {
  float y[kRows][2];
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_mem input = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof x, x, NULL);
  cl_mem output = clCreateBuffer(context, 0, sizeof y, NULL, NULL);
  ingot_options options = INGOT_OPTIONS_INIT;
  options.opencl_queue = queue;
  averages_model *model = NULL;
  EXPECT(averages_create(&options, &model) == INGOT_OK);
  EXPECT(averages_run_cl(model, kRows, input, output) == INGOT_OK);
  EXPECT(averages_run_cl(model, kRows + 1, input, output) == INGOT_INVALID_ARGUMENT);
  EXPECT(strstr(averages_last_error(model), "'x' is too small"));

  averages_model *stranger = NULL;
  EXPECT(averages_create(NULL, &stranger) == INGOT_OK);
  EXPECT(averages_run_cl(stranger, kRows, input, output) == INGOT_INVALID_ARGUMENT);
  EXPECT(strstr(averages_last_error(stranger), "context"));
  averages_destroy(stranger);
  averages_destroy(model);

  EXPECT(clEnqueueReadBuffer(queue, output, CL_TRUE, 0, sizeof y, y, 0, NULL, NULL) == CL_SUCCESS);
  expectAverages(y);
  clReleaseMemObject(input);
  clReleaseMemObject(output);
  clReleaseCommandQueue(queue);
}

static void testBadOptions(cl_context context, cl_device_id device) {
  ingot_options options = INGOT_OPTIONS_INIT;
  averages_model *model = NULL;
  options.opencl_index = 1000;
  EXPECT(averages_create(&options, &model) == INGOT_INVALID_ARGUMENT);
  options.opencl_queue =
      clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
  EXPECT(averages_create(&options, &model) == INGOT_INVALID_ARGUMENT);
  EXPECT(strstr(averages_last_error(NULL), "in order"));
  clReleaseCommandQueue(options.opencl_queue);
}

int main(void) {
  for (int row = 0; row < kRows; ++row)
    x[row][row] = (float)(row * kColumns);
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  EXPECT(clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS);
  EXPECT(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  testThreads(device);
  testBuffers(context, device);
  testBadOptions(context, device);
  clReleaseContext(context);
  return 0;
}
