// How a model is trained. It is kept in the module, so a dump says all that the passes need.

#ifndef INGOT_DIALECT_TRAINING_H
#define INGOT_DIALECT_TRAINING_H

#include "dialect/Array.h"

#include "mlir/IR/BuiltinOps.h"

#include <vector>

namespace ingot {

/// On the module, until `add-optimizer` has run: a dictionary of the fields of `Training`.
constexpr llvm::StringLiteral kTrainingAttr = "ingot.training";

/// The last argument of a training step, a float32 scalar.
constexpr llvm::StringLiteral kLearningRateFeed = "learning_rate";
/// The variable that counts the updates, an int64 scalar.
constexpr llvm::StringLiteral kStepsVariable = "ingot/steps";

/// `Given` is a tensor of the model. The others compare one with a new feed of labels.
enum class Loss : uint8_t { Given, MeanSquaredError, CrossEntropy, BinaryCrossEntropy };

enum class Optimizer : uint8_t {
  GradientDescent,
  Momentum,
  Nesterov,
  Adam,
  Adagrad,
  Adadelta,
  RmsProp,
  CenteredRmsProp,
  AdamW,
  KerasRmsProp
};

/// Their names in flags and in the module, in the order of the enums.
constexpr std::array<llvm::StringLiteral, 4> kLossNames = {"given", "mse", "cross-entropy",
                                                           "binary-cross-entropy"};
constexpr std::array<llvm::StringLiteral, 10> kOptimizerNames = {
    "sgd",      "momentum", "nesterov",         "adam",  "adagrad",
    "adadelta", "rmsprop",  "centered-rmsprop", "adamw", "keras-rmsprop"};

std::optional<Loss> findLoss(llvm::StringRef name);
std::optional<Optimizer> findOptimizer(llvm::StringRef name);

/// Makes `step` a step of training, which gives back the loss from before its update.
struct Training {
  /// What the module says, and defaults for the rest. Reports an error if it makes no sense.
  static mlir::FailureOr<Training> of(mlir::ModuleOp module);
  void attachTo(mlir::ModuleOp module) const;

  /// Whether `feed` is the loss's own, and so no tensor of the model.
  bool isLabels(llvm::StringRef feed) const { return loss != Loss::Given && feed == labels; }

  // For the frontend, which marks in the module what these two name.
  /// The loss, or what is compared with the labels; empty for the first fetch.
  std::string tensor;
  /// Glob patterns.
  std::vector<std::string> weights;

  // For `add-loss`.
  Loss loss = Loss::Given;
  /// The name of the new feed.
  std::string labels = "labels";
  /// What is not given follows from the loss and the prediction.
  std::optional<DType> labelType;
  std::optional<Shape> labelShape;

  // For `add-optimizer`.
  Optimizer optimizer = Optimizer::GradientDescent;
  /// For Adam these are beta1 and beta2. The defaults depend on the optimiser.
  std::optional<double> momentum, decay;
  double epsilon = 1e-7;
  /// Decoupled from the gradient: each step takes this times the learning rate off every weight.
  std::optional<double> weightDecay;
  /// Bounds for each element of the gradients, and then for the norm of all of them together.
  std::optional<double> clipValue, clipNorm;
  /// Adds the functions `gradients` and `update`, the two halves of `step`.
  bool splitsStep = false;
};

} // namespace ingot

#endif
