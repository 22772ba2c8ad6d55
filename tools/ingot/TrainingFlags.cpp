#include "tools/ingot/TrainingFlags.h"

#include "compiler/files/Diagnostics.h"
#include "tools/ingot/Terminal.h"

using llvm::StringRef;

namespace ingot {

std::pair<Loss, std::string> parseLoss(StringRef text) {
  // A model's own tensor called "mse" is written "mse:0".
  auto [name, tensor] = text.split(':');
  bool isOutput = !tensor.empty() && llvm::all_of(tensor, llvm::isDigit);
  Loss loss = isOutput ? Loss::Given : findLoss(name).value_or(Loss::Given);
  return {loss, (loss == Loss::Given ? text : tensor).str()};
}

TrainingFlags::TrainingFlags(Command command, Use use) {
  Command group = command.group("Training");
  Flag lossFlag = group.option("--loss", "LOSS", loss, kLossHelp.str());
  group.option("--labels", "NAME", training.labels, "Their feed, array or column (default labels)");
  group
      .option("--weights", "PATTERN", training.weights,
              "What to train, like 'head/*' (default all)")
      .needs(lossFlag);
  group
      .option("--optimizer", "NAME", optimizer,
              llvm::join(kOptimizerNames, ", ") + " (default sgd)")
      .oneOf({kOptimizerNames.begin(), kOptimizerNames.end()})
      .needs(lossFlag);
  group
      .option("--momentum", "X", training.momentum, "Adam's beta1 too (default 0.9; for RMSProp 0)")
      .needs(lossFlag);
  group
      .option("--decay", "X", training.decay,
              "Of mean squares (Adam 0.999, Adadelta 0.95, RMSProp 0.9)")
      .needs(lossFlag);
  group.option("--epsilon", "X", training.epsilon, "Keeps a divisor from zero (default 1e-7)")
      .needs(lossFlag);
  group.option("--weight-decay", "X", training.weightDecay, "Decoupled (default 0; AdamW 0.004)")
      .needs(lossFlag);
  group.option("--clip-value", "X", training.clipValue, "A bound for each element of the gradients")
      .needs(lossFlag);
  group.option("--clip-norm", "X", training.clipNorm, "A bound for the norm of all the gradients")
      .needs(lossFlag);
  if (use == Use::Train)
    lossFlag.required();
  else
    group.flag("--split-step", training.splitsStep, "Add NAME_gradients and NAME_update")
        .needs(lossFlag);
}

llvm::Error TrainingFlags::resolve(Selection &selection) {
  if (loss.empty())
    return llvm::Error::success();
  double momentum = training.momentum.value_or(0), decay = training.decay.value_or(0);
  if (!(momentum >= 0 && momentum < 1 && decay >= 0 && decay < 1))
    return usageError("--momentum and --decay must be at least 0 and less than 1");
  if (!(training.epsilon >= 0 && training.weightDecay.value_or(0) >= 0))
    return usageError("--epsilon and --weight-decay must not be negative");
  for (double bound : {training.clipValue.value_or(1), training.clipNorm.value_or(1)})
    if (!(bound > 0 && bound <= std::numeric_limits<float>::max()))
      return usageError("--clip-value and --clip-norm must be positive and finite");
  training.optimizer = findOptimizer(optimizer).value_or(Optimizer::GradientDescent);
  if (training.optimizer == Optimizer::RmsProp)
    printMessage(
        {Severity::Warning,
         "rmsprop follows TensorFlow 1, whose mean squares start at 1, so "
         "its first steps are far smaller than in Keras; for that form use keras-rmsprop"});

  std::tie(training.loss, training.tensor) = parseLoss(loss);
  selection.training = training;
  return llvm::Error::success();
}

} // namespace ingot
