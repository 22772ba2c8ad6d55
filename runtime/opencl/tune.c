#include "runtime/opencl/tune.h"

#include "runtime/opencl/build.h"
#include "runtime/opencl/variants.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

/// A sample is a run of launches that lasts this long, so that its one wait counts for little.
static const double kSampleSeconds = 0.002;
enum { kSamples = 5 };
/// A candidate must beat an earlier one by more than the noise.
static const double kMinGain = 1.03;

ingot_status api_cl_tune(struct Model *model, TuningReport *report, void *context) {
  if (!model)
    return modelFail(model, INGOT_INVALID_ARGUMENT, "an argument is null");
  struct Device *device = modelDevice(model);
  device->tuning = (struct Tuning){true, report, context};
  for (size_t i = 0; i < program.plan->kernelCount; ++i)
    device->kernels[i].isTuned = false;
  return INGOT_OK;
}

/// At some sizes a kernel launches only stages that all its candidates share, and those come first.
bool needsTuning(const struct Device *device, const struct Step *step) {
  const struct KernelEntry *entry = &device->shared->family->kernels[step->subject];
  if (!device->tuning.isOn || entry->candidateCount == 1 || device->kernels[step->subject].isTuned)
    return false;
  const struct VariantEntry *usual = entry->variants;
  return evaluateFormula(usual->stages[usual->stageCount - 1].items, device->sizes) != 0;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/// The least seconds that a launch takes, by the host's clock, which counts the gaps between stages
/// too. Infinite if the driver refuses it.
static double timeKernel(struct Device *device, const struct BuiltKernel *kernel,
                         const struct Step *step) {
  struct Error error = {0};
  double least = INFINITY;
  size_t runs = 1;
  // The first launch may still compile, so it is no sample.
  for (int samples = -1; samples < kSamples;) {
    double start = now();
    for (size_t i = 0; i < runs && error.status == INGOT_OK; ++i)
      enqueueKernel(&error, device, kernel, step, false);
    if (!finishQueue(&error, device))
      return INFINITY;
    double seconds = now() - start;
    if (samples >= 0 && seconds < kSampleSeconds)
      runs *= 2;
    else if (samples++ >= 0 && seconds / (double)runs < least)
      least = seconds / (double)runs;
  }
  return least;
}

struct Trial {
  cl_program program;
  struct BuiltKernel kernel;
  double seconds;
};

/// A candidate that the device cannot take is no error: it takes for ever.
static void runTrial(struct Device *device, const struct VariantEntry *variant,
                     const struct Step *step, struct Trial *trial) {
  const struct Shared *shared = device->shared;
  const char *sources[] = {shared->family->prelude, variant->source};
  struct Error error = {0};
  size_t limit = 0;
  if (fitsDevice(variant, &shared->device))
    trial->program = buildProgram(&error, shared->context, &shared->device, 2, sources, NULL);
  bool fits = trial->program && createKernel(&error, trial->program, variant, &trial->kernel) &&
              findGroupLimit(&error, shared->device.id, &trial->kernel, &limit) &&
              limit == SIZE_MAX;
  trial->seconds = fits ? timeKernel(device, &trial->kernel, step) : INFINITY;
}

static void compareCandidates(struct Device *device, const struct Step *step,
                              struct Trial *trials) {
  const struct KernelEntry *entry = &device->shared->family->kernels[step->subject];
  struct Trial *best = trials;
  for (size_t i = 0; i < entry->candidateCount; ++i) {
    runTrial(device, &entry->variants[i], step, &trials[i]);
    if (trials[i].seconds * kMinGain < best->seconds)
      best = &trials[i];
  }

  struct BuiltKernel *own = &device->kernels[step->subject];
  if (best->seconds < INFINITY) {
    struct BuiltKernel replaced = *own;
    *own = best->kernel;
    best->kernel = replaced;
    keepWinner(&device->shared->device, entry, own->variant);
  }
  own->isTuned = true;
  for (size_t i = 0; i < entry->candidateCount; ++i) {
    const struct VariantEntry *variant = &entry->variants[i];
    if (device->tuning.report && trials[i].seconds < INFINITY)
      device->tuning.report(device->tuning.context, variant->stages->name, variant->label,
                            trials[i].seconds, &trials[i] == best);
    // A kernel keeps its program alive.
    releaseKernel(&trials[i].kernel);
    if (trials[i].program)
      clReleaseProgram(trials[i].program);
  }
}

/// An output may replace an input, so the candidates write to buffers of their own.
bool tuneKernel(struct Error *error, struct Device *device, const struct Step *step) {
  const struct KernelEntry *entry = &device->shared->family->kernels[step->subject];
  const struct Place *places = &program.plan->places[step->firstPlace + entry->inputCount];
  struct Operand *outputs = &device->operands[entry->inputCount];
  struct Operand *saved = allocateZeroed(error, entry->outputCount, sizeof *saved);
  struct Trial *trials = allocateZeroed(error, entry->candidateCount, sizeof *trials);
  size_t count = 0;
  while (error->status == INGOT_OK && count < entry->outputCount) {
    cl_int code = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(device->shared->context, CL_MEM_READ_WRITE, places[count].bytes,
                                   NULL, &code);
    if (isSuccess(error, code, "clCreateBuffer")) {
      saved[count] = outputs[count];
      outputs[count++] = (struct Operand){buffer, 0};
    }
  }
  if (error->status == INGOT_OK)
    compareCandidates(device, step, trials);
  for (size_t i = 0; i < count; ++i) {
    clReleaseMemObject(outputs[i].buffer);
    outputs[i] = saved[i];
  }
  free(saved);
  free(trials);
  return error->status == INGOT_OK;
}
