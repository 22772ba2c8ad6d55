#include "runtime/opencl/kernel.h"

#include "runtime/opencl/timers.h"

#include <stdlib.h>

bool createKernel(struct Error *error, cl_program built, const struct VariantEntry *variant,
                  struct BuiltKernel *kernel) {
  *kernel = (struct BuiltKernel){
      variant, (cl_kernel *)allocateZeroed(error, variant->stageCount, sizeof(cl_kernel)), false};
  cl_int code = CL_SUCCESS;
  for (size_t i = 0; kernel->stages && i < variant->stageCount && code == CL_SUCCESS; ++i)
    kernel->stages[i] = clCreateKernel(built, variant->stages[i].name, &code);
  return kernel->stages && isSuccess(error, code, "clCreateKernel");
}

void releaseKernel(struct BuiltKernel *kernel) {
  for (size_t i = 0; kernel->stages && i < kernel->variant->stageCount; ++i)
    if (kernel->stages[i])
      clReleaseKernel(kernel->stages[i]);
  free((void *)kernel->stages);
  kernel->stages = NULL;
}

bool findGroupLimit(struct Error *error, cl_device_id device, const struct BuiltKernel *kernel,
                    size_t *limit) {
  *limit = SIZE_MAX;
  for (size_t i = 0; i < kernel->variant->stageCount; ++i) {
    size_t wanted = kernel->variant->stages[i].groupSize;
    size_t allowed = wanted;
    if (wanted > 1 && !CL_CALL(error, clGetKernelWorkGroupInfo, kernel->stages[i], device,
                               CL_KERNEL_WORK_GROUP_SIZE, sizeof allowed, &allowed, NULL))
      return false;
    if (allowed < wanted && allowed < *limit)
      *limit = allowed;
  }
  return true;
}

/// Sets a kernel's arguments, one after another.
struct ArgumentWriter {
  struct Error *error;
  cl_kernel kernel;
  cl_uint next;
};

static bool addBuffer(struct ArgumentWriter *writer, cl_mem buffer) {
  return CL_CALL(writer->error, clSetKernelArg, writer->kernel, writer->next++, sizeof(cl_mem),
                 (void *)&buffer);
}

static bool addNumber(struct ArgumentWriter *writer, cl_ulong number) {
  return CL_CALL(writer->error, clSetKernelArg, writer->kernel, writer->next++, sizeof number,
                 &number);
}

static bool addArguments(struct ArgumentWriter *writer, const struct Device *device,
                         const struct StageEntry *stage, const struct Step *step) {
  for (size_t i = 0; i < step->placeCount; ++i)
    if (!addBuffer(writer, device->operands[i].buffer) ||
        !addNumber(writer, device->operands[i].skip))
      return false;
  if (stage->workspaceBytes != 0 && !addBuffer(writer, device->workspace))
    return false;
  for (size_t i = 0; i < stage->sizeCount; ++i)
    if (!addNumber(writer, (cl_ulong)device->sizes[stage->sizes[i]]))
      return false;
  return step->number == 0 ||
         addNumber(writer, (cl_ulong)evaluateFormula(step->number, device->sizes));
}

bool enqueueKernel(struct Error *error, struct Device *device, const struct BuiltKernel *kernel,
                   const struct Step *step, bool isTimed) {
  size_t launched = 0;
  for (size_t i = 0; i < kernel->variant->stageCount; ++i) {
    const struct StageEntry *stage = &kernel->variant->stages[i];
    size_t items = (size_t)evaluateFormula(stage->items, device->sizes);
    if (items == 0)
      continue;
    struct ArgumentWriter writer = {error, kernel->stages[i], 0};
    cl_event event = NULL;
    if (!addArguments(&writer, device, stage, step) ||
        !CL_CALL(error, clEnqueueNDRangeKernel, device->queue, writer.kernel, 1, NULL, &items,
                 stage->groupSize != 0 ? &stage->groupSize : NULL, 0, NULL,
                 isTimed ? &event : NULL) ||
        (event && !addTimedEvent(error, device, event, step, launched == 0)))
      return false;
    ++launched;
  }
  device->queued += launched;
  return true;
}
