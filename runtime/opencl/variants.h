// Chooses each kernel's variant for a device, and builds the program of those.

#ifndef INGOT_RUNTIME_OPENCL_VARIANTS_H
#define INGOT_RUNTIME_OPENCL_VARIANTS_H

#include "runtime/opencl/shared.h"

/// As far as can be told before it is built.
static inline bool fitsDevice(const struct VariantEntry *variant, const struct DeviceInfo *device) {
  return variant->groupSize <= device->groupSize && variant->localBytes <= device->localBytes;
}

/// Sets `variants` and `program`. A kernel gets the winner that the cache has for it, or else its
/// default, or else the first fallback whose work-groups the driver allows it.
bool buildVariants(struct Error *error, struct Shared *shared);

/// Has the cache keep a kernel's fastest candidate on a device.
void keepWinner(const struct DeviceInfo *device, const struct KernelEntry *kernel,
                const struct VariantEntry *winner);

#endif
