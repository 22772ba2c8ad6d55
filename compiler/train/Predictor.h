// Calls a compiled function on every example of a set.

#ifndef INGOT_COMPILER_TRAIN_PREDICTOR_H
#define INGOT_COMPILER_TRAIN_PREDICTOR_H

#include "compiler/files/Npy.h"
#include "compiler/run/Instance.h"
#include "compiler/train/Dataset.h"

namespace ingot {

constexpr int64_t kDefaultBatch = 32;

class Predictor {
public:
  /// A batch has as nearly `preferred` rows as the function allows.
  Predictor(Instance &instance, const FunctionInfo &function, const Dataset &data,
            int64_t preferred);

  /// The results for these rows. If they are fewer than a batch, repeats of the first follow them.
  llvm::Expected<Arrays> call(Ints rows) const;
  /// Hands over the rows of each batch, and what `call` gives for them.
  llvm::Error forEachBatch(llvm::function_ref<llvm::Error(Ints, const Arrays &)> use) const;
  /// Each result, with a row for each example.
  llvm::Expected<std::vector<NamedArray>> predictAll() const;

  Instance &instance;
  const FunctionInfo &function;
  const Dataset &data;
  int64_t batch;
};

/// The position of the first largest among `count` elements, counted from `start`.
int64_t findLargest(const Array &array, int64_t start, int64_t count);

} // namespace ingot

#endif
