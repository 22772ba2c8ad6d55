#include "compiler/train/Validation.h"

#include "compiler/formulas/Losses.h"

#include <cmath>

using namespace llvm;

namespace ingot {

/// The rows are chosen at random, since files are often sorted by their labels.
static Expected<Dataset> holdOut(Dataset &training, double share, const TrainingPlan &plan) {
  int64_t count = std::llround(share * static_cast<double>(training.size()));
  if (count == 0 || count == training.size())
    return makeError(formatv("--validation-split leaves none of the {0} examples for {1}",
                             training.size(), count == 0 ? "validation" : "training"));
  Dataset held = training;
  // No epoch has this number.
  if (!plan.keepsOrder)
    training.rows = training.shuffled(plan.seed, /*epoch=*/-1);
  held.rows.assign(training.rows.end() - count, training.rows.end());
  training.rows.resize(training.size() - count);
  sort(held.rows);
  sort(training.rows);
  return held;
}

Expected<Validation> Validation::create(const ValidationOptions &options, DataOptions dataOptions,
                                        ArrayRef<DataFeed> feeds, Dataset &training,
                                        const TrainingPlan &plan, const MessageHandler &onNote) {
  Validation validation;
  validation.patience = options.patience;
  dataOptions.files = options.files;
  dataOptions.trained = training.layout;
  if (Error error = (options.files.empty() ? holdOut(training, options.split, plan)
                                           : readDataset(dataOptions, feeds, onNote, &training))
                        .moveInto(validation.data))
    return error;
  for (const DataArray &array : training.arrays) {
    const DataArray *own = validation.data.find(array.name);
    if (!own || own->rowSize() != array.rowSize())
      return fileError(options.files.back(),
                       formatv("the validation data needs '{0}' with rows of the shape {1}",
                               array.name, toString(array.values.shape().drop_front())));
  }
  return validation;
}

Error Validation::prepare(const Model &model, const Selection &selection) {
  // A flag that turns dropout on is off for scoring.
  for (auto &[name, value] : data.constants)
    if (const GraphNode *constant = findDefaultOf(model.graph, name))
      if (Error error = constant->read().moveInto(value))
        return error;

  Training training = selection.training.value_or(Training());
  scoring = {training.loss, training.labels};
  if (training.loss == Loss::Given || training.loss == Loss::MeanSquaredError)
    return Error::success();
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  DiagnosticCollector diagnostics(context);
  mlir::OwningOpRef<mlir::ModuleOp> module = importModel(context, model, selection);
  if (!module)
    return diagnostics.takeError();
  mlir::Block &body = module->lookupSymbol<mlir::func::FuncOp>("run").front();
  mlir::Value output = body.getTerminator()->getOperand(0);
  scoring.hasProbabilities = findLogits(training.loss, output) != output;
  return Error::success();
}

Expected<Scores> Validation::run(Instance &instance, Trainer &trainer, int64_t epoch,
                                 int64_t batch) {
  const FunctionInfo &function = *instance.interface.findFunction("run");
  if (Error error = data.checkTypes(function.inputs))
    return error;
  Expected<Scores> scores = score(Predictor(instance, function, data, batch), scoring);
  if (!scores || patience == 0 || (best && best->scores.loss <= scores->loss))
    return scores;
  Expected<Values> variables = trainer.readVariables();
  if (!variables)
    return variables.takeError();
  best = {epoch, *scores, std::move(*variables)};
  return scores;
}

} // namespace ingot
