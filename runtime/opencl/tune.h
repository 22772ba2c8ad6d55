// Times a kernel's candidates, in the middle of a call: on its own inputs, at its own sizes.

#ifndef INGOT_RUNTIME_OPENCL_TUNE_H
#define INGOT_RUNTIME_OPENCL_TUNE_H

#include "runtime/opencl/instance.h"

/// Whether a launch is the first of its kernel since `NAME_cl_tune` that tells candidates apart.
bool needsTuning(const struct Device *device, const struct Step *step);

/// Gives the instance the fastest candidate for the launch that has the device's `operands`. It
/// changes none of them. The queue must have finished.
bool tuneKernel(struct Error *error, struct Device *device, const struct Step *step);

#endif
