// Weights that are not in the library, and that an instance is given.

#ifndef INGOT_RUNTIME_WEIGHTS_H
#define INGOT_RUNTIME_WEIGHTS_H

#include "runtime/program.h"

struct Weights {
  const char *data;
  /// If not, they are the caller's.
  bool isMapped;
};

/// Finds those that the options name, and checks them. Returns null, or else what is wrong.
const char *openWeights(const ingot_options *options, struct Weights *weights);
void closeWeights(const struct Weights *weights);

#endif
