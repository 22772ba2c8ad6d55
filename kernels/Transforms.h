// The transforms on either side of a Winograd convolution's products, for one tile.

#ifndef INGOT_KERNELS_TRANSFORMS_H
#define INGOT_KERNELS_TRANSFORMS_H

#include "kernels/Emitter.h"

namespace ingot {

void transformInput(Emitter &emitter, WinogradInputOp op, const Index &tile, const Index &channel);
void transformOutput(Code &code, Emitter &emitter, WinogradOutputOp op, const Index &tile,
                     const Index &channel);

} // namespace ingot

#endif
