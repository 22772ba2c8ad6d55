#include "runtime/opencl/instance.h"

#include "runtime/opencl/timers.h"

#include <stdlib.h>

struct Address findAddress(const struct Device *device, uint64_t space, uint64_t offset) {
  const struct Plan *plan = program.plan;
  for (size_t i = 0; i < plan->allocationCount; ++i) {
    const struct Allocation *part = &plan->allocations[i];
    if (part->space == space && offset - part->offset < part->bytes)
      return (struct Address){space == SpaceWeights ? device->shared->weights[i]
                                                    : device->buffers[i],
                              offset - part->offset};
  }
  // A tensor with no elements is nowhere.
  return (struct Address){0};
}

bool enqueueRead(struct Error *error, struct Device *device, struct Address from, size_t bytes,
                 void *data) {
  return bytes == 0 || CL_CALL(error, clEnqueueReadBuffer, device->queue, from.buffer, CL_FALSE,
                               from.offset, bytes, data, 0, NULL, NULL);
}

bool enqueueWrite(struct Error *error, struct Device *device, struct Address to, size_t bytes,
                  const void *data) {
  return bytes == 0 || CL_CALL(error, clEnqueueWriteBuffer, device->queue, to.buffer, CL_FALSE,
                               to.offset, bytes, data, 0, NULL, NULL);
}

bool enqueueZeros(struct Error *error, struct Device *device, struct Address to, size_t bytes) {
  const char zero = 0;
  return bytes == 0 || CL_CALL(error, clEnqueueFillBuffer, device->queue, to.buffer, &zero,
                               sizeof zero, to.offset, bytes, 0, NULL, NULL);
}

bool finishQueue(struct Error *error, struct Device *device) {
  device->queued = 0;
  return CL_CALL(error, clFinish, device->queue) && error->status == INGOT_OK;
}

ingot_status reportError(struct Model *model, const struct Error *error) {
  return error->status == INGOT_OK ? INGOT_OK : modelFail(model, error->status, error->message);
}

static bool openQueue(struct Error *error, struct Device *device, cl_command_queue given) {
  if (given) {
    if (CL_CALL(error, clRetainCommandQueue, given))
      device->queue = given;
    return device->queue;
  }
  cl_int code = CL_SUCCESS;
  device->queue = clCreateCommandQueue(device->shared->context, device->shared->device.id,
                                       device->timers ? CL_QUEUE_PROFILING_ENABLE : 0, &code);
  return isSuccess(error, code, "clCreateCommandQueue");
}

static bool createKernels(struct Error *error, struct Device *device) {
  const struct Shared *shared = device->shared;
  for (size_t i = 0; i < program.plan->kernelCount; ++i)
    if (!createKernel(error, shared->program, shared->variants[i], &device->kernels[i]))
      return false;
  return true;
}

static bool createBuffers(struct Error *error, struct Device *device) {
  const struct Plan *plan = program.plan;
  cl_int code = CL_SUCCESS;
  size_t workspaceBytes = device->shared->family->workspaceBytes;
  if (workspaceBytes != 0)
    device->workspace =
        clCreateBuffer(device->shared->context, CL_MEM_READ_WRITE, workspaceBytes, NULL, &code);
  for (size_t i = 0; i < plan->allocationCount && code == CL_SUCCESS; ++i)
    if (plan->allocations[i].space != SpaceWeights)
      device->buffers[i] = clCreateBuffer(device->shared->context, CL_MEM_READ_WRITE,
                                          plan->allocations[i].bytes, NULL, &code);
  return isSuccess(error, code, "clCreateBuffer");
}

static bool setUp(struct Error *error, struct Device *device, const ingot_options *options) {
  const struct Plan *plan = program.plan;
  device->needsReset = true;
  device->kernels = allocateZeroed(error, plan->kernelCount, sizeof *device->kernels);
  device->operands = allocateZeroed(error, plan->operandCount, sizeof *device->operands);
  device->buffers = (cl_mem *)allocateZeroed(error, plan->allocationCount, sizeof(cl_mem));
  device->predicates = allocateZeroed(error, plan->predicateCount, 1);
  device->sizes = allocateZeroed(error, plan->sizeCount, sizeof(int64_t));
  if (plan->timerBytes != 0)
    device->timers = createTimers(error);
  if (error->status == INGOT_OK)
    device->shared = acquireShared(error, options);
  return device->shared && openQueue(error, device, options->opencl_queue) &&
         createKernels(error, device) && createBuffers(error, device);
}

ingot_status deviceCreate(const ingot_options *options, struct Device **result) {
  struct Error error = {0};
  struct Device *device = allocateZeroed(&error, 1, sizeof *device);
  if (device && setUp(&error, device, options))
    *result = device;
  else if (device)
    deviceDestroy(device);
  return reportError(NULL, &error);
}

void deviceDestroy(struct Device *device) {
  const struct Plan *plan = program.plan;
  for (size_t i = 0; device->kernels && i < plan->kernelCount; ++i)
    releaseKernel(&device->kernels[i]);
  if (device->workspace)
    clReleaseMemObject(device->workspace);
  for (size_t i = 0; device->buffers && i < plan->allocationCount; ++i)
    if (device->buffers[i])
      clReleaseMemObject(device->buffers[i]);
  if (device->queue)
    clReleaseCommandQueue(device->queue);
  if (device->shared)
    releaseShared(device->shared);
  free(device->kernels);
  free(device->operands);
  free((void *)device->buffers);
  free(device->predicates);
  free(device->sizes);
  free(device->timers);
  free(device);
}

ingot_status deviceRead(struct Model *model, const struct Slot *slot, void *data) {
  struct Device *device = modelDevice(model);
  struct Error error = {0};
  enqueueRead(&error, device, findAddress(device, SpaceVariables, slot->offset), slot->bytes, data);
  finishQueue(&error, device);
  return reportError(model, &error);
}

ingot_status deviceWrite(struct Model *model, const struct Slot *slot, const void *data) {
  struct Device *device = modelDevice(model);
  struct Error error = {0};
  struct Address variable = findAddress(device, SpaceVariables, slot->offset);
  if (data)
    enqueueWrite(&error, device, variable, slot->bytes, data);
  else
    enqueueZeros(&error, device, variable, slot->bytes);
  finishQueue(&error, device);
  return reportError(model, &error);
}
