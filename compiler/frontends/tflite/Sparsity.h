// Sparse constants, whose format is a tree with a level for each axis (as in TACO).
//
// A dense level has a child for every index. A compressed one (CSR) lists each parent's indices.
// The axes that are cut into blocks have a second level, for the place within a block.

#ifndef INGOT_COMPILER_FRONTENDS_TFLITE_SPARSITY_H
#define INGOT_COMPILER_FRONTENDS_TFLITE_SPARSITY_H

#include "compiler/frontends/tflite/File.h"

namespace ingot::tflite {

/// Zeros of a valid `shape`, with the vector `values` at the tree's leaves.
llvm::Expected<Array> densify(const Array &values, const schema::SparsityParameters &sparsity,
                              Ints shape);

} // namespace ingot::tflite

#endif
