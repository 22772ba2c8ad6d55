// Runs the steps of a function. They only fill the queue, so a call waits once, at its end, unless
// a branch, a Print or a size that depends on data needs a value.
//
// A check that fails sets a word on the device. Kernels that write variables look at it first, and
// the host sees it whenever it next waits.

#include "runtime/opencl/instance.h"
#include "runtime/opencl/timers.h"

#include <stdlib.h>

struct Call {
  struct Error error;
  struct Device *device;
  char *flags;
  /// The function, and its index in the interface.
  const ingot_function *function;
  size_t index;
  const int64_t *sizes;
  void *const *arguments;
  bool areBuffers;
  /// What is running, and the first row of the batch that it takes.
  const struct Routine *routine;
  size_t row;
  /// Whether any routine so far uses the failure word.
  bool hasChecks;
};

static size_t valueOf(const struct Call *call, Formula formula) {
  return (size_t)evaluateFormula(formula, call->device->sizes);
}

/// Where the running routine's rows begin in an argument.
static size_t rowOffset(const struct Call *call, size_t argument) {
  const ingot_tensor *tensor = &call->function->arguments[argument];
  return call->row != 0 && isBatched(tensor)
             ? call->row * rowBytesOf(call->index, argument, call->sizes)
             : 0;
}

static struct Address argumentAddress(const struct Call *call, size_t argument) {
  if (call->areBuffers)
    return (struct Address){call->arguments[argument], rowOffset(call, argument)};
  const struct Place *copy = &program.plan->places[call->routine->staging + argument];
  return findAddress(call->device, copy->space, copy->offset);
}

static struct Address addressOf(const struct Call *call, const struct Place *place) {
  return place->space == SpaceArguments ? argumentAddress(call, place->offset)
                                        : findAddress(call->device, place->space, place->offset);
}

/// Finishes the queue, and learns whether a check has failed.
static bool awaitDevice(struct Call *call) {
  struct Device *device = call->device;
  device->failure = 0;
  if (call->hasChecks && call->error.status == INGOT_OK)
    enqueueRead(&call->error, device, findAddress(device, SpaceFailure, 0), sizeof device->failure,
                &device->failure);
  if (!finishQueue(&call->error, device))
    return false;
  return device->failure == 0 ||
         failWith(&call->error, INGOT_CHECK_FAILED, program.plan->messages[device->failure - 1]);
}

static bool resetFailure(struct Call *call) {
  struct Device *device = call->device;
  if (!device->needsReset || !call->hasChecks)
    return true;
  device->needsReset = false;
  return enqueueZeros(&call->error, device, findAddress(device, SpaceFailure, 0),
                      sizeof device->failure);
}

//===------------------------------------------------------------------------------------------===//
// Steps
//===------------------------------------------------------------------------------------------===//

static bool setArguments(struct Call *call, cl_kernel kernel, const struct Step *step) {
  cl_uint next = 0;
  for (size_t i = 0; i < step->placeCount; ++i) {
    const struct Place *place = &program.plan->places[step->firstPlace + i];
    struct Address address = addressOf(call, place);
    cl_ulong skip = address.offset / place->elementBytes;
    if (!CL_CALL(&call->error, clSetKernelArg, kernel, next++, sizeof(cl_mem),
                 (void *)&address.buffer) ||
        !CL_CALL(&call->error, clSetKernelArg, kernel, next++, sizeof skip, &skip))
      return false;
  }
  cl_ulong number = valueOf(call, step->number);
  return step->number == 0 ||
         CL_CALL(&call->error, clSetKernelArg, kernel, next, sizeof number, &number);
}

static bool launch(struct Call *call, const struct Step *step) {
  struct Device *device = call->device;
  const struct KernelEntry *entry = &device->shared->family->kernels[step->subject];
  cl_kernel kernel = device->kernels[step->subject];
  size_t items = valueOf(call, entry->items);
  if (items == 0)
    return true;
  cl_event event = NULL;
  return setArguments(call, kernel, step) &&
         CL_CALL(&call->error, clEnqueueNDRangeKernel, device->queue, kernel, 1, NULL, &items,
                 entry->groupSize != 0 ? &entry->groupSize : NULL, 0, NULL,
                 step->timer != 0 ? &event : NULL) &&
         (!event || addTimedEvent(&call->error, device, event, step));
}

