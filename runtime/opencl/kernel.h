// One variant of a kernel, ready to be launched.

#ifndef INGOT_RUNTIME_OPENCL_KERNEL_H
#define INGOT_RUNTIME_OPENCL_KERNEL_H

#include "runtime/opencl/error.h"
#include "runtime/opencl/plan.h"

struct Device;

struct BuiltKernel {
  const struct VariantEntry *variant;
  /// One for each of its stages.
  cl_kernel *stages;
  bool isTuned;
};

struct Operand {
  cl_mem buffer;
  /// The elements in front of the tensor.
  cl_ulong skip;
};

/// `built` has the variant's source. Even after a failure, the caller releases `kernel`.
bool createKernel(struct Error *error, cl_program built, const struct VariantEntry *variant,
                  struct BuiltKernel *kernel);
void releaseKernel(struct BuiltKernel *kernel);

/// A stage that needs many registers may allow smaller work-groups than its device does. Finds the
/// least such limit that is too small for its stage, or else SIZE_MAX.
bool findGroupLimit(struct Error *error, cl_device_id device, const struct BuiltKernel *kernel,
                    size_t *limit);

/// Enqueues the stages for a launch, on the device's `operands`.
bool enqueueKernel(struct Error *error, struct Device *device, const struct BuiltKernel *kernel,
                   const struct Step *step, bool isTimed);

#endif
