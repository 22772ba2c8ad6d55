#include "runtime/weights.h"

#include "runtime/storage.h"
#include "runtime/system.h"

static const char *findWeightsProblem(const char *data, size_t bytes) {
  if (bytes != program.weightBytes)
    return "the weights have the wrong size: they are cut short, or belong to another library";
  if ((uintptr_t)data % sizeof(uint64_t) != 0)
    return "options.weights is not aligned to 8 bytes";
  struct Checksum checksum = {0};
  addToChecksum(&checksum, data, bytes);
  return finishChecksum(&checksum) == program.weightsChecksum
             ? NULL
             : "the weights are damaged, or belong to another library";
}

const char *openWeights(const ingot_options *options, struct Weights *weights) {
  if (!options->weights == !options->weights_path)
    return "the library was compiled with --external-weights; give either options.weights_path or "
           "options.weights";
  *weights = (struct Weights){options->weights, !options->weights};
  if (options->weights)
    return findWeightsProblem(weights->data, options->weights_size);
#ifdef INGOT_HAS_FILES
  size_t bytes = 0;
  weights->data = systemMapFile(options->weights_path, &bytes);
  if (!weights->data)
    return "the file of weights is missing, empty or cannot be mapped";
  const char *problem = findWeightsProblem(weights->data, bytes);
  if (problem)
    systemUnmapFile(weights->data, bytes);
  return problem;
#else
  return "this platform cannot map a file; give options.weights in place of options.weights_path";
#endif
}

void closeWeights(const struct Weights *weights) {
#ifdef INGOT_HAS_FILES
  if (weights->isMapped)
    systemUnmapFile(weights->data, program.weightBytes);
#else
  (void)weights;
#endif
}
