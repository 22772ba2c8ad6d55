// What a selection means in one model: its names looked up, and its gaps filled in.

#ifndef INGOT_COMPILER_FRONTENDS_RESOLVEDSELECTION_H
#define INGOT_COMPILER_FRONTENDS_RESOLVEDSELECTION_H

#include "compiler/frontends/Graph.h"
#include "compiler/frontends/Selection.h"
#include "compiler/frontends/Signature.h"

#include "mlir/IR/BuiltinTypes.h"

#include <map>

namespace ingot {

class Model;

/// A tensor of the graph, under the name that the user knows it by.
struct NamedTensor {
  std::string name;
  GraphTensor tensor;
};

struct FedTensor : NamedTensor {
  /// As far as the user gave them.
  std::optional<Shape> shape;
  std::optional<DType> dtype;
  /// Whether the first size may differ from the one that an input declares.
  bool mayResizeBatch = false;
  /// The value, if it is fixed at compile time. The feed is then no argument.
  std::optional<Array> constant;

  /// What the user gave, or else what is declared.
  PartialType type() const;
};

/// A function that gives results.
struct RunFunction {
  std::string name;
  std::vector<NamedTensor> fetches;
};

struct ResolvedSelection {
  std::vector<FedTensor> feeds;
  /// The user named no feeds, so every input that turns out to be needed is one.
  bool feedsAreOpen = false;
  std::vector<NamedTensor> fetches, init, step, wrt;
  std::optional<NamedTensor> gradientOf, jacobianOf, hessianOf, rowJacobianOf, rowHessianOf;
  /// If several signatures are selected: a function for each. They divide `fetches` among them, and
  /// have no derivatives.
  std::vector<RunFunction> signatures;
  /// By the names in `feeds` and `fetches`. A frontend imports those like any others.
  std::vector<StatePair> states;
  /// For training: the loss or what it compares with the labels.
  std::optional<NamedTensor> loss;
  /// These are as in the selection.
  std::optional<Training> training;
  bool ignoresCustomGradients = false;
  std::vector<Feed> variables;
  int64_t maxIterations = 0;
  Shape sizes;
  int64_t maxSize = 0;

  /// `signatures`, or else the one function `run`.
  std::vector<RunFunction> runFunctions() const;
  /// The fetches, and the tensors that derivatives are taken of and by, in the order above.
  std::vector<NamedTensor> runTensors() const { return runTensors({"", fetches}); }
  std::vector<NamedTensor> runTensors(const RunFunction &function) const;
  llvm::ArrayRef<NamedTensor> stepTensors() const {
    return loss ? *loss : llvm::ArrayRef<NamedTensor>();
  }
};

/// The signature with this key or, for an empty one, the default. Null if there is none.
const std::pair<const std::string, Signature> *
findSignature(const std::map<std::string, Signature> &signatures, const std::string &key);

/// Reports errors to the context, and a note if it chooses the fetches.
llvm::FailureOr<ResolvedSelection> resolveSelection(mlir::MLIRContext &context, const Model &model,
                                                    const Selection &selection);

/// The type of a feed, from what the user gave and what the graph declares. Only a feed that is
/// needed must have one, so an importer asks when it reaches the feed.
llvm::FailureOr<mlir::RankedTensorType> findFeedType(mlir::MLIRContext &context,
                                                     const FedTensor &feed);

} // namespace ingot

#endif
