// What `ingot inspect` says about a model.

#ifndef INGOT_COMPILER_VIEW_INSPECT_H
#define INGOT_COMPILER_VIEW_INSPECT_H

#include "compiler/view/Suggestion.h"

namespace ingot {

struct Inspection {
  struct Tensor {
    std::string name;
    /// The node or output that it is in the graph.
    std::string source;
    PartialType type;
    /// "state" or "constant" for one that is no argument.
    std::string kind;
  };
  struct SignatureTensors {
    std::vector<Tensor> inputs, outputs;
  };
  struct Variable {
    std::string name;
    PartialType type;
    bool isSaved, isNeeded;
  };
  struct OpUse {
    /// Among the nodes that the outputs need, with calls inlined; and in the whole file.
    int64_t needed = 0, total = 0;
    bool isSupported = true;
    /// A node of this op: a needed one, if any is.
    std::string example;
  };

  std::string path, format, checkpoint;
  int64_t nodes = 0, functions = 0;
  std::map<std::string, SignatureTensors> signatures;
  std::vector<Tensor> inputs, outputs;
  std::vector<Variable> variables;
  std::map<std::string, OpUse> ops;
  /// The elements of the needed variables and floating-point constants, scalar constants aside.
  int64_t parameters = 0, parameterBytes = 0;
  /// The sizes that the user named, and those in the outputs that depend on data.
  Shape sizes;
  /// For one call of each function, at the upper bounds of its sizes. Nothing unless the model
  /// imports.
  std::optional<int64_t> flops;
  /// `flops` counts each loop's body, and each side of a conditional, once.
  bool hasControlFlow = false;
  /// Whole diagnostics, on why the model would not compile.
  std::vector<std::string> problems;
  Suggestion suggestion;
};

/// Fails only if the selection names what is not there. `path` and `checkpoint` are as the user
/// typed them, for the suggested command.
llvm::Expected<Inspection> inspect(const Model &model, const Selection &selection,
                                   llvm::StringRef path, llvm::StringRef checkpoint);

void printInspection(llvm::raw_ostream &os, const Inspection &inspection);
void printInspectionAsJson(llvm::raw_ostream &os, const Inspection &inspection);

} // namespace ingot

#endif
