#include "runtime/opencl/shared.h"

#include "runtime/opencl/lock.h"
#include "runtime/opencl/variants.h"
#include "runtime/program.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/// Under the driver's lock. That is held through a build, so threads that start together build
/// once.
static struct Shared *everyShared;

static bool describeQueue(struct Error *error, cl_command_queue queue, cl_context *context,
                          struct DeviceInfo *device) {
  cl_device_id id = NULL;
  cl_command_queue_properties properties = 0;
  if (!CL_CALL(error, clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, sizeof(cl_context),
               (void *)context, NULL) ||
      !CL_CALL(error, clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, sizeof(cl_device_id),
               (void *)&id, NULL) ||
      !CL_CALL(error, clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, sizeof properties,
               &properties, NULL))
    return false;
  if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
    return failWith(error, INGOT_INVALID_ARGUMENT,
                    "options.opencl_queue must run its commands in order");
  return describeDevice(error, id, device);
}

static const struct Family *chooseFamily(const struct DeviceInfo *device) {
  const struct Plan *plan = program.plan;
  if (plan->gpu.prelude && (!plan->cpu.prelude || !isCpu(device) || cutsLoopsShort(device)))
    return &plan->gpu;
  if (cutsLoopsShort(device))
    fprintf(stderr,
            "warning: %s ends long loops early, so large tensors get wrong results; compile "
            "without --schedules cpu\n",
            device->name);
  return &plan->cpu;
}

static bool checkBufferSize(struct Error *error, const struct DeviceInfo *device, uint64_t bytes) {
  return bytes <= device->allocationBytes ||
         failFormatted(error, INGOT_OUT_OF_RESOURCES,
                       "the model needs a buffer of %" PRIu64
                       " bytes, but the largest on %s has %" PRIu64,
                       bytes, device->name, device->allocationBytes);
}

static bool checkLimits(struct Error *error, const struct DeviceInfo *device,
                        const struct Family *family) {
  const struct Plan *plan = program.plan;
  if (!checkUsable(error, device))
    return false;
  if (plan->usesDoubles && !device->hasDoubles)
    return failFormatted(error, INGOT_DEVICE_ERROR,
                         "the model computes with float64, but %s has no cl_khr_fp64; choose "
                         "another device",
                         device->name);
  if (plan->argumentBytes > device->argumentBytes)
    return failFormatted(error, INGOT_DEVICE_ERROR,
                         "a kernel has %zu bytes of arguments, but %s allows %zu; compile the "
                         "model with --no-fusion",
                         plan->argumentBytes, device->name, device->argumentBytes);
  uint64_t total = family->workspaceBytes;
  if (!checkBufferSize(error, device, total))
    return false;
  for (size_t i = 0; i < plan->allocationCount; ++i) {
    if (!checkBufferSize(error, device, plan->allocations[i].bytes))
      return false;
    total += plan->allocations[i].bytes;
  }
  return total <= device->memoryBytes ||
         failFormatted(error, INGOT_OUT_OF_RESOURCES,
                       "the model needs %" PRIu64 " bytes of memory, but %s has %" PRIu64, total,
                       device->name, device->memoryBytes);
}

static bool openContext(struct Error *error, struct Shared *shared) {
  if (shared->given) {
    if (CL_CALL(error, clRetainContext, shared->given))
      shared->context = shared->given;
    return shared->context;
  }
  cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                        (cl_context_properties)shared->device.platform, 0};
  cl_int code = CL_SUCCESS;
  shared->context = clCreateContext(properties, 1, &shared->device.id, NULL, NULL, &code);
  return isSuccess(error, code, "clCreateContext");
}

static bool uploadWeights(struct Error *error, struct Shared *shared, const char *weights) {
  const struct Plan *plan = program.plan;
  cl_int code = CL_SUCCESS;
  for (size_t i = 0; i < plan->allocationCount && code == CL_SUCCESS; ++i) {
    const struct Allocation *part = &plan->allocations[i];
    if (part->space == SpaceWeights)
      shared->weights[i] = clCreateBuffer(shared->context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                                          part->bytes, (void *)(weights + part->offset), &code);
  }
  return isSuccess(error, code, "clCreateBuffer");
}

