#include "compiler/frontends/onnx/Onnx.h"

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
    return findUse(*outline.definitionOf(user), user.inputs[input].name());
  }

  Expected<std::string> serialize(MLIRContext &context, const ResolvedSelection &selected,
                                  StringRef extension) const override {
    return extension == kExtension ? extractModel(*file, outline, graph, selected, trained)
                                   : Model::serialize(context, selected, extension);
  }

  LogicalResult setWeights(MLIRContext &, const ResolvedSelection &,
                           const llvm::StringMap<Array> &values) override {
    trained = values;
    return success();
  }

private:
  std::unique_ptr<File> file;
  Outline outline;
  llvm::StringMap<Array> trained;
};

Expected<std::unique_ptr<Model>> read(StringRef path, StringRef checkpoint, const Selection &) {
  if (!checkpoint.empty())
    return fileError(path, "an ONNX model holds its own weights, so it takes no --checkpoint");
  Expected<std::unique_ptr<File>> file = readOnnxFile(path);
  if (!file)
    return file.takeError();
  return std::make_unique<OnnxModel>(std::move(*file));
}

} // namespace
} // namespace onnx

Frontend onnxFrontend() {
  return {.recognizes = onnx::isOnnx,
          .read = onnx::read,
          .listOps = [] { return onnx::opTable().list(); },
          .extensions = {onnx::kExtension}};
}

} // namespace ingot
