#ifndef INGOT_RUNTIME_OPENCL_BUILD_H
#define INGOT_RUNTIME_OPENCL_BUILD_H

#include "runtime/opencl/devices.h"
#include "runtime/opencl/plan.h"

/// Builds a family's program, from the cache if it is there. Null after a failure.
cl_program buildFamily(struct Error *error, cl_context context, const struct DeviceInfo *device,
                       const struct Family *family);

#endif
