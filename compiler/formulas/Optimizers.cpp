#include "compiler/formulas/Optimizers.h"

#include "compiler/formulas/Common.h"

namespace ingot {

static Tensor movingAverage(Tensor average, Tensor value, Tensor decay) {
  return average + (value - average) * (1 - decay);
}

void clipByValue(llvm::MutableArrayRef<Tensor> gradients, double bound) {
  for (Tensor &gradient : gradients)
    gradient = clamp(gradient, -bound, bound);
}

void clipByGlobalNorm(llvm::MutableArrayRef<Tensor> gradients, double bound) {
  // The squares of float16 gradients would overflow just when they need clipping.
  bool isWide = llvm::any_of(gradients, [](Tensor own) { return own.dtype() == DType::F64; });
  DType dtype = isWide ? DType::F64 : DType::F32;
  Tensor squares;
  for (Tensor gradient : gradients) {
    Tensor own = reshape(sum(square(cast(flattened(gradient), dtype)), 0), {});
    squares = squares ? squares + own : own;
  }
  Tensor limit = squares.scalar(bound), scale = limit / maximum(sqrt(squares), limit);
  for (Tensor &gradient : gradients)
    gradient = cast(cast(gradient, dtype) * scale, gradient.dtype());
}

void applyWeightDecay(Tensor &weights, Tensor rate, Tensor decay) {
  weights = weights - weights * (decay * rate);
}

void applyGradientDescent(Tensor &weights, Tensor rate, Tensor gradient) {
  weights = weights - gradient * rate;
}

void applyMomentum(Tensor &weights, Tensor &velocity, Tensor rate, Tensor gradient, Tensor momentum,
                   bool nesterov) {
  velocity = velocity * momentum + gradient;
  weights = weights - (nesterov ? gradient + velocity * momentum : velocity) * rate;
}

static Tensor unbiasedRate(Tensor rate, Tensor beta1Power, Tensor beta2Power) {
  return rate * sqrt(1 - beta2Power) / (1 - beta1Power);
}

void applyAdam(Tensor &weights, Tensor &mean, Tensor &meanSquare, Tensor beta1Power,
               Tensor beta2Power, Tensor rate, Tensor beta1, Tensor beta2, Tensor epsilon,
               Tensor gradient, bool nesterov) {
  mean = movingAverage(mean, gradient, beta1);
  meanSquare = movingAverage(meanSquare, square(gradient), beta2);
  Tensor direction = nesterov ? movingAverage(mean, gradient, beta1) : mean;
  weights = weights -
            direction * unbiasedRate(rate, beta1Power, beta2Power) / (sqrt(meanSquare) + epsilon);
}

void applyAmsgrad(Tensor &weights, Tensor &mean, Tensor &meanSquare, Tensor &largestMeanSquare,
                  Tensor beta1Power, Tensor beta2Power, Tensor rate, Tensor beta1, Tensor beta2,
                  Tensor epsilon, Tensor gradient) {
  rate = unbiasedRate(rate, beta1Power, beta2Power);
  mean = movingAverage(mean, gradient, beta1);
  meanSquare = movingAverage(meanSquare, square(gradient), beta2);
  largestMeanSquare = maximum(largestMeanSquare, meanSquare);
  weights = weights - mean * rate / (sqrt(largestMeanSquare) + epsilon);
}

void applyAdaMax(Tensor &weights, Tensor &mean, Tensor &norm, Tensor beta1Power, Tensor rate,
                 Tensor beta1, Tensor beta2, Tensor epsilon, Tensor gradient) {
  rate = rate / (1 - beta1Power);
  mean = movingAverage(mean, gradient, beta1);
  norm = maximum(beta2 * norm, abs(gradient));
  weights = weights - rate * (mean / (norm + epsilon));
}

void applyAdagrad(Tensor &weights, Tensor &squares, Tensor rate, Tensor epsilon, Tensor gradient) {
  squares = squares + square(gradient);
  weights = weights - gradient * rate / (sqrt(squares) + epsilon);
}

void applyAdadelta(Tensor &weights, Tensor &meanSquare, Tensor &meanSquareUpdate, Tensor rate,
                   Tensor rho, Tensor epsilon, Tensor gradient) {
  meanSquare = meanSquare * rho + square(gradient) * (1 - rho);
  Tensor update = sqrt(meanSquareUpdate + epsilon) * rsqrt(meanSquare + epsilon) * gradient;
  weights = weights - update * rate;
  meanSquareUpdate = meanSquareUpdate * rho + square(update) * (1 - rho);
}

void applyRMSProp(Tensor &weights, Tensor &meanSquare, Tensor &velocity, Tensor rate, Tensor rho,
                  Tensor momentum, Tensor epsilon, Tensor gradient) {
  meanSquare = movingAverage(meanSquare, square(gradient), rho);
  velocity = velocity * momentum + gradient * rate * rsqrt(meanSquare + epsilon);
  weights = weights - velocity;
}

void applyCenteredRMSProp(Tensor &weights, Tensor &mean, Tensor &meanSquare, Tensor &velocity,
                          Tensor rate, Tensor rho, Tensor momentum, Tensor epsilon,
                          Tensor gradient) {
  meanSquare = movingAverage(meanSquare, square(gradient), rho);
  mean = movingAverage(mean, gradient, rho);
  velocity = velocity * momentum + gradient * rate * rsqrt(meanSquare - square(mean) + epsilon);
  weights = weights - velocity;
}

} // namespace ingot
