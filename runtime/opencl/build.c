#include "runtime/opencl/build.h"

#include "runtime/opencl/cache.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/// Null if the driver refuses the file, as it may after an update that kept its version.
static cl_program loadProgram(cl_context context, cl_device_id device, const char *options,
                              const char *path) {
  size_t bytes = 0;
  unsigned char *binary = readCacheFile(path, &bytes);
  if (!binary)
    return NULL;
  cl_program built = clCreateProgramWithBinary(context, 1, &device, &bytes,
                                               (const unsigned char **)&binary, NULL, NULL);
  free(binary);
  if (built && clBuildProgram(built, 1, &device, options, NULL, NULL) != CL_SUCCESS) {
    clReleaseProgram(built);
    return NULL;
  }
  return built;
}

/// A program has a binary for each device of its context, and the app's context may have several.
static void saveProgram(cl_program built, cl_device_id device, const char *path) {
  enum { kMaxDevices = 64 };
  cl_device_id devices[kMaxDevices] = {0};
  size_t sizes[kMaxDevices] = {0};
  unsigned char *binaries[kMaxDevices] = {0};
  size_t listed = 0;
  if (clGetProgramInfo(built, CL_PROGRAM_DEVICES, sizeof devices, (void *)devices, &listed) ||
      clGetProgramInfo(built, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL))
    return;
  for (size_t i = 0; i < listed / sizeof(cl_device_id); ++i) {
    if (devices[i] != device || sizes[i] == 0)
      continue;
    binaries[i] = malloc(sizes[i]);
    if (binaries[i] &&
        !clGetProgramInfo(built, CL_PROGRAM_BINARIES, listed, (void *)binaries, NULL))
      writeCacheFile(path, binaries[i], sizes[i]);
    free(binaries[i]);
    return;
  }
}

static void failWithLog(struct Error *error, cl_program built, const struct DeviceInfo *device) {
  size_t bytes = 0;
  cl_int code = clGetProgramBuildInfo(built, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
  char *log = code == CL_SUCCESS ? calloc(bytes + 1, 1) : NULL;
  if (log)
    code = clGetProgramBuildInfo(built, device->id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
  failFormatted(error, INGOT_DEVICE_ERROR, "the kernels do not build for %s:\n%s", device->name,
                log && code == CL_SUCCESS ? log : "the driver gives no log");
  free(log);
}

static cl_program compileProgram(struct Error *error, cl_context context,
                                 const struct DeviceInfo *device, const char *options, size_t count,
                                 const char **sources) {
  cl_int code = CL_SUCCESS;
  cl_program built = clCreateProgramWithSource(context, (cl_uint)count, sources, NULL, &code);
  if (!isSuccess(error, code, "clCreateProgramWithSource"))
    return NULL;
  code = clBuildProgram(built, 1, &device->id, options, NULL, NULL);
  if (code == CL_BUILD_PROGRAM_FAILURE)
    failWithLog(error, built, device);
  if (isSuccess(error, code, "clBuildProgram"))
    return built;
  clReleaseProgram(built);
  return NULL;
}

enum { kMaxOptions = 128 };

static void chooseOptions(const struct DeviceInfo *device, const char *prelude,
                          char options[kMaxOptions]) {
  // Only OpenCL C 3.0 has the dot products. Some drivers print their warnings.
  bool wantsDots = device->hasIntegerDots && strstr(prelude, "integer_dot_product");
  snprintf(options, kMaxOptions, "-w -cl-std=%s%s%s", wantsDots ? "CL3.0" : "CL1.2",
           device->roundsDivision ? " -cl-fp32-correctly-rounded-divide-sqrt" : "",
           device->hasExactHalves ? " -DEXACT_HALVES" : "");
}

cl_program buildProgram(struct Error *error, cl_context context, const struct DeviceInfo *device,
                        size_t count, const char **sources, const char *digest) {
  char options[kMaxOptions];
  chooseOptions(device, sources[0], options);
  char path[kMaxPath];
  bool isCached = digest && findCacheFile(device, digest, options, path);
  cl_program built = isCached ? loadProgram(context, device->id, options, path) : NULL;
  if (built)
    return built;
  built = compileProgram(error, context, device, options, count, sources);
  if (built && isCached)
    saveProgram(built, device->id, path);
  return built;
}
