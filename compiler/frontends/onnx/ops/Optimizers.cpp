// The optimisers of ai.onnx.preview.training.
//
// Their inputs are a rate, the number of the step, and then groups of one size: the weights, their
// gradients, and each kind of slot. The outputs are the next weights and slots, in the same order.

#include "compiler/formulas/Optimizers.h"
#include "compiler/formulas/Common.h"
#include "compiler/frontends/onnx/ops/Table.h"

namespace ingot::onnx {

namespace {
/// What the update of one tensor of weights takes, all in the type of those.
struct Update {
  Tensor rate, step, weights, gradient;
  Tensors slots;
};
} // namespace

static Tensors updateEach(Node &node, int64_t numSlots, llvm::function_ref<void(Update &)> apply) {
  int64_t groups = 2 + numSlots, count = (node.numInputs() - 2) / groups;
  if (!node.require(count > 0 && node.numInputs() == 2 + count * groups,
                    "needs a rate, a step and " + llvm::Twine(groups) +
                        " inputs for each tensor of weights"))
    return {};
  Tensors outputs(count * (1 + numSlots));
  for (int64_t index : llvm::seq(count)) {
    Tensor weights = node.input(2 + index);
    auto member = [&](int64_t group) { return node.input(2 + group * count + index); };
    Update update = {cast(node.scalar(0, "rate"), weights.dtype()),
                     cast(node.scalar(1, "step"), weights.dtype()), weights,
                     member(1) + node.floatAttr("norm_coefficient", 0) * weights,
                     llvm::map_to_vector<4>(llvm::seq<int64_t>(2, groups), member)};
    apply(update);
    outputs[index] = update.weights;
    for (auto [slot, value] : llvm::enumerate(update.slots))
      outputs[(1 + slot) * count + index] = value;
  }
  return outputs;
}

static Tensors adagrad(Node &node) {
  return updateEach(node, 1, [&](Update &update) {
    auto &[rate, step, weights, gradient, slots] = update;
    applyAdagrad(weights, slots[0], rate / (1 + step * node.floatAttr("decay_factor", 0)),
                 weights.scalar(node.floatAttr("epsilon", 1e-6f)), gradient);
  });
}

static Tensors adam(Node &node) {
  return updateEach(node, 2, [&](Update &update) {
    auto &[rate, step, weights, gradient, slots] = update;
    Tensor alpha = weights.scalar(node.floatAttr("alpha", 0.9f)),
           beta = weights.scalar(node.floatAttr("beta", 0.999f));
    // Step zero has no correction for bias.
    auto power = [&](Tensor decay) { return select(step > 0, pow(decay, step), 0); };
    applyAdam(weights, slots[0], slots[1], power(alpha), power(beta), rate, alpha, beta,
              weights.scalar(node.floatAttr("epsilon", 1e-6f)), gradient);
    weights = weights * (1 - node.floatAttr("norm_coefficient_post", 0));
  });
}

static Tensors momentum(Node &node) {
  bool isNesterov = node.choice("mode", {"standard", "nesterov"}) == "nesterov";
  return updateEach(node, 1, [&](Update &update) {
    auto &[rate, step, weights, gradient, slots] = update;
    double alpha = node.floatAttr("alpha");
    Tensor &velocity = slots[0];
    velocity = alpha * velocity + select(step > 0, node.floatAttr("beta") * gradient, gradient);
    applyGradientDescent(weights, rate, isNesterov ? gradient + alpha * velocity : velocity);
  });
}

void addOptimizers(Table &table) {
  table.add("ai.onnx.preview.training.Adagrad", adagrad);
  table.add("ai.onnx.preview.training.Adam", adam);
  table.add("ai.onnx.preview.training.Momentum", momentum);
}

} // namespace ingot::onnx
