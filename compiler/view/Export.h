// Writes the selected part of a model as a graph or as a picture.

#ifndef INGOT_COMPILER_VIEW_EXPORT_H
#define INGOT_COMPILER_VIEW_EXPORT_H

#include "compiler/driver/Listener.h"
#include "compiler/frontends/Model.h"

#include "llvm/Support/Error.h"

namespace ingot {

/// `Model` is the model's own format, and the others are pictures.
enum class ExportFormat : uint8_t { Model, GraphML, Dot, Svg };

/// Told by the extension.
std::optional<ExportFormat> findExportFormat(llvm::StringRef path);
/// ".pbtxt, .pb, .graphml, .dot or .svg", for messages.
std::string listExportExtensions();

struct ExportOptions {
  /// A picture has the fused kernels as its groups, in place of name scopes.
  bool byKernel = false;
  /// A drawing of a large model still has a box for each op.
  bool isUnfolded = false;
  /// Notes tell which results were chosen, and a warning tells of state that is not frozen.
  Listener listener;
};

llvm::Error exportModel(const Model &model, const Selection &selection, llvm::StringRef path,
                        ExportFormat format, const ExportOptions &options);

} // namespace ingot

#endif
