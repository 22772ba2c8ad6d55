#include "compiler/frontends/tensorflow/import/RankObservers.h"

using namespace mlir;

namespace ingot {
namespace {

/// Each element of the result follows from those at its place in the operands.
constexpr StringLiteral kElementwiseOps =
    "Abs Acos Acosh Add AddN AddV2 Asin Asinh Atan Atan2 Atanh Cast Ceil CheckNumerics ClipByValue "
    "Cos Cosh Div DivNoNan Elu Equal Erf Erfc Exp Expm1 Floor FloorDiv FloorMod Greater "
    "GreaterEqual IsFinite IsInf IsNan LeakyRelu Less LessEqual Log Log1p LogicalAnd "
    "LogicalNot LogicalOr Maximum Minimum Mul MulNoNan Neg NotEqual OnesLike Pow PreventGradient "
    "RealDiv Reciprocal Relu Relu6 Rint Round Rsqrt SelectV2 Selu Sigmoid Sign Sin Sinh Snapshot "
    "Softplus Softsign Sqrt Square SquaredDifference StopGradient Sub Tan Tanh ZerosLike";

bool isScalarConstant(Edge edge) {
  const FlatNode &node = *skipIdentities(edge).node;
  return node.kind == NodeKind::Formula && node.def->op() == "Const" &&
         attributeOf(*node.def, "value").tensor().tensor_shape().dim().empty();
}

} // namespace

RankObservers::RankObservers(const FlatGraph &graph, const DenseSet<const FlatNode *> &fetches)
    : fetches(fetches), users(graph.nodes.size()) {
  for (const FlatNode *node : graph.nodes)
    for (Edge input : node->inputs)
      users[input.node->id].push_back(node);
}

RankEffect RankObservers::effectOf(const FlatNode &node, bool mayLoseLastAxis) const {
  // The nodes whose outputs have the shape in question. An input has a lower id than its user, so
  // in this order a node's inputs are all decided before it is.
  DenseSet<const FlatNode *> alike = {&node};
  std::map<unsigned, const FlatNode *> pending;
  auto addUsers = [&](const FlatNode &source) {
    for (const FlatNode *user : users[source.id])
      pending[user->id] = user;
  };
  auto fits = [&](Edge input) { return alike.contains(input.node) || isScalarConstant(input); };
  for (addUsers(node); !pending.empty(); pending.erase(pending.begin())) {
    const FlatNode &user = *pending.begin()->second;
    StringRef op = user.def->op();
    bool isFormula = user.kind == NodeKind::Formula;
    if (isFormula && op == "Reshape" && !alike.contains(user.inputs.back().node))
      continue;
    bool keepsShape = isFormula ? llvm::is_contained(llvm::split(kElementwiseOps, ' '), op)
                                : user.kind == NodeKind::Identity || user.kind == NodeKind::Forward;
    keepsShape |= isFormula && !mayLoseLastAxis && (op == "Softmax" || op == "LogSoftmax");
    if (!keepsShape || !llvm::all_of(user.inputs, fits))
      return RankEffect::Elements;
    alike.insert(&user);
    addUsers(user);
  }
  bool isFetched = llvm::any_of(alike, [&](const FlatNode *own) { return fetches.contains(own); });
  return isFetched ? RankEffect::ShapeOfFetch : RankEffect::None;
}

} // namespace ingot
