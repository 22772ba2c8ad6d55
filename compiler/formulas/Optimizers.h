// The update rules of optimisers. Each replaces `weights` and the optimiser's slots, which have the
// shape of the weights, by their next values. The hyperparameters are scalars. Where libraries
// differ, as in where epsilon goes, these follow TensorFlow 1.

#ifndef INGOT_COMPILER_FORMULAS_OPTIMIZERS_H
#define INGOT_COMPILER_FORMULAS_OPTIMIZERS_H

#include "dialect/Tensor.h"

namespace ingot {

/// Brings each element to within `bound` of zero.
void clipByValue(llvm::MutableArrayRef<Tensor> gradients, double bound);
/// Scales all alike, so that the Euclidean norm of all their elements is at most `bound`.
void clipByGlobalNorm(llvm::MutableArrayRef<Tensor> gradients, double bound);

/// The decay of AdamW, which goes before any of the rules below.
void applyWeightDecay(Tensor &weights, Tensor rate, Tensor decay);
void applyGradientDescent(Tensor &weights, Tensor rate, Tensor gradient);
void applyMomentum(Tensor &weights, Tensor &velocity, Tensor rate, Tensor gradient, Tensor momentum,
                   bool nesterov);
/// `beta1Power` and `beta2Power` are the betas to the power of the step's number, counted from one.
void applyAdam(Tensor &weights, Tensor &mean, Tensor &meanSquare, Tensor beta1Power,
               Tensor beta2Power, Tensor rate, Tensor beta1, Tensor beta2, Tensor epsilon,
               Tensor gradient, bool nesterov = false);
void applyAmsgrad(Tensor &weights, Tensor &mean, Tensor &meanSquare, Tensor &largestMeanSquare,
                  Tensor beta1Power, Tensor beta2Power, Tensor rate, Tensor beta1, Tensor beta2,
                  Tensor epsilon, Tensor gradient);
/// `norm` is a decaying maximum of the gradients' magnitudes.
void applyAdaMax(Tensor &weights, Tensor &mean, Tensor &norm, Tensor beta1Power, Tensor rate,
                 Tensor beta1, Tensor beta2, Tensor epsilon, Tensor gradient);
void applyAdagrad(Tensor &weights, Tensor &squares, Tensor rate, Tensor epsilon, Tensor gradient);
void applyAdadelta(Tensor &weights, Tensor &meanSquare, Tensor &meanSquareUpdate, Tensor rate,
                   Tensor rho, Tensor epsilon, Tensor gradient);
void applyRMSProp(Tensor &weights, Tensor &meanSquare, Tensor &velocity, Tensor rate, Tensor rho,
                  Tensor momentum, Tensor epsilon, Tensor gradient);
void applyCenteredRMSProp(Tensor &weights, Tensor &mean, Tensor &meanSquare, Tensor &velocity,
                          Tensor rate, Tensor rho, Tensor momentum, Tensor epsilon,
                          Tensor gradient);

} // namespace ingot

#endif