static bool copy(struct Call *call, const struct Step *step, const struct Place places[2]) {
  struct Address from = addressOf(call, &places[0]);
  struct Address to = addressOf(call, &places[1]);
  size_t bytes = valueOf(call, places[0].usedBytes);
  if (bytes == 0 || (from.buffer == to.buffer && from.offset == to.offset))
    return true;
  cl_event event = NULL;
  return CL_CALL(&call->error, clEnqueueCopyBuffer, call->device->queue, from.buffer, to.buffer,
                 from.offset, to.offset, bytes, 0, NULL, step->timer != 0 ? &event : NULL) &&
         (!event || addTimedEvent(&call->error, call->device, event, step));
}

/// An earlier check that has failed on the device comes first.
static bool require(struct Call *call, const struct Step *step, ingot_status status) {
  return evaluateFormula(step->number, call->device->sizes) >= 0 ||
         (awaitDevice(call) &&
          failWith(&call->error, status, program.plan->messages[step->subject]));
}

static size_t countOf(const struct Call *call, const struct Place *place) {
  return valueOf(call, place->usedBytes) / place->elementBytes;
}

static size_t shownOf(const struct Call *call, const struct Step *step, const struct Place *place) {
  size_t count = countOf(call, place);
  return count < step->number ? count : step->number;
}

static bool print(struct Call *call, const struct Step *step, const struct Place *places) {
  size_t total = 0;
  for (size_t i = 0; i < step->placeCount; ++i)
    total += shownOf(call, step, &places[i]);
  // There is room for the widest type, which keeps each tensor aligned.
  uint64_t *elements = allocateZeroed(&call->error, total, sizeof *elements);
  if (!elements)
    return false;
  uint64_t *next = elements;
  for (size_t i = 0; i < step->placeCount; next += shownOf(call, step, &places[i++]))
    enqueueRead(&call->error, call->device, addressOf(call, &places[i]),
                shownOf(call, step, &places[i]) * places[i].elementBytes, next);
  bool isFine = awaitDevice(call);
  if (isFine) {
    printStart(program.plan->messages[step->subject]);
    next = elements;
    for (size_t i = 0; i < step->placeCount; next += shownOf(call, step, &places[i++]))
      printTensor(next, places[i].type, countOf(call, &places[i]), shownOf(call, step, &places[i]));
    printEnd();
  }
  free(elements);
  return isFine;
}

/// Sets `*next` if the step is a jump that is taken.
static bool runStep(struct Call *call, const struct Step *step, size_t *next) {
  const struct Place *places = &program.plan->places[step->firstPlace];
  unsigned char *predicates = call->device->predicates;
  int64_t *sizes = call->device->sizes;
  switch (step->kind) {
  case StepLaunch:
    return launch(call, step);
  case StepCopy:
    return copy(call, step, places);
  case StepPrint:
    return print(call, step, places);
  case StepTest:
    return enqueueRead(&call->error, call->device, addressOf(call, places), 1,
                       &predicates[step->subject]) &&
           awaitDevice(call);
  case StepGiveSize:
    // An earlier piece of the batch may have enqueued this entry, which must then stay untouched.
    if (sizes[step->subject] != call->sizes[step->number])
      sizes[step->subject] = call->sizes[step->number];
    return true;
  case StepDefineSize:
    return enqueueRead(&call->error, call->device, addressOf(call, places), sizeof *sizes,
                       &sizes[step->subject]) &&
           awaitDevice(call);
  case StepSendSizes:
    return enqueueWrite(&call->error, call->device, addressOf(call, places), places->bytes,
                        (char *)sizes + places->offset);
  case StepRequireArgument:
    return require(call, step, INGOT_INVALID_ARGUMENT);
  case StepRequire:
    return require(call, step, INGOT_CHECK_FAILED);
  case StepJump:
  case StepJumpUnless:
    if (step->kind == StepJump || !predicates[step->subject])
      *next = step->number;
    return true;
  case StepNeedVariable:
    return call->flags[step->number] ||
           failWith(&call->error, INGOT_UNSET_VARIABLE, program.plan->messages[step->subject]);
  default:
    call->flags[step->number] = true;
    return true;
  }
}

