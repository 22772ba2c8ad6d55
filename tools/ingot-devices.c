// Lists the devices for `ingot devices`, with the code that a model's library chooses one by. It is
// a program of its own so that `ingot` needs no OpenCL, and so that a driver's LLVM meets no other.

#include "runtime/opencl/devices.h"

#include <stdio.h>
#include <stdlib.h>

static void printDevice(size_t index, const struct DeviceInfo *device) {
  enum { kKiB = 1 << 10, kMiB = 1 << 20 };
  const char *otherKind = isCpu(device) ? "CPU" : "accelerator";
  printf("%zu: %s\n", index, device->name);
  printf("   %s, %u compute units at %u MHz, %s\n", isGpu(device) ? "GPU" : otherKind,
         device->computeUnits, device->megahertz, device->hasDoubles ? "float64" : "no float64");
  printf("   %zu MiB of memory, buffers up to %zu MiB, work-groups up to %zu with %zu KiB\n",
         (size_t)(device->memoryBytes / kMiB), (size_t)(device->allocationBytes / kMiB),
         device->groupSize, (size_t)(device->localBytes / kKiB));
  printf("   %s, driver %s\n", device->platformName, device->driver);
}

int main(void) {
  struct Error error = {0};
  size_t count = 0;
  struct DeviceInfo *devices = rankDevices(&error, &count);
  if (!devices) {
    fprintf(stderr, "error: %s\n", error.message);
    return EXIT_FAILURE;
  }
  for (size_t i = 0; i < count; ++i)
    printDevice(i, &devices[i]);
  free(devices);
  return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