static bool setUp(struct Error *error, struct Shared *shared, const char *weights) {
  shared->family = chooseFamily(&shared->device);
  return checkLimits(error, &shared->device, shared->family) && openContext(error, shared) &&
         (program.plan->kernelCount == 0 || buildVariants(error, shared)) &&
         uploadWeights(error, shared, weights);
}

static void destroyShared(struct Shared *shared) {
  for (size_t i = 0; i < program.plan->allocationCount; ++i)
    if (shared->weights[i])
      clReleaseMemObject(shared->weights[i]);
  if (shared->program)
    clReleaseProgram(shared->program);
  if (shared->context)
    clReleaseContext(shared->context);
  free((void *)shared->variants);
  free(shared);
}

static struct Shared *findOrCreate(struct Error *error, cl_context given,
                                   const struct DeviceInfo *device, const char *weights) {
  for (struct Shared *shared = everyShared; shared; shared = shared->next)
    if (shared->given == given && shared->device.id == device->id)
      return shared;

  struct Shared *shared =
      allocateZeroed(error, 1, sizeof *shared + program.plan->allocationCount * sizeof(cl_mem));
  if (!shared)
    return NULL;
  *shared = (struct Shared){.next = everyShared, .given = given, .device = *device};
  if (setUp(error, shared, weights))
    return everyShared = shared;
  destroyShared(shared);
  return NULL;
}

/// The best device that can take the model; if none can, the error is the best one's. A shortage
/// ends the search, since it may pass, and a model should not move to a slow device by chance.
static struct Shared *findDefault(struct Error *error, const struct DeviceInfo *ranked,
                                  size_t count, const char *weights) {
  for (struct Shared *shared = everyShared; shared; shared = shared->next)
    if (shared->isDefault)
      return shared;
  struct Error first = {0};
  for (size_t i = 0; i < count; ++i) {
    struct Error attempt = {0};
    struct Shared *shared = findOrCreate(&attempt, NULL, &ranked[i], weights);
    if (shared) {
      shared->isDefault = true;
      return shared;
    }
    failWith(&first, attempt.status, attempt.message);
    if (attempt.status != INGOT_DEVICE_ERROR)
      break;
  }
  failWith(error, first.status, first.message);
  return NULL;
}

static struct Shared *findByIndex(struct Error *error, size_t index, const char *weights) {
  size_t count = 0;
  struct DeviceInfo *ranked = rankDevices(error, &count);
  if (!ranked)
    return NULL;
  struct Shared *shared = NULL;
  if (index == 0)
    shared = findDefault(error, ranked, count, weights);
  else if (index < count)
    shared = findOrCreate(error, NULL, &ranked[index], weights);
  else
    failFormatted(error, INGOT_INVALID_ARGUMENT,
                  "there is no OpenCL device %zu; `ingot devices` numbers them from 0 to %zu",
                  index, count - 1);
  free(ranked);
  return shared;
}

static struct Shared *followOptions(struct Error *error, const ingot_options *options) {
  if (!options->opencl_queue && !options->opencl_device)
    return findByIndex(error, options->opencl_index, options->weights);
  cl_context given = NULL;
  struct DeviceInfo device;
  bool isKnown = options->opencl_queue
                     ? describeQueue(error, options->opencl_queue, &given, &device)
                     : describeDevice(error, options->opencl_device, &device);
  return isKnown ? findOrCreate(error, given, &device, options->weights) : NULL;
}

struct Shared *acquireShared(struct Error *error, const ingot_options *options) {
  lockDriver();
  struct Shared *shared = followOptions(error, options);
  if (shared)
    ++shared->users;
  unlockDriver();
  return shared;
}

void releaseShared(struct Shared *shared) {
  lockDriver();
  if (--shared->users == 0) {
    struct Shared **link = &everyShared;
    while (*link != shared)
      link = &(*link)->next;
    *link = shared->next;
    destroyShared(shared);
  }
  unlockDriver();
}
