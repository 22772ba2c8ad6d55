#include "compiler/frontends/tflite/Tflite.h"

#include "compiler/files/InputFile.h"
#include "compiler/frontends/import/OrderedModel.h"
#include "compiler/frontends/tflite/Outline.h"
#include "compiler/frontends/tflite/Save.h"
#include "compiler/frontends/tflite/Tensors.h"
#include "compiler/frontends/tflite/ops/Table.h"

#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using llvm::Expected;

namespace ingot {

namespace tflite {
namespace {

constexpr StringLiteral kExtension = ".tflite";

using Use = OrderedModel::Use;

Use useBy(StringRef op, size_t input) {
  if (op.ends_with("LSTM") || op.ends_with("RNN") || op.contains_insensitive("conv"))
    return Use::Weights;
  return llvm::StringSwitch<Use>(op)
      .Cases({"ADD", "BATCH_MATMUL", "EMBEDDING_LOOKUP", "FULLY_CONNECTED", "GATHER", "GATHER_ND",
              "MUL", "PRELU", "SVDF"},
             Use::Weights)
      .Cases(
          {"CAST", "DEQUANTIZE", "EXPAND_DIMS", "RESHAPE", "SLICE", "STRIDED_SLICE", "TRANSPOSE"},
          input == 0 ? Use::PassedOn : Use::Other)
      .Case("QUANTIZE", Use::Rounded)
      .Default(Use::Other);
}

class TfliteModel final : public OrderedModel {
public:
  explicit TfliteModel(File read) : file(std::move(read)), outline(file, *this) {
    path = file.path;
    format = "TFLite model";
  }

  EdgeValues importNode(const GraphNode &node, ArrayRef<EdgeValue> inputs,
                        FunctionContext &context) const override {
    const Outline::Definition &definition = outline.definitionOf(node);
    if (definition.source)
      return {importSource(*definition.source, context)};
    EdgeValues values;
    for (const FileTensor *input : definition.node->inputs)
      values.push_back(input ? inputs.consume_front() : Omitted());
    TensorValues captures;
    for (auto [tensor, value] : llvm::zip_equal(definition.captures, inputs))
      captures[tensor] = value;
    Node built(file, *definition.node, context, values);
    built.captures = &captures;
    return built.build();
  }

  Use useOf(const GraphNode &user, size_t input) const override {
    const GraphNode &operand = *user.inputs[input].node;
    // The file has no place for what training would make of its zeros.
    if (operand.read && outline.definitionOf(operand).source->stored->sparsity())
      return Use::Other;
    return useBy(user.op, input);
  }

  std::vector<NamedTensor> effectsOf(const ResolvedSelection &selected,
                                     ArrayRef<NamedTensor> results) const override {
    return outline.findWriters(selected, results);
  }

  Shape defaultShapeOf(GraphTensor tensor) const override {
    const Outline::Definition &own = outline.definitionOf(*tensor.node);
    return own.source ? toShape(storedShapeOf(*own.source)) : Shape();
  }

  Expected<std::string> serialize(MLIRContext &context, const ResolvedSelection &selected,
                                  StringRef extension) const override {
    if (extension != kExtension)
      return Model::serialize(context, selected, extension);
    if (newWeights.empty())
      return fileError(path, "ingot writes a TFLite model only whole, after `ingot train`");
    return withWeights(file, newWeights);
  }

private:
  File file;
  Outline outline;
};

Expected<std::unique_ptr<Model>> read(StringRef path, StringRef checkpoint, const Selection &) {
  auto bytes = readFile(path);
  Expected<File> file = bytes ? parseFile(path, std::move(*bytes)) : bytes.takeError();
  if (!file)
    return file.takeError();
  auto model = std::make_unique<TfliteModel>(std::move(*file));
  if (llvm::Error error = model->loadCheckpoint(checkpoint))
    return error;
  return model;
}

} // namespace
} // namespace tflite

Frontend tfliteFrontend() {
  return {.name = "tflite",
          .recognizes = tflite::isTflite,
          .read = tflite::read,
          .listOps = [] { return tflite::opTable().list(); },
          .extensions = {tflite::kExtension}};
}

} // namespace ingot
