#ifndef INGOT_RUNTIME_OPENCL_BUILD_H
#define INGOT_RUNTIME_OPENCL_BUILD_H

#include "runtime/opencl/devices.h"

/// Builds a family's prelude and the sources that follow it. With a `digest` of them all, it comes
/// from the cache if it is there. Null after a failure.
cl_program buildProgram(struct Error *error, cl_context context, const struct DeviceInfo *device,
                        size_t count, const char **sources, const char *digest);

#endif
