#include "compiler/train/TrainingRun.h"

using namespace llvm;

namespace ingot {

Error TrainingOptions::check() const {
  if (!(plan.learningRate > 0 && plan.learningRateDecay > 0))
    return usageError("--learning-rate and --learning-rate-decay must be positive");
  for (const std::string &path : outputs)
    if (path.empty())
      return usageError("-o needs " + describeOutputs());
  return Error::success();
}

Error TrainingRun::prepare(const Session &session, StringRef modelPath, StringRef checkpoint,
                           Selection selection, const RunOptions &runOptions) {
  if (Error error = options.check())
    return error;
  path = modelPath;
  TrainingPlan &plan = options.plan;
  plan.batch = std::min(plan.batch, data.size());
  plan.seed = runOptions.seed;
  addFeeds(selection, data, plan);

  std::unique_ptr<Model> model;
  if (Error error = readModel(path, checkpoint, selection).moveInto(model))
    return error;
  if (Error error = session.instantiate(std::move(model), selection, runOptions).moveInto(instance))
    return error;
  trainer = std::make_unique<Trainer>(*instance, data, constants, plan);

  // Compiling uses a model up, and saving or resuming needs one.
  if (!options.outputs.empty() || !options.resumeFrom.empty()) {
    Expected<std::unique_ptr<Model>> again = readModel(path, checkpoint, selection);
    if (!again)
      return again.takeError();
    saver = std::make_unique<Saver>(std::move(*again), selection, trainer->stepsPerEpoch(),
                                    session.listener.onMessage);
  }
  for (const std::string &output : options.outputs)
    if (Error error = saver->checkCanSave(
            map_to_vector(instance->interface.variables, std::mem_fn(&TensorInfo::name)), output))
      return error;
  if (Error error = trainer->checkData())
    return inFile(path, std::move(error));
  return options.resumeFrom.empty() ? trainer->initialize()
                                    : trainer->resume(*saver, options.resumeFrom);
}

Error TrainingRun::train(function_ref<void(double)> onStep, function_ref<bool()> shouldStop) {
  while (!trainer->isDone() && !shouldStop()) {
    Expected<double> loss = trainer->step();
    if (!loss)
      return inFile(path, loss.takeError());
    onStep(*loss);
    bool isDue = options.saveEvery > 0 &&
                 trainer->stepsDone() % (options.saveEvery * trainer->stepsPerEpoch()) == 0;
    if (isDue && !trainer->isDone())
      if (Error error = save())
        return error;
  }
  return Error::success();
}

Error TrainingRun::save() {
  Expected<Values> values = trainer->readVariables();
  if (!values)
    return inFile(path, values.takeError());
  Error errors = Error::success();
  for (const std::string &output : options.outputs)
    errors = joinErrors(std::move(errors), saver->save(*values, output));
  return errors;
}

} // namespace ingot
