// Finds the tensors that a user's names stand for: the keys of the selected signatures, and else
// the graph's own names.

#ifndef INGOT_COMPILER_FRONTENDS_NAMELOOKUP_H
#define INGOT_COMPILER_FRONTENDS_NAMELOOKUP_H

#include "compiler/frontends/Model.h"

namespace ingot {

class NameLookup {
public:
  /// Whose keys come first, if a signature has an input and an output with the same.
  enum class Side : uint8_t { Inputs, Outputs };

  struct Match : NamedTensor {
    /// The position in `signatures`.
    size_t signature = 0;
    bool isKey = false;
    /// The name was written as "KEY:NAME", and `name` is the second part.
    bool isQualified = false;
  };

  /// Reports the signatures that the model does not have.
  NameLookup(mlir::MLIRContext &context, const Model &model, const Selection &selection);

  /// A match for each signature that has the name; none after an error. `role` is a verb that says
  /// what the name is for.
  std::vector<Match> findAll(llvm::StringRef name, llvm::StringRef role, Side side);
  /// The first match. It has no node after an error.
  NamedTensor find(llvm::StringRef name, llvm::StringRef role, Side side);

  bool hasSeveral() const { return signatures.size() > 1; }
  /// The model has several signatures, and none is the default.
  bool lacksSignature() const {
    return signatures.front().first.empty() && model.signatures.size() > 1;
  }
  /// All of the model's, for a message.
  std::string listSignatures() const;

  /// An error about the model, which sets `hasFailed`.
  mlir::InFlightDiagnostic fail();

  /// The selected ones, by key. If there is none, one that is empty stands in.
  std::vector<std::pair<std::string, Signature>> signatures;
  bool hasFailed = false;

private:
  void reportUnknown(llvm::StringRef name, llvm::StringRef role);

  mlir::MLIRContext &context;
  const Model &model;
  const Selection &selection;
};

} // namespace ingot

#endif
