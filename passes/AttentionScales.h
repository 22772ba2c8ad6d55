#ifndef INGOT_PASSES_ATTENTIONSCALES_H
#define INGOT_PASSES_ATTENTIONSCALES_H

#include "mlir/IR/BuiltinOps.h"

namespace ingot {

/// Moves a constant factor from each attention's keys to its queries. PyTorch gives both the root
/// of the scale, for which every step of decoding would copy the whole cache. A constant that
/// the scores are divided by becomes a factor.
void cheapenAttentionScales(mlir::ModuleOp module);

} // namespace ingot

#endif
