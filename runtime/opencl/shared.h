// What the instances on one device have in common: a context, the program, and the weights.

#ifndef INGOT_RUNTIME_OPENCL_SHARED_H
#define INGOT_RUNTIME_OPENCL_SHARED_H

#include "runtime/opencl/devices.h"
#include "runtime/opencl/plan.h"

struct Shared {
  struct Shared *next;
  size_t users;
  /// The context of the app's queue; null if the library made its own.
  cl_context given;
  /// Whether options that name no device have led to it.
  bool isDefault;

  struct DeviceInfo device;
  cl_context context;
  const struct Family *family;
  /// The variant of each kernel that the program has.
  const struct VariantEntry **variants;
  /// Null for a model with no kernels.
  cl_program program;
  /// One for each of the plan's allocations; null for those that are not weights.
  cl_mem weights[];
};

/// For the device that the options choose. Null after a failure.
struct Shared *acquireShared(struct Error *error, const ingot_options *options);
void releaseShared(struct Shared *shared);

#endif
