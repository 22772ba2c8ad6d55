// A model in any format, with a checkpoint and a file of TensorFlow.js weights beside it.

#include "compiler/frontends/tensorflow/formats/Checkpoint.h"
#include "compiler/frontends/tensorflow/formats/Readers.h"
#include "test/fuzz/Fuzz.h"

namespace ingot {

/// A tensor that lists few values may still be large, which would only slow the search.
constexpr int64_t kMaxFuzzedElements = 1 << 16;

static Checkpoint makeCheckpoint() {
  writeScratch("weights.bin", std::string(256, '\1'));
  llvm::cantFail(writeCheckpoint(scratchPath("values"), {{"table", Array(DType::F32, {130, 2})}}));
  return llvm::cantFail(Checkpoint::open(scratchPath("values")));
}

void fuzz(llvm::StringRef input) {
  static const Checkpoint kCheckpoint = makeCheckpoint();
  GraphDefModel model;
  model.path = scratchPath("model");
  llvm::Expected<RestoreInfo> restore = parseModel(input, model);
  if (!survives(restore))
    return;
  bindVariables(model, kCheckpoint, *restore);
  for (const auto &variable : model.variables)
    survives(variable.second());
  for (const proto::NodeDef &node : model.graph->node()) {
    for (const auto &[name, value] : node.attr()) {
      toSplat(value.tensor());
      Shape shape = toSizes(value.tensor().tensor_shape()).value_or(Shape());
      if (findShapeProblem(shape) || always(product(shape) <= kMaxFuzzedElements))
        survives(toArray(value.tensor()));
    }
  }
}

} // namespace ingot
