// The contract between the runtime and generated code. codegen/Tables.cpp builds `program` field by
// field, and generated code calls the functions by name.

#ifndef INGOT_RUNTIME_PROGRAM_H
#define INGOT_RUNTIME_PROGRAM_H

#include "runtime/ingot.h"

#include <stdbool.h>

struct Model;
struct Plan;

/// Runs the tasks of a kernel from `begin` up to `end`.
typedef void Kernel(void *const *buffers, size_t begin, size_t end);
/// A function of the model, with its arguments in an array.
typedef ingot_status Caller(struct Model *model, int64_t batch, void *const *arguments);

/// Where a variable lies in an instance's storage.
struct Slot {
  size_t offset, bytes;
  /// The offset of a byte that says whether it is set.
  size_t flag;
  /// Null if it starts unset.
  const void *initial;
  const char *unsetMessage;
};

struct Program {
  ingot_interface interface;
  /// One for each function.
  Caller *const *callers;
  /// The variables of the interface, and then the hidden ones.
  size_t slotCount;
  const struct Slot *slots;
  /// The slot that takes the options' seed; past the last if none does.
  size_t seedSlot;
  /// An instance's storage holds the variables and then the arena.
  size_t arenaOffset, storageBytes;
  /// For each processor that there is code for, best first: the bits of features.def that it needs.
  size_t processorCount;
  const uint64_t *features;
  const char *unsupportedMessage;
  /// Nonzero if some kernel has more than one task.
  size_t isParallel;
  /// Null unless the model runs on OpenCL. Its storage then holds only the variables' flags.
  const struct Plan *plan;
};

extern const struct Program program;

/// Both are aligned to 64 bytes.
char *modelStorage(struct Model *model);
char *modelArena(struct Model *model);
/// The index of the processor whose code runs.
size_t modelProcessor(const struct Model *model);
/// Records a message that lives as long as the library, and returns `status`. `model` may be null.
ingot_status modelFail(struct Model *model, ingot_status status, const char *message);
/// Runs all of a kernel's tasks, on as many threads as the instance has.
void modelLaunch(struct Model *model, Kernel *kernel, void *const *buffers, size_t tasks);

/// A line of standard error is `printStart`, any number of `printTensor`, and `printEnd`.
void printStart(const char *message);
/// Shows the first `shown` of `count` elements.
void printTensor(const void *elements, ingot_type type, size_t count, size_t shown);
void printEnd(void);

/// A steady time, for profiles.
int64_t clockNanoseconds(void);
/// Adds the time since `start`, and one run, to a timer.
void timerStop(int64_t (*timers)[2], size_t index, int64_t start);

#endif
