#ifndef INGOT_KERNELS_TOPK_H
#define INGOT_KERNELS_TOPK_H

#include "kernels/Emitter.h"

namespace ingot {

/// Whether `a` comes before `b` in the order of `top_k`, where `winsTies` says so of equals.
Element outranks(Element a, Element b, Element winsTies);

/// Writes one row of a `top_k`'s result, in scalar code that any target can run.
void selectLargest(Code &code, Emitter &emitter, TopKOp op, const Index &row);

} // namespace ingot

#endif