static bool runSteps(struct Call *call, size_t next) {
  const struct Step *steps = program.plan->steps;
  while (steps[next].kind != StepEnd) {
    const struct Step *step = &steps[next++];
    if (!runStep(call, step, &next))
      return false;
  }
  return true;
}

//===------------------------------------------------------------------------------------------===//
// Arguments
//===------------------------------------------------------------------------------------------===//

static bool checkBuffer(struct Call *call, const ingot_tensor *tensor, cl_mem buffer,
                        size_t needed) {
  size_t bytes = 0;
  cl_context context = NULL;
  if (!CL_CALL(&call->error, clGetMemObjectInfo, buffer, CL_MEM_SIZE, sizeof bytes, &bytes, NULL) ||
      !CL_CALL(&call->error, clGetMemObjectInfo, buffer, CL_MEM_CONTEXT, sizeof(cl_context),
               (void *)&context, NULL))
    return false;
  if (context != call->device->shared->context)
    return failWith(&call->error, INGOT_INVALID_ARGUMENT,
                    "a buffer is not of the instance's context; give a queue of the buffer's "
                    "context in options.opencl_queue");
  return bytes >= needed || failFormatted(&call->error, INGOT_INVALID_ARGUMENT,
                                          "the buffer for '%s' is too small", tensor->name);
}

static bool checkBuffers(struct Call *call, size_t batch) {
  for (size_t i = 0; i < call->function->input_count + call->function->output_count; ++i) {
    const ingot_tensor *tensor = &call->function->arguments[i];
    size_t bytes = rowBytesOf(call->index, i, call->sizes) * (isBatched(tensor) ? batch : 1);
    if (bytes != 0 && !checkBuffer(call, tensor, call->arguments[i], bytes))
      return false;
  }
  return true;
}

/// Moves the routine's rows of the feeds to the device, or those of the fetches from it.
static bool transfer(struct Call *call, bool fetches) {
  const ingot_function *function = call->function;
  size_t end = function->input_count + (fetches ? function->output_count : 0);
  for (size_t i = fetches ? function->input_count : 0; i < end && !call->areBuffers; ++i) {
    size_t bytes = valueOf(call, program.plan->places[call->routine->staging + i].usedBytes);
    if (bytes == 0 || (call->row != 0 && !isBatched(&function->arguments[i])))
      continue;
    struct Address address = argumentAddress(call, i);
    char *data = (char *)call->arguments[i] + rowOffset(call, i);
    if (!(fetches ? enqueueRead(&call->error, call->device, address, bytes, data)
                  : enqueueWrite(&call->error, call->device, address, bytes, data)))
      return false;
  }
  return true;
}

static void enqueueBatch(struct Call *call, size_t batch) {
  const struct Plan *plan = program.plan;
  for (size_t i = 0; i < plan->routineCount; ++i) {
    const struct Routine *routine = &plan->routines[i];
    for (; routine->function == call->index && batch - call->row >= routine->rows;
         call->row += routine->rows) {
      call->routine = routine;
      call->hasChecks |= routine->hasChecks;
      if (!resetFailure(call) || !runSteps(call, routine->openingStep) || !transfer(call, false) ||
          !runSteps(call, routine->firstStep) || !transfer(call, true))
        return;
    }
  }
}

ingot_status deviceCall(struct Model *model, size_t function, int64_t batch, const int64_t *sizes,
                        void *const *arguments, int areBuffers) {
  ingot_status status = checkCall(model, function, batch, sizes, arguments);
  if (status != INGOT_OK || batch == 0)
    return status;
  struct Call call = {.device = modelDevice(model),
                      .flags = modelStorage(model),
                      .function = &program.interface.functions[function],
                      .index = function,
                      .sizes = sizes,
                      .arguments = arguments,
                      .areBuffers = areBuffers};
  if (areBuffers && !checkBuffers(&call, (size_t)batch))
    return reportError(model, &call.error);

  enqueueBatch(&call, (size_t)batch);
  if (awaitDevice(&call))
    runSteps(&call, call.routine->finalStep);
  else
    call.device->needsReset = true;
  if (call.device->timers)
    settleTimers(&call.error, call.device);
  return reportError(model, &call.error);
}
