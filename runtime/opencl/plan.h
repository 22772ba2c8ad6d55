// What the compiler tells the OpenCL runtime: the kernels' source, the buffers on the device, and
// for each function a list of steps. The compiler writes the structs that hold no pointers as they
// are, and builds the others field by field in codegen/opencl/Plan.cpp.
//
// Its formulas are in the entries of the size table, which lies at the start of the arena. The host
// keeps a copy.

#ifndef INGOT_RUNTIME_OPENCL_PLAN_H
#define INGOT_RUNTIME_OPENCL_PLAN_H

#include "runtime/formula.h"

#include <stddef.h>

/// Tensors are laid out in these as if each were one buffer.
enum Space {
  SpaceWeights,
  SpaceVariables,
  SpaceArena,
  /// Copies of the feeds and fetches of a call that has them in the host's memory.
  SpaceStaging,
  /// One `uint32_t`: zero, or one more than the message of the first check that failed.
  SpaceFailure,
  /// Not a buffer: an offset is the number of one of the function's arguments.
  SpaceArguments,
};

enum StepKind {
  /// Enqueues kernel `subject` on its places, and then the formula `number` unless that is zero.
  StepLaunch,
  /// Enqueues a copy from its first place to its second.
  StepCopy,
  /// Waits, and shows message `subject` and at most `number` elements of each place.
  StepPrint,
  /// Waits, and sets predicate `subject` to the boolean in its place.
  StepTest,
  /// Sets the host's entry `subject` to the call's size of index `number`.
  StepGiveSize,
  /// Waits, and sets the host's entry `subject` to the integer in its place.
  StepDefineSize,
  /// Enqueues a copy of the host's entries to its place, which is a part of the size table.
  StepSendSizes,
  /// These fail with message `subject` if the formula `number` is negative, each with its status.
  StepRequireArgument,
  StepRequire,
  /// Goes on at step `number`.
  StepJump,
  /// Likewise, unless predicate `subject` is true.
  StepJumpUnless,
  /// Fails with message `subject` unless the variable whose flag is at offset `number` is set.
  StepNeedVariable,
  /// Sets that flag.
  StepMarkVariable,
  StepEnd,
};

struct Place {
  uint64_t offset, bytes;
  uint32_t space;
  /// An `ingot_type`.
  uint16_t type, elementBytes;
  /// How many of its bytes the host moves or shows at a call's sizes.
  Formula usedBytes;
};

/// The part of a space that is one buffer. No tensor lies in two.
struct Allocation {
  uint64_t space, offset, bytes;
};

struct Step {
  uint64_t number;
  uint32_t kind, subject, firstPlace, placeCount;
  /// One more than its row of the timers; zero if it has none.
  uint64_t timer;
  /// What a run adds to that timer's work.
  Formula work;
};

/// One compiled form of a function. Those of a function come from the most rows down to one.
struct Routine {
  uint64_t function;
  /// How many rows of the batch it takes.
  uint64_t rows;
  /// The steps that set the call's sizes, those that follow the feeds' transfer, and those that
  /// follow once the whole call is known to have succeeded.
  uint64_t openingStep, firstStep, finalStep;
  /// The place of the first argument's copy. Those of the others follow.
  uint64_t staging;
  uint64_t hasChecks;
};

struct KernelEntry {
  const char *name;
  Formula items;
  /// Zero leaves it to the device.
  size_t groupSize;
};

/// The kernels for one kind of device. Every family has the same ones, with the same operands.
struct Family {
  /// Null if the library lacks this family.
  const char *source;
  /// A digest of the source.
  const char *digest;
  const struct KernelEntry *kernels;
  /// The most that a kernel needs.
  size_t groupSize, localBytes;
};

struct Plan {
  struct Family gpu, cpu;
  size_t kernelCount, usesDoubles;
  /// The most that a kernel's arguments take.
  size_t argumentBytes;
  size_t allocationCount;
  const struct Allocation *allocations;
  size_t routineCount;
  const struct Routine *routines;
  const struct Step *steps;
  const struct Place *places;
  const char *const *messages;
  size_t predicateCount, sizeCount;
  /// The variable that holds a profile's timers; of no bytes if there is none.
  size_t timerOffset, timerBytes;
};

#endif
