// What the compiler tells the OpenCL runtime: the kernels' source, the buffers on the device, and
// for each function a list of steps. The compiler writes the structs that hold no pointers as they
// are, and builds the others field by field in codegen/opencl/Plan.cpp.
//
// Its formulas are in the entries of the size table, which the host keeps. A kernel gets those that
// it needs as arguments.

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

enum CallKind {
  /// Its tensors are in the host's memory.
  CallOnHost,
  /// They are `cl_mem`s.
  CallOnBuffers,
  /// Likewise, and a `cl_event *` follows them.
  CallWithoutWaiting,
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
  /// Sets predicate `subject` to whether the formula `number` is positive.
  StepTestSizes,
  /// Sets entry `subject` to the call's size of index `number`.
  StepGiveSize,
  /// Sets entry `subject` to the formula `number`.
  StepSetSize,
  /// Waits, and sets entry `subject` to the integer in its place.
  StepDefineSize,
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
  /// For the copy of a fetch: whether a kernel reads it. The caller's buffer may be write-only, so
  /// such a fetch is always computed in its copy.
  uint64_t isReadBack;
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

/// One launch. It takes the step's places, then the workspace if it uses any, and then its sizes.
struct StageEntry {
  const char *name;
  Formula items;
  /// Zero leaves it to the device.
  size_t groupSize;
  size_t workspaceBytes;
  /// Entries of the size table.
  size_t sizeCount;
  const uint64_t *sizes;
};

/// One way to run a kernel.
struct VariantEntry {
  const char *label, *source;
  /// The most that a stage needs.
  size_t groupSize, localBytes;
  size_t stageCount;
  const struct StageEntry *stages;
};

struct KernelEntry {
  /// Of its variants' sources; null unless it has several candidates.
  const char *digest;
  size_t inputCount, outputCount;
  /// The variants are the default, the other candidates, and then fallbacks with ever smaller
  /// work-groups. The last fits any device.
  size_t candidateCount, variantCount;
  const struct VariantEntry *variants;
};

/// The kernels for one kind of device. Every family has the same ones, with the same operands.
struct Family {
  /// A program is this, and then the source of one variant of each kernel. Null if the library
  /// lacks this family.
  const char *prelude;
  /// Of all those sources.
  const char *digest;
  const struct KernelEntry *kernels;
  /// The most that a stage needs.
  size_t workspaceBytes;
};

struct Plan {
  struct Family gpu, cpu;
  size_t kernelCount, usesDoubles;
  /// The most places that a launch has, and the most bytes that its arguments take.
  size_t operandCount, argumentBytes;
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
