#include "compiler/train/TrainingRun.h"

#include "compiler/files/OutputFile.h"

using namespace llvm;

namespace ingot {

Error TrainingOptions::check() const {
  if (!(plan.learningRate > 0 && plan.learningRateDecay > 0))
    return usageError("--learning-rate and --learning-rate-decay must be positive");
  if (!(validation.split >= 0 && validation.split < 1))
    return usageError("--validation-split is a share between 0 and 1, such as 0.2");
  if (validation.patience > 0 && !validation.isWanted())
    return usageError("--patience needs --validation or --validation-split");
  if (is_contained(outputs, ""))
    return usageError(
        "-o needs a model's file, FOLDER/ for a SavedModel, or a checkpoint's prefix");
  for (const std::string &path : histories)
    if (!isHistoryPath(path))
      return usageError("--history " + path + ": end the name in .csv or .svg");
  return Error::success();
}

/// A number, or if the plan has batches of two sizes, a size that each call gives.
static Dim chooseBatchSize(Selection &selection, const Dataset &data, const TrainingPlan &plan) {
  int64_t rest = data.size() % plan.batch;
  if (!plan.usesLastBatch || rest == 0)
    return plan.batch;
  std::string name = "rows";
  while (containsBy(selection.sizes, StringRef(name), &Dim::name))
    name += "_";
  return selection.sizes.emplace_back(Dim::named(name, rest, plan.batch));
}

Error TrainingRun::readData(const Model &model, const Selection &selection,
                            const MessageHandler &onNote) {
  Expected<std::vector<DataFeed>> feeds = listDataFeeds(model, selection, options.data.constants);
  if (!feeds)
    return feeds.takeError();
  TableLayout &trained = options.data.trained;
  if (!options.resumeFrom.empty())
    if (Error error = TableLayout::read(options.resumeFrom).moveInto(trained))
      return error;
  if (trained.empty())
    if (Error error = TableLayout::read(model).moveInto(trained))
      return error;
  if (Error error = readDataset(options.data, *feeds, onNote).moveInto(data))
    return error;
  if (!options.validation.isWanted())
    return Error::success();
  return Validation::create(options.validation, options.data, *feeds, data, options.plan, onNote)
      .moveInto(validation);
}

Error TrainingRun::checkData() const {
  for (const FunctionInfo &function : instance->interface.functions)
    if (function.name != "run")
      if (Error error = data.checkTypes(function.inputs))
        return error;
  const DataArray *labels = options.data.needsLabels ? data.find(options.data.labels) : nullptr;
  if (!labels)
    return Error::success();
  const Shape &output = instance->interface.findFunction("run")->outputs.front().shape;
  if (output.empty() || (loss == Loss::CrossEntropy && !output.back().isFixed()))
    return Error::success();
  bool isSparse = loss == Loss::CrossEntropy &&
                  product(output).highest() != options.plan.batch * labels->rowSize();
  return checkLabels(*labels, loss, output.back().highest(), isSparse);
}

Error TrainingRun::prepare(const Session &session, StringRef modelPath, StringRef checkpoint,
                           Selection selection, const RunOptions &runOptions) {
  if (Error error = options.check())
    return error;
  if (!selection.training)
    return usageError("training needs a --loss");
  const Training &training = *selection.training;
  const MessageHandler &onMessage = session.listener.onMessage;
  path = modelPath;
  loss = training.loss;
  options.data.labels = training.labels;
  options.data.needsLabels = loss != Loss::Given;
  TrainingPlan &plan = options.plan;
  plan.seed = runOptions.seed;

  std::unique_ptr<Model> model;
  if (Error error = readModel(path, checkpoint, selection).moveInto(model))
    return error;
  if (Error error = readData(*model, selection, onMessage))
    return error;
  plan.batch = std::min(plan.batch, data.size());
  Dim batch = chooseBatchSize(selection, data, plan);
  for (const DataArray &array : data.arrays)
    if (Feed &feed = addDataFeed(selection, array, batch); training.isLabels(feed.name))
      feed.dtype = array.values.dtype();

  // The new feeds may be nodes that a frontend must bring out of their functions.
  model.reset();
  if (Error error = readModel(path, checkpoint, selection).moveInto(model))
    return error;
  // `run` gives what the loss is about, and nothing else.
  Selection compiled = selection;
  compiled.fetches.resize(training.tensor.empty() && !selection.fetches.empty() ? 1 : 0);
  if (validation)
    if (Error error = validation->prepare(*model, compiled))
      return error;
  if (Error error = session.instantiate(std::move(model), compiled, runOptions).moveInto(instance))
    return error;
  trainer = std::make_unique<Trainer>(*instance, data, plan);

  // Compiling uses a model up, and saving or resuming needs one.
  if (!options.outputs.empty() || !options.resumeFrom.empty()) {
    if (Error error = readModel(path, checkpoint, selection).moveInto(model))
      return error;
    saver =
        std::make_unique<Saver>(std::move(model), selection, trainer->stepsPerEpoch(), onMessage);
  }
  if (Error error = checkData())
    return error;
  return start();
}

Error TrainingRun::start() {
  auto variables = map_to_vector(instance->interface.variables, std::mem_fn(&TensorInfo::name));
  for (const std::string &output : options.outputs)
    if (Error error = saver->checkCanSave(variables, output))
      return error;
  for (const std::string &output : options.histories)
    if (Error error = checkWritable(output))
      return error;
  if (options.resumeFrom.empty())
    return trainer->initialize();
  if (Error error = trainer->resume(*saver, options.resumeFrom))
    return error;
  // Later epochs have to beat the weights that were resumed.
  if (!validation || options.validation.patience == 0)
    return Error::success();
  int64_t epoch = trainer->stepsDone() / trainer->stepsPerEpoch();
  return validation->run(*instance, *trainer, epoch, options.plan.batch).takeError();
}

Error TrainingRun::finishEpoch(Epoch &epoch) {
  if (validation)
    if (Error error = validation->run(*instance, *trainer, epoch.number, options.plan.batch)
                          .moveInto(epoch.validation))
      return error;
  if (!options.histories.empty())
    history.push_back(epoch);
  return Error::success();
}

Error TrainingRun::train(function_ref<void(const Epoch &)> onStep,
                         function_ref<bool()> shouldStop) {
  // The examples of this epoch, and the sum of their losses.
  double count = 0, total = 0;
  while (!trainer->isDone() && !shouldStop()) {
    Epoch epoch{(trainer->stepsDone() / trainer->stepsPerEpoch()) + 1,
                options.plan.rateAt(trainer->stepsDone(), trainer->stepsPerEpoch())};
    Expected<double> stepLoss = trainer->step();
    if (!stepLoss)
      return inFile(path, stepLoss.takeError());
    auto rows = static_cast<double>(trainer->rowsInLastStep());
    total += *stepLoss * rows;
    count += rows;
    epoch.loss = total / count;
    if (!trainer->isBetweenEpochs()) {
      onStep(epoch);
      continue;
    }
    count = total = 0;
    if (Error error = finishEpoch(epoch))
      return inFile(path, std::move(error));
    onStep(epoch);
    if (validation && validation->isOutOfPatience(epoch.number))
      break;
    if (options.saveEvery > 0 && epoch.number % options.saveEvery == 0 && !trainer->isDone())
      if (Error error = save())
        return error;
  }
  return Error::success();
}

Error TrainingRun::save() {
  Expected<Values> values = best() ? best()->variables : trainer->readVariables();
  if (!values)
    return inFile(path, values.takeError());
  Error errors = Error::success();
  for (const std::string &output : options.outputs) {
    Error error = saver->save(*values, output);
    errors = joinErrors(std::move(errors), error ? std::move(error) : data.layout.write(output));
  }
  for (const std::string &output : options.histories)
    errors = joinErrors(std::move(errors), writeHistory(output, history, loss));
  return errors;
}

} // namespace ingot
