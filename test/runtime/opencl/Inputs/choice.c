#include "doubles.h"
#include "spy.h"

/// The device that an instance gets, and computes the right result on; null if there is none.
static cl_device_id chosen(ingot_options options) {
  double x[512] = {512};
  double y[2] = {0};
  doubles_model *model = NULL;
  if (doubles_create(&options, &model) == INGOT_OK)
    EXPECT(doubles_run(model, x, y) == INGOT_OK && y[0] == 1 && y[1] == 2);
  doubles_destroy(model);
  EXPECT(spy.liveObjects == 0);
  return model ? spy.device : NULL;
}

int main(void) {
  const ingot_options any = INGOT_OPTIONS_INIT;
  cl_device_id best = chosen(any);
  cl_device_id next = chosen((ingot_options){.size = sizeof any, .opencl_index = 1});
  EXPECT(best && next && best != next);

  // Memory of its own counts for more than units and clock.
  spy = (struct Spy){.question = CL_DEVICE_HOST_UNIFIED_MEMORY, .oddDevice = next};
  EXPECT(chosen(any) == next);

  // The default gives way if it cannot take the model, but a device that was asked for does not.
  spy = (struct Spy){.question = CL_DEVICE_DOUBLE_FP_CONFIG, .oddDevice = best};
  EXPECT(chosen(any) == next);
  EXPECT(!chosen((ingot_options){.size = sizeof any, .opencl_device = best}));
  spy = (struct Spy){.question = CL_DEVICE_GLOBAL_MEM_SIZE, .answer = 1, .oddDevice = best};
  EXPECT(!chosen(any));

  // A processor gets a work-item for each task, unless it would cut their long loops short.
  spy = (struct Spy){0};
  EXPECT(chosen(any) && spy.largestGroup == 1);
  spy = (struct Spy){.question = CL_DEVICE_NAME, .text = "llvmpipe (LLVM 15.0.6, 256 bits)"};
  EXPECT(chosen(any) && spy.largestGroup > 1);

  // A second instance does not try the failed build again.
  spy = (struct Spy){.spoilsSource = true, .oddDevice = best};
  doubles_model *first = NULL;
  doubles_model *second = NULL;
  EXPECT(doubles_create(NULL, &first) == INGOT_OK && doubles_create(NULL, &second) == INGOT_OK);
  EXPECT(spy.device == next && spy.compiles == 2);
  doubles_destroy(first);
  doubles_destroy(second);
  return 0;
}
