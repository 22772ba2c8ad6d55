#include "runtime/opencl/timers.h"

/// A loop can launch any number of kernels, so a call settles after each so many.
enum { kMaxEvents = 4096 };

struct Timers {
  size_t count;
  struct {
    cl_event event;
    size_t index;
  } pending[kMaxEvents];
  /// A copy of the variable: nanoseconds, and a count of runs.
  int64_t totals[][2];
};

struct Timers *createTimers(struct Error *error) {
  return allocateZeroed(error, 1, sizeof(struct Timers) + program.plan->timerBytes);
}

bool addTimedEvent(struct Error *error, struct Device *device, cl_event event, size_t index) {
  struct Timers *timers = device->timers;
  timers->pending[timers->count].event = event;
  timers->pending[timers->count].index = index;
  return ++timers->count < kMaxEvents || settleTimers(error, device);
}

static bool addTime(struct Error *error, cl_event event, int64_t total[2]) {
  cl_ulong start = 0;
  cl_ulong end = 0;
  if (!CL_CALL(error, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START, sizeof start,
               &start, NULL) ||
      !CL_CALL(error, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END, sizeof end, &end,
               NULL))
    return false;
  total[0] += (int64_t)(end - start);
  total[1] += 1;
  return true;
}

bool settleTimers(struct Error *error, struct Device *device) {
  struct Timers *timers = device->timers;
  struct Address variable = findAddress(device, SpaceVariables, program.plan->timerOffset);
  size_t bytes = program.plan->timerBytes;
  enqueueRead(error, device, variable, bytes, timers->totals);
  bool isFine = finishQueue(error, device);
  for (size_t i = 0; i < timers->count; ++i) {
    cl_event event = timers->pending[i].event;
    isFine = isFine && addTime(error, event, timers->totals[timers->pending[i].index]);
    clReleaseEvent(event);
  }
  timers->count = 0;
  return isFine && enqueueWrite(error, device, variable, bytes, timers->totals) &&
         finishQueue(error, device);
}
