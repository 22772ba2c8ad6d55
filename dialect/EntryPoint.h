// Builds the public functions of a module, whose arguments and results go by name.
//
// This is where a frontend ends. It takes no derivatives and knows no loss or optimiser: it returns
// the tensors that those concern, each marked with its role, and passes do the rest.
//
//     EntryPoint run(module, "run");
//     Tensor x = run.addArgument("x", type), y = x * x;
//     run.addResult("y", y);
//     run.addRequest(Role::Gradient, y);
//     run.addRequest(Role::Wrt, x, "x");      // `add-derivatives` makes the result "grad:x".
//     return run.finish();

#ifndef INGOT_DIALECT_ENTRYPOINT_H
#define INGOT_DIALECT_ENTRYPOINT_H

#include "dialect/Tensor.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/MapVector.h"

namespace ingot {

/// On a result that is there for a pass, which removes it: the name of its `Role`.
constexpr llvm::StringLiteral kRoleAttr = "ingot.role";
/// On such a result: the location of the node that the user named. The value's own may be that of
/// an earlier node, if this one only passes it on.
constexpr llvm::StringLiteral kOriginAttr = "ingot.origin";
/// On an `ingot.variable` of floats: `add-optimizer` is to train it.
constexpr llvm::StringLiteral kTrainedAttr = "ingot.trained";

enum class Role : uint8_t {
  /// For `add-derivatives`: a tensor to take the gradient, the Jacobian or the Hessian of.
  Gradient,
  Jacobian,
  Hessian,
  /// Likewise, but of each row of a batch by the same row alone.
  RowJacobian,
  RowHessian,
  /// For `add-derivatives`: a tensor to take them by. All uses of the value count, so one that the
  /// model also knows under another name needs an `identity` of its own.
  Wrt,
  /// For `add-loss`: the model's own loss, or what is compared with the labels.
  Prediction,
  /// For `add-optimizer`: the scalar to minimise.
  Objective,
};

/// In the order of `Role`.
constexpr std::array<llvm::StringLiteral, 8> kRoleNames = {
    "grad", "jacobian", "hessian", "row_jacobian", "row_hessian", "wrt", "prediction", "objective"};

constexpr llvm::StringRef nameOf(Role role) { return kRoleNames[static_cast<size_t>(role)]; }

/// A result with a role.
struct Request {
  Role role;
  Tensor tensor;
  mlir::Location origin;
  /// Only a `Wrt` has one.
  llvm::StringRef name;
};

/// The functions that have a result in `role`.
llvm::SmallVector<mlir::func::FuncOp> findFunctionsWith(mlir::ModuleOp module, Role role);

/// A function that is open at its end. It takes its named arguments and then variables, and returns
/// its named results, its requests, and then the variables that it sets. It is not valid IR until
/// `finish` has succeeded.
class EntryPoint {
public:
  /// Starts a function at the end of the module.
  EntryPoint(mlir::ModuleOp module, llvm::StringRef name);
  /// Opens a finished function again.
  explicit EntryPoint(mlir::func::FuncOp function);
  EntryPoint(const EntryPoint &) = delete;
  EntryPoint &operator=(const EntryPoint &) = delete;

  /// Arguments are sorted by `position`. By default a new one follows the other named ones.
  Tensor addArgument(llvm::StringRef name, mlir::RankedTensorType type,
                     int64_t position = kVariablePosition - 1);
  void addResult(llvm::StringRef name, Tensor tensor);

  /// The request's origin is the builder's location.
  void addRequest(Role role, Tensor tensor, llvm::StringRef name = "");
  /// Removes the requests in `role`, and gives them in order.
  llvm::SmallVector<Request> takeRequests(Role role);

  /// The value that a variable has when the function is called.
  Tensor initialValue(llvm::StringRef variable, mlir::Type type);
  /// The value that the function leaves in a variable; no tensor if it does not set it.
  Tensor finalValue(llvm::StringRef variable) const;
  void setFinalValue(llvm::StringRef variable, Tensor tensor);

  /// Fails if the builder has.
  llvm::LogicalResult finish();

  Builder builder;
  mlir::func::FuncOp op;

private:
  static constexpr int64_t kVariablePosition = std::numeric_limits<int64_t>::max();

  Tensor insertArgument(int64_t position, mlir::Type type, mlir::NamedAttribute attribute);

  llvm::SmallVector<int64_t> positions;
  llvm::SmallVector<mlir::DictionaryAttr> argumentAttributes;
  llvm::SmallVector<std::pair<Tensor, mlir::DictionaryAttr>> results;
  llvm::SmallVector<Request> requests;
  llvm::DenseMap<mlir::StringAttr, Tensor> initialValues;
  llvm::MapVector<mlir::StringAttr, Tensor> finalValues;
};

} // namespace ingot

#endif
