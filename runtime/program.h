// The contract between the runtime and generated code. codegen/Tables.cpp builds `program` field by
// field, and generated code calls the functions by name.

#ifndef INGOT_RUNTIME_PROGRAM_H
#define INGOT_RUNTIME_PROGRAM_H

#include "runtime/formula.h"
#include "runtime/ingot.h"

#include <stdbool.h>

struct Model;
struct Plan;

/// Runs the tasks of a kernel from `begin` up to `end`.
typedef void Kernel(void *const *buffers, size_t begin, size_t end);
/// A function of the model, with its sizes and its arguments in arrays.
typedef ingot_status Caller(struct Model *model, int64_t batch, const int64_t *sizes,
                            void *const *arguments);

/// What a caller provides for an argument, as formulas in the sizes that the call gives.
struct Room {
  /// Of all of it, unless it has a batch size.
  Formula rowBytes;
  /// Null if its `ingot_tensor` has the shape.
  const Formula *axes;
};

/// What `ingot_function` leaves out.
struct Signature {
  ingot_sizes sizes;
  /// One for each size.
  const char *const *boundsMessages;
  /// One for each argument.
  const struct Room *rooms;
};

/// Where a variable lies in an instance's storage.
struct Slot {
  size_t offset, bytes;
  /// The offset of a byte that says whether it is set.
  size_t flag;
  /// The offset of its first value among the weights. Without one it starts as zeros, or unset.
  size_t hasInitial, initial;
  /// Null unless it starts unset.
  const char *unsetMessage;
};

struct Program {
  ingot_interface interface;
  /// One of each for each function.
  Caller *const *callers;
  const struct Signature *signatures;
  const struct SizeOperation *operations;
  /// The variables of the interface, and then the hidden ones.
  size_t slotCount;
  const struct Slot *slots;
  /// The slot that takes the options' seed; past the last if none does.
  size_t seedSlot;
  /// An instance's storage holds the variables and then the arena.
  size_t arenaOffset, storageBytes;
  /// Null if they are in a file, which must have this size and checksum.
  const char *weights;
  size_t weightBytes;
  uint64_t weightsChecksum;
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
const char *modelWeights(const struct Model *model);
/// The index of the processor whose code runs.
size_t modelProcessor(const struct Model *model);
/// Records a message that lives as long as the library, and returns `status`. `model` may be null.
ingot_status modelFail(struct Model *model, ingot_status status, const char *message);
/// Runs all of a kernel's tasks, on as many threads as the instance has.
void modelLaunch(struct Model *model, Kernel *kernel, void *const *buffers, size_t tasks);
/// The same, but on this thread alone if `isWorthSharing` is negative.
void modelLaunchSized(struct Model *model, Kernel *kernel, void *const *buffers, size_t tasks,
                      Formula isWorthSharing);

int64_t evaluateFormula(Formula formula, const int64_t *sizes);
bool isBatched(const ingot_tensor *tensor);
/// The value of an argument's `Room.rowBytes`.
size_t rowBytesOf(size_t function, size_t argument, const int64_t *sizes);
/// Checks a call's sizes and pointers. `batch` is 1 for a function that has none.
ingot_status checkCall(struct Model *model, size_t function, int64_t batch, const int64_t *sizes,
                       void *const *arguments);

/// A line of standard error is `printStart`, any number of `printTensor`, and `printEnd`.
void printStart(const char *message);
/// Shows the first `shown` of `count` elements.
void printTensor(const void *elements, ingot_type type, size_t count, size_t shown);
void printEnd(void);

/// A row of a profile's variable. The work is a kernel's operations, or a copy's bytes.
struct Timer {
  int64_t nanoseconds, runs, work;
};

/// Adds one run to a timer.
void timerAdd(struct Timer *timers, size_t index, int64_t nanoseconds, int64_t work);

#endif
