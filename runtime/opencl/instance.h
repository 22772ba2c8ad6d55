// One instance's queue, kernels and buffers.

#ifndef INGOT_RUNTIME_OPENCL_INSTANCE_H
#define INGOT_RUNTIME_OPENCL_INSTANCE_H

#include "runtime/device.h"
#include "runtime/opencl/kernel.h"
#include "runtime/opencl/shared.h"

/// A place on the device.
struct Address {
  cl_mem buffer;
  size_t offset;
};

typedef void TuningReport(void *context, const char *kernel, const char *candidate, double seconds,
                          int isKept);

/// What `NAME_cl_tune` was given.
struct Tuning {
  bool isOn;
  TuningReport *report;
  void *context;
};

struct Device {
  struct Shared *shared;
  cl_command_queue queue;
  /// A kernel's arguments are part of its state, so instances cannot share kernels.
  struct BuiltKernel *kernels;
  /// One for each of the plan's allocations; null for weights.
  cl_mem *buffers;
  /// Null if no stage uses it.
  cl_mem workspace;
  /// Those of the launch that is being enqueued.
  struct Operand *operands;
  unsigned char *predicates;
  /// The size table.
  int64_t *sizes;
  /// Null unless the library is profiled.
  struct Timers *timers;
  struct Tuning tuning;
  /// The launches since the last wait.
  size_t queued;
  /// The host's copy of the failure word.
  uint32_t failure;
  /// Whether the device's may be set, because the last call failed or there has been none.
  bool needsReset;
  /// Whether it may be set by a call that did not wait.
  bool hasPendingChecks;
};

struct Address findAddress(const struct Device *device, uint64_t space, uint64_t offset);

/// These two only enqueue, so `data` must stay until the queue is finished.
bool enqueueRead(struct Error *error, struct Device *device, struct Address from, size_t bytes,
                 void *data);
bool enqueueWrite(struct Error *error, struct Device *device, struct Address to, size_t bytes,
                  const void *data);
bool enqueueZeros(struct Error *error, struct Device *device, struct Address to, size_t bytes);
/// Waits for the queue, even after a failure. False if there has been one.
bool finishQueue(struct Error *error, struct Device *device);

/// Hands a failure, if there is one, to `model`.
ingot_status reportError(struct Model *model, const struct Error *error);

#endif
