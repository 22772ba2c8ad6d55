// The ONNX ops that ingot supports. One outside the standard domain goes by both its domain and its
// name, as in "com.microsoft.Gelu".

#ifndef INGOT_COMPILER_FRONTENDS_ONNX_OPS_TABLE_H
#define INGOT_COMPILER_FRONTENDS_ONNX_OPS_TABLE_H

#include "compiler/frontends/import/OpTable.h"
#include "compiler/frontends/onnx/Node.h"

namespace ingot::onnx {

using Table = OpTable<Node>;

const Table &opTable();

// One file each, in alphabetical order.
void addActivations(Table &table);
void addAttention(Table &table);
void addBlockQuantization(Table &table);
void addControlFlow(Table &table);
void addConvolutions(Table &table);
void addFused(Table &table);
void addFusedAttention(Table &table);
void addGenerators(Table &table);
void addIdentities(Table &table);
void addIndexing(Table &table);
void addLinearModels(Table &table);
void addLosses(Table &table);
void addMath(Table &table);
void addNGrams(Table &table);
void addNormalization(Table &table);
void addOptimizers(Table &table);
void addPooling(Table &table);
void addPreprocessing(Table &table);
void addProducts(Table &table);
void addQuantization(Table &table);
void addRandom(Table &table);
void addRecurrent(Table &table);
void addReductions(Table &table);
void addResizing(Table &table);
void addSampling(Table &table);
void addSequences(Table &table);
void addShapes(Table &table);
void addSignals(Table &table);
void addSlicing(Table &table);
void addSuppression(Table &table);
void addTrees(Table &table);

} // namespace ingot::onnx

#endif
