// Writes the selected part of an ONNX model as a model of its own.

#ifndef INGOT_COMPILER_FRONTENDS_ONNX_EXTRACT_H
#define INGOT_COMPILER_FRONTENDS_ONNX_EXTRACT_H

#include "compiler/frontends/onnx/Outline.h"

namespace ingot::onnx {

/// The feeds become its inputs, and the fetches its outputs. All weights are in the file itself;
/// those in `trained`, by their tensors' names, take the place of the model's own. `types` has the
/// types and ranks of the fetches that the file does not declare.
llvm::Expected<std::string> extractModel(const File &file, const Outline &outline,
                                         const Graph &graph, const ResolvedSelection &selected,
                                         const llvm::StringMap<Array> &trained,
                                         const OutputTypes &types);

} // namespace ingot::onnx

#endif
