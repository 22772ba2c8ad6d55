// Tensors of integers with fewer than eight bits. The dialect has no such type and holds them as
// bytes, so only their names tell how many levels they have.

#ifndef INGOT_COMPILER_FRONTENDS_ONNX_PACKEDTENSORS_H
#define INGOT_COMPILER_FRONTENDS_ONNX_PACKEDTENSORS_H

#include "compiler/frontends/onnx/onnx.pb.h"

#include "llvm/ADT/StringMap.h"

namespace ingot::onnx {

/// The bits of each such tensor in a graph, and in the graphs inside it.
llvm::StringMap<int64_t> findPackedTensors(const proto::GraphProto &graph);

/// Whether an op does with such a tensor in a byte what it should, or else asks for its bits.
bool takesPackedTensor(const proto::NodeProto &node, int64_t input);

} // namespace ingot::onnx

#endif
