#include "compiler/train/Save.h"

#include "compiler/Diagnostics.h"
#include "compiler/formats/Checkpoint.h"
#include "compiler/formats/OutputFile.h"
#include "compiler/import/Weights.h"
#include "compiler/view/Export.h"

using namespace llvm;

namespace ingot {

static Error saveCheckpoint(StringMap<Array> values, const Model &model, StringRef prefix) {
  for (const auto &[name, read] : model.variables) {
    // The model may have variables of types that ingot cannot read, and so never needed.
    if (!values.contains(name))
      if (std::optional<Array> value = expectedToOptional(read()))
        values[name] = *value;
  }
  std::vector<NamedArray> tensors;
  for (const auto &[name, value] : values)
    tensors.push_back({name.str(), value});
  return writeCheckpoint(prefix, tensors);
}

/// Such as a flag that turns dropout on, which training feeds and inference does not.
static bool hasConstantDefault(const Source &source, StringRef feed) {
  std::optional<Port> port = source.nodes.findPort(feed);
  if (!port || port->node->op() != "PlaceholderWithDefault" || port->node->input().empty())
    return false;
  std::optional<Port> fallback = source.nodes.findPort(port->node->input(0));
  return fallback && fallback->node->op() == "Const";
}

/// The model's own outputs, from feeds with the shapes that the model declares.
static Selection forInference(const Source &source, const Selection &selection) {
  const Training &training = *selection.training;
  Selection inference{.signature = selection.signature, .fetches = selection.fetches};
  if (inference.fetches.empty() && !training.tensor.empty())
    inference.fetches = {training.tensor};
  for (const Feed &feed : selection.feeds)
    if ((training.loss == Loss::Given || feed.name != training.labels) &&
        !hasConstantDefault(source, feed.name))
      inference.feeds.push_back({feed.name});
  return inference;
}

static Error saveFrozen(const StringMap<Array> &values, Model &model, const Selection &selection,
                        StringRef path, ExportFormat format) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  DiagnosticPrinter printer(context, {});
  if (failed(storeTrainedConstants(context, model, selection, values)))
    return diagnosedError();
  for (const auto &[name, value] : values)
    model.variables[name] = [array = value]() -> Expected<Array> { return array; };
  return exportModel(model, forInference(Source(context, model), selection), path, format,
                     {.showsNotes = false});
}

static std::optional<ExportFormat> findGraphFormat(StringRef path) {
  std::optional<ExportFormat> format = findExportFormat(path);
  return format == ExportFormat::Text || format == ExportFormat::Binary ? format : std::nullopt;
}

Error checkCanSave(StringRef path) {
  return checkWritable(path + (findGraphFormat(path) ? "" : ".index"));
}

Error saveTrained(Instance &instance, Model &model, const Selection &selection,
                  int64_t stepsPerEpoch, StringRef path) {
  StringMap<Array> values;
  for (const TensorInfo &variable : instance.interface.variables)
    if (Error error = instance.read(variable).moveInto(values[variable.name]))
      return error;
  if (std::optional<ExportFormat> format = findGraphFormat(path))
    return saveFrozen(values, model, selection, path, *format);
  values[kStepsPerEpochKey] = Array::fromInts(DType::I64, {}, stepsPerEpoch);
  return saveCheckpoint(std::move(values), model, path);
}

} // namespace ingot
