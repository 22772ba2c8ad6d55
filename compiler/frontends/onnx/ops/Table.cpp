#include "compiler/frontends/onnx/ops/Table.h"

namespace ingot::onnx {

const Table &opTable() {
  static const Table table = {
      {"Constants and identities", addIdentities},
      {"Elementwise math", addMath},
      {"Shapes", addShapes},
      {"Slicing and joining", addSlicing},
      {"Indexing", addIndexing},
      {"Reductions", addReductions},
      {"Products", addProducts},
      {"Generators", addGenerators},
      {"Random numbers", addRandom},
      {"Optimisers", addOptimizers},
      {"Control flow", addControlFlow},
      {"Sequences and optional values", addSequences},
      {"Tree ensembles", addTrees},
      {"Linear models and support vector machines", addLinearModels},
      {"Features and labels", addPreprocessing},
      {"N-grams", addNGrams},
      {"Activations", addActivations},
      {"Convolutions", addConvolutions},
      {"Pooling", addPooling},
      {"Normalisation", addNormalization},
      {"Resizing", addResizing},
      {"Sampling images", addSampling},
      {"Non-maximum suppression", addSuppression},
      {"Recurrent layers", addRecurrent},
      {"Attention", addAttention},
      {"Losses", addLosses},
      {"Signals", addSignals},
      {"Fused attention", addFusedAttention},
      {"Fused products", addFused},
      {"Quantisation", addQuantization},
      {"Weights in quantised blocks", addBlockQuantization},
  };
  return table;
}

} // namespace ingot::onnx
