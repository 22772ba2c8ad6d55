// The machine's OpenCL devices, and their limits.

#ifndef INGOT_RUNTIME_OPENCL_DEVICES_H
#define INGOT_RUNTIME_OPENCL_DEVICES_H

#include "runtime/opencl/error.h"

enum { kMaxDeviceText = 512 };

struct DeviceInfo {
  cl_device_id id;
  cl_platform_id platform;
  cl_device_type type;
  char name[kMaxDeviceText], version[kMaxDeviceText], driver[kMaxDeviceText];
  char platformName[kMaxDeviceText];
  cl_uint computeUnits, megahertz;
  cl_ulong memoryBytes, allocationBytes, localBytes;
  size_t groupSize, argumentBytes;
  bool hasDoubles, roundsDivision;
  /// Whether it has `cl_khr_fp16` with denormals and rounding to nearest.
  bool hasExactHalves;
  /// Whether it has `cl_khr_integer_dot_product`, and the OpenCL 3.0 that this needs.
  bool hasIntegerDots;
  /// Whether its memory is the host's.
  bool isIntegrated;
  /// Why no model can run on it, to follow its name; null if some can.
  const char *flaw;
};

bool describeDevice(struct Error *error, cl_device_id id, struct DeviceInfo *info);
/// Fails with the device's flaw, if it has one.
bool checkUsable(struct Error *error, const struct DeviceInfo *info);

/// Gives the usable devices, of which there is at least one, best first. The caller frees them.
struct DeviceInfo *rankDevices(struct Error *error, size_t *count);

/// Whether a work-item's loops just end after 65,535 rounds in all, as on Mesa's llvmpipe.
bool cutsLoopsShort(const struct DeviceInfo *info);

static inline bool isGpu(const struct DeviceInfo *info) { return info->type & CL_DEVICE_TYPE_GPU; }
static inline bool isCpu(const struct DeviceInfo *info) {
  return !isGpu(info) && (info->type & CL_DEVICE_TYPE_CPU);
}

#endif
