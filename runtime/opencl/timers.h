// Each launch's and each copy's time on the device, from events, for profiles.

#ifndef INGOT_RUNTIME_OPENCL_TIMERS_H
#define INGOT_RUNTIME_OPENCL_TIMERS_H

#include "runtime/opencl/instance.h"

/// The caller frees it. Null after a failure.
struct Timers *createTimers(struct Error *error);
/// Takes over an event of a step that has a timer. Of a kernel's stages, one counts as its run.
bool addTimedEvent(struct Error *error, struct Device *device, cl_event event,
                   const struct Step *step, bool countsRun);
/// Adds the events so far to the profile's variable, unless there was a failure, and releases them.
bool settleTimers(struct Error *error, struct Device *device);

#endif
