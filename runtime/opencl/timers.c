#include "runtime/opencl/timers.h"

/// A loop can launch any number of kernels, so a call settles after each so many.
enum { kMaxEvents = 4096 };

struct Run {
  cl_event event;
  size_t timer;
  int64_t work;
  bool countsRun;
};

struct Timers {
  size_t count;
  struct Run pending[kMaxEvents];
  /// A copy of the variable.
  struct Timer totals[];
};

struct Timers *createTimers(struct Error *error) {
  return allocateZeroed(error, 1, sizeof(struct Timers) + program.plan->timerBytes);
}

bool addTimedEvent(struct Error *error, struct Device *device, cl_event event,
                   const struct Step *step, bool countsRun) {
  struct Timers *timers = device->timers;
  timers->pending[timers->count] =
      (struct Run){event, step->timer - 1, evaluateFormula(step->work, device->sizes), countsRun};
  return ++timers->count < kMaxEvents || settleTimers(error, device);
}

static bool addTime(struct Error *error, const struct Run *run, struct Timer *totals) {
  cl_event event = run->event;
  cl_ulong start = 0;
  cl_ulong end = 0;
  if (!CL_CALL(error, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START, sizeof start,
               &start, NULL) ||
      !CL_CALL(error, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END, sizeof end, &end,
               NULL))
    return false;
  if (run->countsRun)
    timerAdd(totals, run->timer, (int64_t)(end - start), run->work);
  else
    totals[run->timer].nanoseconds += (int64_t)(end - start);
  return true;
}

bool settleTimers(struct Error *error, struct Device *device) {
  struct Timers *timers = device->timers;
  struct Address variable = findAddress(device, SpaceVariables, program.plan->timerOffset);
  size_t bytes = program.plan->timerBytes;
  enqueueRead(error, device, variable, bytes, timers->totals);
  bool isFine = finishQueue(error, device);
  for (size_t i = 0; i < timers->count; ++i) {
    isFine = isFine && addTime(error, &timers->pending[i], timers->totals);
    clReleaseEvent(timers->pending[i].event);
  }
  timers->count = 0;
  return isFine && enqueueWrite(error, device, variable, bytes, timers->totals) &&
         finishQueue(error, device);
}
