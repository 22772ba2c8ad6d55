#include "runtime/opencl/devices.h"

#include <CL/cl_ext.h>
#include <stdlib.h>
#include <string.h>

enum { kMaxPlatforms = 32, kMaxDevices = 64, kMaxDimensions = 16 };

/// The text is "OpenCL MAJOR.MINOR", and then anything that the vendor likes.
static bool isOlder(const char *version, const char *least) {
  return strncmp(version, least, strlen(least)) < 0;
}

/// Null after a failure. The caller frees it.
static char *listExtensions(struct Error *error, cl_device_id id) {
  size_t bytes = 0;
  char *names = CL_CALL(error, clGetDeviceInfo, id, CL_DEVICE_EXTENSIONS, 0, NULL, &bytes)
                    ? allocateZeroed(error, bytes + 1, 1)
                    : NULL;
  if (names && CL_CALL(error, clGetDeviceInfo, id, CL_DEVICE_EXTENSIONS, bytes, names, NULL))
    return names;
  free(names);
  return NULL;
}

struct Query {
  cl_device_info name;
  size_t size;
  void *answer;
};
#define QUERY(name, answer) {CL_DEVICE_##name, sizeof(answer), (void *)&(answer)}

/// The list ends with a query that has no place for its answer.
static bool ask(struct Error *error, cl_device_id id, const struct Query *query) {
  for (; query->answer; ++query)
    if (!CL_CALL(error, clGetDeviceInfo, id, query->name, query->size, query->answer, NULL))
      return false;
  return true;
}

static bool askIdentity(struct Error *error, struct DeviceInfo *info) {
  const struct Query queries[] = {
      {CL_DEVICE_PLATFORM, sizeof(cl_platform_id), (void *)&info->platform},
      {CL_DRIVER_VERSION, sizeof info->driver, info->driver},
      QUERY(TYPE, info->type),
      QUERY(NAME, info->name),
      QUERY(VERSION, info->version),
      {0},
  };
  return ask(error, info->id, queries) &&
         CL_CALL(error, clGetPlatformInfo, info->platform, CL_PLATFORM_NAME,
                 sizeof info->platformName, info->platformName, NULL);
}

static bool askCapacity(struct Error *error, struct DeviceInfo *info) {
  size_t itemSizes[kMaxDimensions] = {0};
  cl_bool isIntegrated = 0;
  const struct Query queries[] = {
      QUERY(MAX_COMPUTE_UNITS, info->computeUnits),
      QUERY(MAX_CLOCK_FREQUENCY, info->megahertz),
      QUERY(GLOBAL_MEM_SIZE, info->memoryBytes),
      QUERY(MAX_MEM_ALLOC_SIZE, info->allocationBytes),
      QUERY(LOCAL_MEM_SIZE, info->localBytes),
      QUERY(MAX_WORK_GROUP_SIZE, info->groupSize),
      QUERY(MAX_WORK_ITEM_SIZES, itemSizes),
      QUERY(MAX_PARAMETER_SIZE, info->argumentBytes),
      QUERY(HOST_UNIFIED_MEMORY, isIntegrated),
      {0},
  };
  if (!ask(error, info->id, queries))
    return false;
  info->isIntegrated = isIntegrated;
  if (itemSizes[0] < info->groupSize)
    info->groupSize = itemSizes[0];
  return true;
}

static bool askArithmetic(struct Error *error, struct DeviceInfo *info, const char *extensions) {
  cl_device_fp_config halves = 0;
  cl_device_fp_config floats = 0;
  if (!ask(error, info->id, (struct Query[]){QUERY(SINGLE_FP_CONFIG, floats), {0}}) ||
      (strstr(extensions, "cl_khr_fp16") &&
       !ask(error, info->id, (struct Query[]){QUERY(HALF_FP_CONFIG, halves), {0}})))
    return false;
  const cl_device_fp_config exact = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST;
  info->hasExactHalves = (halves & exact) == exact;
  info->roundsDivision = floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
  info->hasIntegerDots =
      strstr(extensions, "cl_khr_integer_dot_product") && !isOlder(info->version, "OpenCL 3.0");

  // Some drivers refuse the question where the answer is no.
  cl_device_fp_config doubles = 0;
  cl_int code =
      clGetDeviceInfo(info->id, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles, NULL);
  info->hasDoubles = code == CL_SUCCESS && doubles != 0;
  return true;
}

