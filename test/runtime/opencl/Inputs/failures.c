#include "both.h"
#include "doubles.h"
#include "gpu.h"
#include "spy.h"

#include <string.h>

static float x[512] = {512};
static const char *message;

static ingot_status useBoth(void) {
  float y[2] = {0};
  both_model *model = NULL;
  ingot_status status = both_create(NULL, &model);
  EXPECT((status == INGOT_OK) == (model != NULL));
  if (model)
    status = both_run(model, x, y);
  EXPECT(status != INGOT_OK || (y[0] == 1 && y[1] == 2));
  message = both_last_error(model);
  both_destroy(model);
  EXPECT(spy.liveObjects == 0);
  return status;
}

/// The size that a right call asks for; zero if it leaves that to the device.
static size_t groupsOfGpuFamily(void) {
  float y[2] = {0};
  gpu_model *model = NULL;
  EXPECT(gpu_create(NULL, &model) == INGOT_OK);
  EXPECT(gpu_run(model, x, y) == INGOT_OK && y[0] == 1 && y[1] == 2);
  gpu_destroy(model);
  EXPECT(spy.liveObjects == 0);
  return spy.largestGroup;
}

static void pretend(cl_device_info question, cl_ulong answer) {
  spy = (struct Spy){.question = question, .answer = answer};
}

static void testBuildLog(void) {
  spy = (struct Spy){.spoilsSource = true};
  EXPECT(useBoth() == INGOT_DEVICE_ERROR);
  EXPECT(strstr(message, "do not build") && strstr(message, "no_such_type"));
}

static void testFamilies(void) {
  pretend(CL_DEVICE_TYPE, CL_DEVICE_TYPE_CPU);
  EXPECT(useBoth() == INGOT_OK && spy.largestGroup == 1);
  pretend(CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU);
  EXPECT(useBoth() == INGOT_OK && spy.largestGroup == 64);

  // Work-groups fit the driver's limit for each kernel, and the device's own limits.
  pretend(CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU);
  spy.kernelGroupLimit = 32;
  EXPECT(useBoth() == INGOT_OK && spy.largestGroup == 32);
  spy = (struct Spy){.kernelGroupLimit = 16};
  EXPECT(groupsOfGpuFamily() == 0);
  pretend(CL_DEVICE_MAX_WORK_GROUP_SIZE, 32);
  EXPECT(groupsOfGpuFamily() == 32);
  pretend(CL_DEVICE_LOCAL_MEM_SIZE, 16);
  EXPECT(groupsOfGpuFamily() == 0);
}

static void testLimits(void) {
  doubles_model *model = NULL;
  pretend(CL_DEVICE_DOUBLE_FP_CONFIG, 0);
  EXPECT(doubles_create(NULL, &model) == INGOT_DEVICE_ERROR);
  EXPECT(strstr(doubles_last_error(NULL), "cl_khr_fp64"));
  EXPECT(useBoth() == INGOT_OK);

  pretend(CL_DEVICE_MAX_MEM_ALLOC_SIZE, 1024);
  EXPECT(useBoth() == INGOT_OUT_OF_RESOURCES && strstr(message, "the largest"));
  pretend(CL_DEVICE_GLOBAL_MEM_SIZE, 1024);
  EXPECT(useBoth() == INGOT_OUT_OF_RESOURCES && strstr(message, "bytes of memory"));
  pretend(CL_DEVICE_MAX_PARAMETER_SIZE, 16);
  EXPECT(useBoth() == INGOT_DEVICE_ERROR && strstr(message, "arguments"));
  pretend(CL_DEVICE_COMPILER_AVAILABLE, 0);
  EXPECT(useBoth() == INGOT_DEVICE_ERROR && strstr(message, "compile"));
  spy = (struct Spy){.question = CL_DEVICE_VERSION, .text = "OpenCL 1.1 Mesa"};
  EXPECT(useBoth() == INGOT_DEVICE_ERROR && strstr(message, "older than OpenCL 1.2"));
  spy = (struct Spy){.question = CL_DEVICE_VERSION, .text = "OpenCL 1.2"};
  EXPECT(useBoth() == INGOT_OK);
  spy = (struct Spy){.question = CL_DEVICE_PROFILE, .text = "EMBEDDED_PROFILE"};
  EXPECT(useBoth() == INGOT_DEVICE_ERROR && strstr(message, "64-bit integers"));
}

static void testEveryCall(void) {
  spy = (struct Spy){0};
  EXPECT(useBoth() == INGOT_OK);
  size_t calls = spy.calls;
  size_t survived = 0;
  for (size_t call = 1; call <= calls; ++call) {
    spy = (struct Spy){.failingCall = call};
    ingot_status status = useBoth();
    survived += status == INGOT_OK;
    EXPECT(status == INGOT_OK || (status == INGOT_OUT_OF_RESOURCES && strstr(message, "memory")));
  }
  // The question about float64, and the two calls that load the cached program.
  EXPECT(survived == 3);
}

int main(void) {
  testBuildLog();
  testFamilies();
  testLimits();
  testEveryCall();
  return 0;
}
