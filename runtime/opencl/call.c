// Runs the steps of a function. They only fill the queue, so a call waits once, at its end, unless
// a branch, a loop, a Print or a size needs a value that depends on data.
//
// A check that fails sets a word on the device. Kernels that write variables look at it first, and
// the host sees it whenever it next waits.

#include "runtime/opencl/instance.h"
#include "runtime/opencl/timers.h"
#include "runtime/opencl/tune.h"

#include <stdlib.h>

/// A long loop waits after this many launches, which bounds the queue and shows a failed check.
enum { kMaxQueued = 1 << 16 };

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

static const struct Place *copyOf(const struct Call *call, size_t argument) {
  return &program.plan->places[call->routine->staging + argument];
}

/// Whether kernels work on the caller's own buffer.
static bool isInPlace(const struct Call *call, size_t argument) {
  return call->areBuffers && !copyOf(call, argument)->isReadBack;
}

static struct Address argumentAddress(const struct Call *call, size_t argument) {
  if (isInPlace(call, argument))
    return (struct Address){call->arguments[argument], rowOffset(call, argument)};
  const struct Place *copy = copyOf(call, argument);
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

static bool launch(struct Call *call, const struct Step *step, const struct Place *places) {
  struct Device *device = call->device;
  for (size_t i = 0; i < step->placeCount; ++i) {
    struct Address address = addressOf(call, &places[i]);
    device->operands[i] = (struct Operand){address.buffer, address.offset / places[i].elementBytes};
  }
  // After a failed check a kernel may do nothing, in no time.
  if (needsTuning(device, step) && !(awaitDevice(call) && tuneKernel(&call->error, device, step)))
    return false;
  return enqueueKernel(&call->error, device, &device->kernels[step->subject], step,
                       step->timer != 0);
}

static bool enqueueCopy(struct Call *call, struct Address from, struct Address to, size_t bytes,
                        cl_event *event) {
  return CL_CALL(&call->error, clEnqueueCopyBuffer, call->device->queue, from.buffer, to.buffer,
                 from.offset, to.offset, bytes, 0, NULL, event);
}

static bool copy(struct Call *call, const struct Step *step, const struct Place places[2]) {
  struct Address from = addressOf(call, &places[0]);
  struct Address to = addressOf(call, &places[1]);
  size_t bytes = valueOf(call, places[0].usedBytes);
  if (bytes == 0 || (from.buffer == to.buffer && from.offset == to.offset))
    return true;
  cl_event event = NULL;
  ++call->device->queued;
  return enqueueCopy(call, from, to, bytes, step->timer != 0 ? &event : NULL) &&
         (!event || addTimedEvent(&call->error, call->device, event, step, true));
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
    return launch(call, step, places);
  case StepCopy:
    return copy(call, step, places);
  case StepPrint:
    return print(call, step, places);
  case StepTest:
    return enqueueRead(&call->error, call->device, addressOf(call, places), 1,
                       &predicates[step->subject]) &&
           awaitDevice(call);
  case StepTestSizes:
    predicates[step->subject] = evaluateFormula(step->number, sizes) > 0;
    return true;
  case StepGiveSize:
    sizes[step->subject] = call->sizes[step->number];
    return true;
  case StepSetSize:
    sizes[step->subject] = evaluateFormula(step->number, sizes);
    return true;
  case StepDefineSize:
    return enqueueRead(&call->error, call->device, addressOf(call, places), sizeof *sizes,
                       &sizes[step->subject]) &&
           awaitDevice(call);
  case StepRequireArgument:
    return require(call, step, INGOT_INVALID_ARGUMENT);
  case StepRequire:
    return require(call, step, INGOT_CHECK_FAILED);
  case StepJump:
    *next = step->number;
    return call->device->queued < kMaxQueued || awaitDevice(call);
  case StepJumpUnless:
    if (!predicates[step->subject])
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

/// Kernels cannot use a buffer that has the flag `unfit`.
static bool checkBuffer(struct Call *call, const ingot_tensor *tensor, cl_mem buffer, size_t needed,
                        cl_mem_flags unfit) {
  size_t bytes = 0;
  cl_context context = NULL;
  cl_mem_flags flags = 0;
  if (!CL_CALL(&call->error, clGetMemObjectInfo, buffer, CL_MEM_SIZE, sizeof bytes, &bytes, NULL) ||
      !CL_CALL(&call->error, clGetMemObjectInfo, buffer, CL_MEM_FLAGS, sizeof flags, &flags,
               NULL) ||
      !CL_CALL(&call->error, clGetMemObjectInfo, buffer, CL_MEM_CONTEXT, sizeof(cl_context),
               (void *)&context, NULL))
    return false;
  if (context != call->device->shared->context)
    return failWith(&call->error, INGOT_INVALID_ARGUMENT,
                    "a buffer is not of the instance's context; give a queue of the buffer's "
                    "context in options.opencl_queue");
  if (flags & unfit)
    return failFormatted(&call->error, INGOT_INVALID_ARGUMENT, "the buffer for '%s' is %s-only",
                         tensor->name, unfit == CL_MEM_READ_ONLY ? "read" : "write");
  return bytes >= needed || failFormatted(&call->error, INGOT_INVALID_ARGUMENT,
                                          "the buffer for '%s' is too small", tensor->name);
}

static bool checkBuffers(struct Call *call, size_t batch) {
  size_t inputs = call->function->input_count;
  for (size_t i = 0; i < inputs + call->function->output_count; ++i) {
    const ingot_tensor *tensor = &call->function->arguments[i];
    size_t bytes = rowBytesOf(call->index, i, call->sizes) * (isBatched(tensor) ? batch : 1);
    if (bytes != 0 && !checkBuffer(call, tensor, call->arguments[i], bytes,
                                   i < inputs ? CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY))
      return false;
  }
  return true;
}

/// Moves the routine's rows of an argument to its copy, or for a fetch from it.
static bool transferOne(struct Call *call, size_t argument, bool isFetch) {
  size_t bytes = valueOf(call, copyOf(call, argument)->usedBytes);
  if (bytes == 0 || isInPlace(call, argument) ||
      (call->row != 0 && !isBatched(&call->function->arguments[argument])))
    return true;
  struct Address copy = argumentAddress(call, argument);
  void *given = call->arguments[argument];
  size_t offset = rowOffset(call, argument);
  if (call->areBuffers)
    return enqueueCopy(call, copy, (struct Address){given, offset}, bytes, NULL);
  return isFetch ? enqueueRead(&call->error, call->device, copy, bytes, (char *)given + offset)
                 : enqueueWrite(&call->error, call->device, copy, bytes, (char *)given + offset);
}

static bool transfer(struct Call *call, bool fetches) {
  const ingot_function *function = call->function;
  size_t end = function->input_count + (fetches ? function->output_count : 0);
  for (size_t i = fetches ? function->input_count : 0; i < end; ++i)
    if (!transferOne(call, i, fetches))
      return false;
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

/// Waits for the end of a call, or of all those that did not wait.
static bool conclude(struct Call *call) {
  call->hasChecks |= call->device->hasPendingChecks;
  call->device->hasPendingChecks = false;
  bool isFine = awaitDevice(call);
  call->device->needsReset |= !isFine;
  return isFine;
}

/// A variable must not count as set before the checks in front of its first value have passed.
static bool mustWait(const struct Call *call) {
  if (call->error.status != INGOT_OK)
    return true;
  for (const struct Step *step = &program.plan->steps[call->routine->finalStep];
       call->hasChecks && step->kind != StepEnd; ++step)
    if (!call->flags[step->number])
      return true;
  return false;
}

static void runBatch(struct Call *call, size_t batch, bool waits) {
  struct Device *device = call->device;
  call->hasChecks = device->hasPendingChecks;
  enqueueBatch(call, batch);
  device->hasPendingChecks = call->hasChecks;
  if (!(waits || mustWait(call)) || conclude(call))
    runSteps(call, call->routine->finalStep);
  if (device->timers)
    settleTimers(&call->error, device);
}

/// Drivers may keep commands back until the queue is flushed.
static void giveEvent(struct Call *call, cl_event *event) {
  cl_command_queue queue = call->device->queue;
  if (CL_CALL(&call->error, clEnqueueMarkerWithWaitList, queue, 0, NULL, event) &&
      !CL_CALL(&call->error, clFlush, queue) && event) {
    clReleaseEvent(*event);
    *event = NULL;
  }
}

/// What every function of the model calls. `batch` is 1 for one that has none.
ingot_status deviceCall(struct Model *model, size_t function, int64_t batch, const int64_t *sizes,
                        void *const *arguments, enum CallKind kind) {
  const ingot_function *called = &program.interface.functions[function];
  bool waits = kind != CallWithoutWaiting;
  cl_event *event =
      waits ? NULL : (cl_event *)arguments[called->input_count + called->output_count];
  if (event)
    *event = NULL;
  ingot_status status = checkCall(model, function, batch, sizes, arguments);
  if (status != INGOT_OK)
    return status;
  struct Call call = {.device = modelDevice(model),
                      .flags = modelStorage(model),
                      .function = called,
                      .index = function,
                      .sizes = sizes,
                      .arguments = arguments,
                      .areBuffers = kind != CallOnHost};
  // A call that waits answers for the earlier ones first, and does nothing if one of them failed.
  if (batch != 0 && (!call.areBuffers || checkBuffers(&call, (size_t)batch)) &&
      (!waits || !call.device->hasPendingChecks || conclude(&call)))
    runBatch(&call, (size_t)batch, waits);
  if (!waits && call.error.status == INGOT_OK)
    giveEvent(&call, event);
  return reportError(model, &call.error);
}

ingot_status api_cl_finish(struct Model *model) {
  if (!model)
    return modelFail(model, INGOT_INVALID_ARGUMENT, "an argument is null");
  struct Call call = {.device = modelDevice(model)};
  conclude(&call);
  return reportError(model, &call.error);
}