static bool findFlaw(struct Error *error, struct DeviceInfo *info, const char *extensions) {
  cl_bool isAvailable = 0;
  cl_bool hasCompiler = 0;
  cl_bool isLittleEndian = 0;
  char profile[kMaxDeviceText] = "";
  const struct Query queries[] = {
      QUERY(AVAILABLE, isAvailable),
      QUERY(COMPILER_AVAILABLE, hasCompiler),
      QUERY(ENDIAN_LITTLE, isLittleEndian),
      QUERY(PROFILE, profile),
      {0},
  };
  if (!ask(error, info->id, queries))
    return false;
  // Every kernel takes its offsets as `ulong`, which the embedded profile may lack.
  bool hasLongs = strcmp(profile, "EMBEDDED_PROFILE") != 0 || strstr(extensions, "cles_khr_int64");
  if (!isAvailable)
    info->flaw = "is not available";
  else if (!hasCompiler)
    info->flaw = "cannot compile kernels";
  else if (!isLittleEndian)
    info->flaw = "is big-endian";
  else if (isOlder(info->version, "OpenCL 1.2"))
    info->flaw = "is older than OpenCL 1.2";
  else if (!hasLongs)
    info->flaw = "has no 64-bit integers";
  return true;
}

bool cutsLoopsShort(const struct DeviceInfo *info) { return strstr(info->name, "llvmpipe"); }

bool describeDevice(struct Error *error, cl_device_id id, struct DeviceInfo *info) {
  *info = (struct DeviceInfo){.id = id};
  char *extensions = listExtensions(error, id);
  bool isKnown = extensions && askIdentity(error, info) && askCapacity(error, info) &&
                 askArithmetic(error, info, extensions) && findFlaw(error, info, extensions);
  free(extensions);
  return isKnown;
}

bool checkUsable(struct Error *error, const struct DeviceInfo *info) {
  return !info->flaw || failFormatted(error, INGOT_DEVICE_ERROR, "%s %s", info->name, info->flaw);
}

/// Vendors count units in their own ways: an integrated GPU may claim more than a far faster card.
static bool isBetter(const struct DeviceInfo *a, const struct DeviceInfo *b) {
  if (isGpu(a) != isGpu(b))
    return isGpu(a);
  if (a->isIntegrated != b->isIntegrated)
    return b->isIntegrated;
  return (uint64_t)a->computeUnits * a->megahertz > (uint64_t)b->computeUnits * b->megahertz;
}

/// Inserts a platform's devices among the `*count` that are ranked already.
static void addPlatform(struct Error *error, cl_platform_id platform, struct DeviceInfo *ranked,
                        size_t *count) {
  cl_device_id ids[kMaxDevices];
  cl_uint found = 0;
  cl_int code = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, kMaxDevices, ids, &found);
  if (code == CL_DEVICE_NOT_FOUND || !isSuccess(error, code, "clGetDeviceIDs"))
    return;
  for (size_t i = 0; i < found && i < kMaxDevices && *count < kMaxDevices; ++i) {
    struct DeviceInfo info;
    if (!describeDevice(error, ids[i], &info) || !checkUsable(error, &info))
      continue;
    size_t place = (*count)++;
    for (; place > 0 && isBetter(&info, &ranked[place - 1]); --place)
      ranked[place] = ranked[place - 1];
    ranked[place] = info;
  }
}

struct DeviceInfo *rankDevices(struct Error *error, size_t *count) {
  cl_platform_id platforms[kMaxPlatforms];
  cl_uint found = 0;
  cl_int code = clGetPlatformIDs(kMaxPlatforms, platforms, &found);
  if (code == CL_PLATFORM_NOT_FOUND_KHR || (code == CL_SUCCESS && found == 0)) {
    failWith(error, INGOT_DEVICE_ERROR,
             "there is no OpenCL platform; install your device's OpenCL driver, or "
             "pocl-opencl-icd to run on the processor");
    return NULL;
  }
  struct DeviceInfo *ranked = isSuccess(error, code, "clGetPlatformIDs")
                                  ? allocateZeroed(error, kMaxDevices, sizeof *ranked)
                                  : NULL;
  if (!ranked)
    return NULL;

  // One broken driver must not hide the devices of the others.
  struct Error skipped = {0};
  *count = 0;
  for (size_t i = 0; i < found && i < kMaxPlatforms; ++i)
    addPlatform(&skipped, platforms[i], ranked, count);
  if (*count > 0)
    return ranked;
  free(ranked);
  failWith(&skipped, INGOT_DEVICE_ERROR, "no OpenCL platform has a device");
  failWith(error, skipped.status, skipped.message);
  return NULL;
}
