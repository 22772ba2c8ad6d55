#include "compiler/frontends/onnx/Onnx.h"

#include "compiler/frontends/import/HeldDiagnostics.h"
#include "compiler/frontends/import/OrderedModel.h"
#include "compiler/frontends/onnx/Extract.h"
#include "compiler/frontends/onnx/Scope.h"
#include "compiler/frontends/onnx/Structure.h"
#include "compiler/frontends/onnx/WeightUses.h"
#include "compiler/frontends/onnx/ops/Table.h"

using namespace mlir;
using llvm::Expected;

namespace ingot {

namespace onnx {
namespace {

constexpr StringLiteral kExtension = ".onnx";

class OnnxModel final : public OrderedModel {
public:
  explicit OnnxModel(std::unique_ptr<File> read) : file(std::move(read)), outline(*file, *this) {
    path = file->path;
    format = "ONNX model";
  }

  EdgeValues importNode(const GraphNode &node, ArrayRef<EdgeValue> inputs,
                        FunctionContext &context) const override {
    Scope scope(*file, context);
    for (auto [input, value] : llvm::zip_equal(node.inputs, inputs))
      scope.define(input.name(), value);
    return scope.importNode(*outline.definitionOf(node));
  }

  Use useOf(const GraphNode &user, size_t input) const override {
    return findUse(*outline.definitionOf(user), input);
  }

  Expected<std::string> serialize(MLIRContext &context, const ResolvedSelection &selected,
                                  StringRef extension) const override {
    if (extension != kExtension)
      return Model::serialize(context, selected, extension);
    return extractModel(*file, outline, graph, selected, newWeights,
                        findUndeclaredTypes(context, selected));
  }

private:
  /// Imports as far as it can, if the file declares no shape for some fetch.
  OutputTypes findUndeclaredTypes(MLIRContext &context, ResolvedSelection selected) const {
    OutputTypes types;
    if (llvm::all_of(selected.fetches, [](const NamedTensor &fetch) {
          return fetch.tensor.declaredType().shape.has_value();
        }))
      return types;
    // With a name in place of a number, no open size can be one that the model does not take.
    for (FedTensor &feed : selected.feeds) {
      PartialType type = feed.type();
      feed.shape = type.shape;
      for (auto [axis, name] : llvm::enumerate(nameOpenSizes(type)))
        if (!name.empty())
          (*feed.shape)[axis] = Dim::named(name, 1, selected.maxSize);
    }
    context.loadDialect<IngotDialect>();
    holdDiagnostics(&context, [&] { import(context, selected, &types); });
    return types;
  }

  std::unique_ptr<File> file;
  Outline outline;
};

Expected<std::unique_ptr<Model>> read(StringRef path, StringRef checkpoint, const Selection &) {
  Expected<std::unique_ptr<File>> file = readOnnxFile(path);
  if (!file)
    return file.takeError();
  auto model = std::make_unique<OnnxModel>(std::move(*file));
  if (llvm::Error error = model->loadCheckpoint(checkpoint))
    return error;
  return model;
}

} // namespace
} // namespace onnx

Frontend onnxFrontend() {
  return {.name = "onnx",
          .recognizes = onnx::isOnnx,
          .read = onnx::read,
          .listOps = [] { return onnx::opTable().list(); },
          .extensions = {onnx::kExtension}};
}

} // namespace ingot
