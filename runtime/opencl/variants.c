#include "runtime/opencl/variants.h"

#include "runtime/opencl/build.h"
#include "runtime/opencl/cache.h"
#include "runtime/opencl/kernel.h"
#include "runtime/program.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/// The file holds the winner's label.
static bool findWinnerFile(const struct DeviceInfo *device, const struct KernelEntry *kernel,
                           char path[kMaxPath]) {
  return kernel->digest && findCacheFile(device, kernel->digest, "winner", path);
}

void keepWinner(const struct DeviceInfo *device, const struct KernelEntry *kernel,
                const struct VariantEntry *winner) {
  char path[kMaxPath];
  if (findWinnerFile(device, kernel, path))
    writeCacheFile(path, (const unsigned char *)winner->label, strlen(winner->label));
}

/// Null if the kernel has not been tuned on the device.
static const struct VariantEntry *findWinner(const struct DeviceInfo *device,
                                             const struct KernelEntry *kernel) {
  char path[kMaxPath];
  size_t bytes = 0;
  unsigned char *label = findWinnerFile(device, kernel, path) ? readCacheFile(path, &bytes) : NULL;
  const struct VariantEntry *winner = NULL;
  for (size_t i = 0; label && i < kernel->candidateCount; ++i)
    if (strlen(kernel->variants[i].label) == bytes &&
        memcmp(kernel->variants[i].label, label, bytes) == 0)
      winner = &kernel->variants[i];
  free(label);
  return winner && fitsDevice(winner, device) ? winner : NULL;
}

/// The default or a fallback, with work-groups of at most `limit`.
static const struct VariantEntry *findFitting(const struct DeviceInfo *device,
                                              const struct KernelEntry *kernel, size_t limit) {
  size_t next = 0;
  while (next + 1 < kernel->variantCount &&
         (kernel->variants[next].groupSize > limit || !fitsDevice(&kernel->variants[next], device)))
    next = next == 0 ? kernel->candidateCount : next + 1;
  return &kernel->variants[next];
}

static bool build(struct Error *error, struct Shared *shared) {
  size_t count = program.plan->kernelCount;
  const char **sources = (const char **)allocateZeroed(error, count + 1, sizeof *sources);
  if (!sources)
    return false;
  sources[0] = shared->family->prelude;
  uint64_t choices = kHashStart;
  for (size_t i = 0; i < count; ++i) {
    sources[i + 1] = shared->variants[i]->source;
    ptrdiff_t choice = shared->variants[i] - shared->family->kernels[i].variants;
    choices = hashBytes(choices, &choice, sizeof choice);
  }
  enum { kMaxDigest = 64 };
  char digest[kMaxDigest];
  snprintf(digest, sizeof digest, "%s-%016" PRIx64, shared->family->digest, choices);
  if (shared->program)
    clReleaseProgram(shared->program);
  shared->program =
      buildProgram(error, shared->context, &shared->device, count + 1, sources, digest);
  free((void *)sources);
  return shared->program;
}

/// Replaces the variants whose work-groups the built program does not allow, and counts them.
static bool replaceCramped(struct Error *error, struct Shared *shared, size_t *replaced) {
  *replaced = 0;
  for (size_t i = 0; i < program.plan->kernelCount; ++i) {
    if (shared->variants[i]->groupSize <= 1)
      continue;
    struct BuiltKernel kernel;
    size_t limit = 0;
    bool isKnown = createKernel(error, shared->program, shared->variants[i], &kernel) &&
                   findGroupLimit(error, shared->device.id, &kernel, &limit);
    releaseKernel(&kernel);
    if (!isKnown)
      return false;
    if (limit != SIZE_MAX) {
      shared->variants[i] = findFitting(&shared->device, &shared->family->kernels[i], limit);
      ++*replaced;
    }
  }
  return true;
}

bool buildVariants(struct Error *error, struct Shared *shared) {
  size_t count = program.plan->kernelCount;
  shared->variants = (const struct VariantEntry **)allocateZeroed(error, count, sizeof(void *));
  if (!shared->variants)
    return false;
  for (size_t i = 0; i < count; ++i) {
    const struct KernelEntry *kernel = &shared->family->kernels[i];
    const struct VariantEntry *winner = findWinner(&shared->device, kernel);
    shared->variants[i] = winner ? winner : findFitting(&shared->device, kernel, SIZE_MAX);
  }
  // Each replacement has smaller work-groups, so this ends.
  size_t replaced = 0;
  do {
    if (!build(error, shared) || !replaceCramped(error, shared, &replaced))
      return false;
  } while (replaced != 0);
  return true;
}
