#ifndef INGOT_PASSES_ATTENTIONMASKS_H
#define INGOT_PASSES_ATTENTIONMASKS_H

#include "mlir/IR/Block.h"

namespace ingot {

/// Has each attention compute a large mask itself, from the positions or the padding that it is
/// made of. All heads and layers would otherwise share a stored one, as large as the length
/// squared.
void inlineAttentionMasks(mlir::Block &block);

} // namespace ingot

#endif
