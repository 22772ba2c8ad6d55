// The part of an instance that lives on an OpenCL device. Only a library with a `program.plan` has
// these functions. They report a failure through `modelFail`.

#ifndef INGOT_RUNTIME_DEVICE_H
#define INGOT_RUNTIME_DEVICE_H

#include "runtime/program.h"

struct Device;

/// `options->weights` is set, wherever the weights are.
ingot_status deviceCreate(const ingot_options *options, struct Device **result);
void deviceDestroy(struct Device *device);

/// These copy a whole variable. To write null is to write zeros.
ingot_status deviceRead(struct Model *model, const struct Slot *slot, void *data);
ingot_status deviceWrite(struct Model *model, const struct Slot *slot, const void *data);

struct Device *modelDevice(struct Model *model);

#endif
