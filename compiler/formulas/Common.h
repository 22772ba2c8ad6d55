// Small formulas that larger ones are made of. It brings those on axes, indices and loops with it.

#ifndef INGOT_COMPILER_FORMULAS_COMMON_H
#define INGOT_COMPILER_FORMULAS_COMMON_H

#include "compiler/formulas/Axes.h"
#include "compiler/formulas/Indices.h"
#include "compiler/formulas/Loops.h"

namespace ingot {

/// Reports `message` unless `condition` holds. True if there has been no error at all, so that it
/// is safe to index by what was checked.
bool require(Builder &builder, bool condition, const llvm::Twine &message);
/// The same for sizes. What only a call can tell is checked there.
bool require(Builder &builder, const Condition &condition, const llvm::Twine &message);
/// Whether two shapes have one rank and equal sizes.
Condition haveSameSizes(Dims lhs, Dims rhs);

inline Tensor square(Tensor x) { return x * x; }
inline Tensor isNan(Tensor x) { return notEqual(x, x); }
Tensor isInfinite(Tensor x);
Tensor isFinite(Tensor x);
/// The derivative goes to `x` also where it equals a bound.
inline Tensor clamp(Tensor x, Operand low, Operand high) { return maximum(minimum(x, high), low); }
/// Float16 as float32, for a formula that would otherwise overflow or lose digits on its way.
inline Tensor widened(Tensor x) { return isNarrowFloat(x.dtype()) ? cast(x, DType::F32) : x; }
inline Tensor flattened(Tensor x) { return reshape(x, x.size()); }
/// Reduces and removes axes.
Tensor reduceAway(Binary combiner, Tensor x, Ints axes);
/// Averages over axes, which keep a size of one.
Tensor mean(Tensor x, Ints axes);
/// The index of the first largest or smallest element along an axis, which keeps a size of one.
Tensor firstExtreme(Binary combiner, Tensor x, int64_t axis);
/// The identity of a combiner, but with the last finite float in place of an infinity.
Tensor finiteIdentity(Builder &builder, Binary combiner, DType dtype);

/// The gradient by `x` of `function(x)`, given the gradient `seed` by its result.
Tensor backpropagate(Tensor seed, Tensor x, llvm::function_ref<Tensor(Tensor)> function);

} // namespace ingot

#endif
