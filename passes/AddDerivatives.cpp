#include "dialect/EntryPoint.h"
#include "passes/Passes.h"

using namespace mlir;

namespace ingot {

#define GEN_PASS_DEF_ADDDERIVATIVES
#include "passes/Passes.h.inc"

/// In the order of their results.
constexpr std::array kDerivatives = {Role::Gradient, Role::Jacobian, Role::Hessian,
                                     Role::RowJacobian, Role::RowHessian};

/// Moves the builder to the request's node, and fails there with `rule` unless it gives floats.
static Tensor floatsOf(const Request &request, StringRef rule) {
  Builder &builder = request.tensor.builder();
  builder.setLoc(request.origin);
  if (!isFloat(request.tensor.dtype()))
    return builder.fail("is " + nameOf(request.tensor.dtype()) + ", but " + rule);
  return request.tensor;
}

static Tensor sumOfEachRow(Tensor y) {
  if (y.rank() <= 1)
    return y;
  return reshape(sum(y, llvm::to_vector(llvm::seq<int64_t>(1, y.rank()))), y.dim(0));
}

/// One for each of `wrt`.
static Tensors derivativesOf(Tensor y, ArrayRef<Tensor> wrt, Role role) {
  if (role == Role::Gradient)
    return gradient(y, wrt);
  bool byRows = role == Role::RowJacobian || role == Role::RowHessian;
  return llvm::map_to_vector<4>(wrt, [&](Tensor x) {
    if (role == Role::RowHessian)
      return jacobian(jacobian(sumOfEachRow(y), x, byRows), x, byRows);
    return jacobian(role == Role::Hessian ? gradient(y, x).front() : y, x, byRows);
  });
}

static LogicalResult addDerivatives(func::FuncOp op) {
  EntryPoint function(op);
  SmallVector<Request> sources = function.takeRequests(Role::Wrt);
  Tensors wrt = llvm::map_to_vector<4>(sources, [](const Request &source) {
    return floatsOf(source, "derivatives are taken by floats");
  });
  for (Role role : kDerivatives) {
    for (const Request &request : function.takeRequests(role)) {
      Tensor y = floatsOf(request, "only floats have derivatives");
      if (function.builder.failed() || wrt.empty())
        continue;
      for (auto [source, derivative] : llvm::zip(sources, derivativesOf(y, wrt, role)))
        function.addResult((nameOf(role) + ":" + source.name).str(), derivative);
    }
  }
  return function.finish();
}

namespace {
struct AddDerivatives : impl::AddDerivativesBase<AddDerivatives> {
  void runOnOperation() override {
    llvm::SetVector<func::FuncOp> functions;
    functions.insert_range(findFunctionsWith(getOperation(), Role::Wrt));
    for (Role role : kDerivatives)
      functions.insert_range(findFunctionsWith(getOperation(), role));
    if (functions.empty())
      return markAllAnalysesPreserved();
    for (func::FuncOp function : functions)
      if (failed(addDerivatives(function)))
        return signalPassFailure();
  }
};
} // namespace

} // namespace ingot
