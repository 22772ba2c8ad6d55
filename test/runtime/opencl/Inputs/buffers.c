#include "adder.h"
#include "reread.h"
#include "spy.h"

#include <math.h>
#include <string.h>

static cl_context context;
static ingot_options options = INGOT_OPTIONS_INIT;

static cl_mem createInput(const float *values, size_t count) {
  return clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, count * sizeof *values,
                        (void *)values, NULL);
}

static bool holds(cl_mem buffer, const void *expected, size_t bytes) {
  char actual[64];
  return clEnqueueReadBuffer(options.opencl_queue, buffer, CL_TRUE, 0, bytes, actual, 0, NULL,
                             NULL) == CL_SUCCESS &&
         memcmp(actual, expected, bytes) == 0;
}

/// The batch is run in two pieces.
static void testWriteOnly(void) {
  const float x[] = {1, 2, 4, 3, 5, 6, 8, 7, 9, 10};
  const float running[] = {-1, -3, -4, -7, -5, -11, -8, -15, -9, -19};
  const float negated[] = {-1, -2, -4, -3, -5, -6, -8, -7, -9, -10};
  const int32_t order[] = {1, 0, 0, 1, 1, 0, 0, 1, 1, 0};
  cl_mem input = createInput(x, 10);
  cl_mem outputs[3];
  for (int i = 0; i < 3; ++i)
    outputs[i] = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof x, NULL, NULL);
  reread_model *model = NULL;
  EXPECT(reread_create(&options, &model) == INGOT_OK);

  cl_event done = NULL;
  spy = (struct Spy){0};
  EXPECT(reread_run_cl_async(model, 5, input, outputs[0], outputs[1], outputs[2], &done) ==
         INGOT_OK);
  EXPECT(spy.waits == 0 && clWaitForEvents(1, &done) == CL_SUCCESS);
  clReleaseEvent(done);
  EXPECT(holds(outputs[0], negated, sizeof x) && holds(outputs[1], running, sizeof x));
  EXPECT(holds(outputs[2], order, sizeof x));

  EXPECT(reread_run_cl_async(model, 0, NULL, NULL, NULL, NULL, &done) == INGOT_OK && done);
  clReleaseEvent(done);
  EXPECT(reread_run_cl_async(model, 5, input, input, outputs[1], outputs[2], &done) ==
             INGOT_INVALID_ARGUMENT &&
         !done);
  EXPECT(strstr(reread_last_error(model), "'negated' is read-only"));
  reread_destroy(model);
}

static float totalOf(adder_model *model) {
  float total[2];
  EXPECT(adder_read_variable(model, "total", total, sizeof total) == INGOT_OK);
  return total[0];
}

static void testChecks(void) {
  cl_mem good = createInput((float[]){1, 1}, 2);
  cl_mem bad = createInput((float[]){1, NAN}, 2);
  adder_model *model = NULL;
  EXPECT(adder_create(&options, &model) == INGOT_OK);
  // A variable's first value is waited for, if a check may keep it back.
  EXPECT(adder_init_cl_async(model, bad, NULL) == INGOT_CHECK_FAILED);
  EXPECT(adder_step_cl_async(model, good, NULL) == INGOT_UNSET_VARIABLE);
  EXPECT(adder_init_cl_async(model, good, NULL) == INGOT_OK);

  spy = (struct Spy){0};
  EXPECT(adder_step_cl_async(model, good, NULL) == INGOT_OK);
  EXPECT(adder_step_cl_async(model, bad, NULL) == INGOT_OK);
  EXPECT(adder_step_cl_async(model, good, NULL) == INGOT_OK && spy.waits == 0);
  EXPECT(adder_cl_finish(model) == INGOT_CHECK_FAILED && totalOf(model) == 2);
  EXPECT(strstr(adder_last_error(model), "'guard'") && adder_cl_finish(model) == INGOT_OK);

  // A call that waits tells of the failure too.
  EXPECT(adder_step_cl_async(model, bad, NULL) == INGOT_OK);
  EXPECT(adder_step_cl(model, good) == INGOT_CHECK_FAILED && totalOf(model) == 2);
  EXPECT(adder_step_cl(model, good) == INGOT_OK && totalOf(model) == 3);
  adder_destroy(model);
}

int main(void) {
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  EXPECT(clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS);
  EXPECT(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS);
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  options.opencl_queue = clCreateCommandQueue(context, device, 0, NULL);
  testWriteOnly();
  testChecks();
  return 0;
}
