#include "compiler/train/Save.h"

#include "compiler/files/OutputFile.h"
#include "compiler/files/Paths.h"
#include "compiler/frontends/Frontend.h"
#include "compiler/train/DataFeeds.h"

using namespace llvm;

namespace ingot {

/// The model's own outputs, from feeds with the shapes that the model declares.
static Selection forInference(const Graph &graph, const Selection &selection) {
  const Training &training = *selection.training;
  Selection inference{.signatures = selection.signatures, .fetches = selection.fetches};
  if (inference.fetches.empty() && !training.tensor.empty())
    inference.fetches = {training.tensor};
  for (const Feed &feed : selection.feeds)
    if (!training.isLabels(feed.name) && !findDefaultOf(graph, feed.name))
      inference.feeds.push_back({feed.name});
  for (const ConstantFeed &constant : selection.constants)
    if (!containsBy(selection.feeds, constant.name, &Feed::name) &&
        !findDefaultOf(graph, constant.name))
      inference.feeds.push_back({constant.name});
  return inference;
}

static bool isFrozen(StringRef path) { return isModelExtension(extensionOf(path)); }

/// A checkpoint under such a name would pass for what it is not.
constexpr StringLiteral kForeignExtensions[] = {
    ".bin", ".csv", ".gguf", ".h5", ".hdf5", ".json",        ".keras", ".mlmodel",
    ".npy", ".npz", ".pkl",  ".pt", ".pth",  ".safetensors", ".so",    ".zip"};

static std::string describeOutputs(const Frontend &frontend) {
  return "a file in the model's own format (" + join(frontend.extensions, ", ") +
         "), FOLDER/ for a SavedModel, or a checkpoint's prefix";
}

Saver::Saver(std::unique_ptr<Model> model, Selection selection, int64_t stepsPerEpoch,
             MessageHandler onWarning)
    : model(std::move(model)), checkpointer(this->model->makeCheckpointer()),
      selection(std::move(selection)), stepsPerEpoch(stepsPerEpoch),
      onWarning(std::move(onWarning)) {}

Error Saver::checkHasCheckpoints(StringRef prefix) const {
  return checkpointer ? Error::success()
                      : fileError(prefix, "ingot has no checkpoints for this " + model->format);
}

Error Saver::checkCanSave(ArrayRef<std::string> trained, StringRef path) const {
  const Frontend &own = frontendOf(model->path);
  std::string extension = extensionOf(path);
  if (isModelExtension(extension, own))
    return checkWritable(path);
  if (isFrozen(path) || is_contained(kForeignExtensions, extension))
    return fileError(path, "ingot cannot write a " + extension + " file for this " + model->format +
                               "; give -o " + describeOutputs(own));
  if (Error error = checkHasCheckpoints(path))
    return error;
  return checkpointer->checkCanWrite(trained, path);
}

Error Saver::saveFrozen(const Values &trained, StringRef path, bool warns) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  DiagnosticCollector diagnostics(context);
  FailureOr<ResolvedSelection> selected = resolveSelection(context, *model, selection);
  if (failed(selected) || failed(model->setWeights(context, *selected, trained)))
    return diagnostics.takeError();
  selected = resolveSelection(context, *model, forInference(model->graph, selection));
  if (failed(selected) || !model->trace(context, *selected))
    return diagnostics.takeError();

  // Only now is there something to pass on: the notes so far repeat those of the compilation.
  DiagnosticCollector warnings(context, warns ? onWarning : nullptr);
  Expected<std::string> contents = model->serialize(context, *selected, extensionOf(path));
  return contents ? writeFile(path, *contents) : contents.takeError();
}

Error Saver::save(const Values &trained, StringRef path) {
  bool warns = savedPaths.insert(path).second;
  if (isFrozen(path))
    return saveFrozen(trained, path, warns);
  if (Error error = checkHasCheckpoints(path))
    return error;
  Values state = trained;
  state[kStepsPerEpochKey] = Array::fromInts(DType::I64, {}, stepsPerEpoch);
  return checkpointer->write(state, path, warns ? onWarning : nullptr);
}

Expected<StringMap<WeightReader>> Saver::load(StringRef prefix) const {
  if (Error error = checkHasCheckpoints(prefix))
    return error;
  return checkpointer->read(prefix);
}

} // namespace ingot
