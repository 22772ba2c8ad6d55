// Parts that the formulas of several families have in common.

#ifndef INGOT_COMPILER_IMPORT_OPS_FORMULAS_H
#define INGOT_COMPILER_IMPORT_OPS_FORMULAS_H

#include "compiler/import/ops/Node.h"

namespace ingot {

/// A limit on the outputs of a node and on the length of a table that a formula computes, so that
/// a wrong attribute cannot exhaust the compiler's memory.
constexpr int64_t kMaxOutputs = 1 << 16, kMaxTableSize = 1 << 24;

Shape joined(std::initializer_list<Ints> parts);
/// The axes from `first` up to `last`.
Shape axesBetween(int64_t first, int64_t last);

inline Tensor square(Tensor x) { return x * x; }
inline Tensor isNan(Tensor x) { return notEqual(x, x); }
Tensor isInfinite(Tensor x);
Tensor isFinite(Tensor x);
/// The derivative goes to `x` also where it equals a bound.
inline Tensor clamp(Tensor x, Operand low, Operand high) { return maximum(minimum(x, high), low); }
/// Float16 as float32, for a formula that would otherwise overflow or lose digits on its way.
inline Tensor widened(Tensor x) { return x.dtype() == DType::F16 ? cast(x, DType::F32) : x; }
inline Tensor flattened(Tensor x) { return reshape(x, x.size()); }
/// Reduces and removes axes.
Tensor reduceAway(Binary combiner, Tensor x, Ints axes);
/// Averages over axes, which keep a size of one.
Tensor mean(Tensor x, Ints axes);
/// The index of the first largest or smallest element along an axis, which keeps a size of one.
Tensor firstExtreme(Binary combiner, Tensor x, int64_t axis);
/// The slice at `index` along an axis, without that axis.
Tensor sliceAt(Tensor x, int64_t axis, int64_t index);
/// Joins tensors along a new axis.
Tensor stack(llvm::ArrayRef<Tensor> inputs, int64_t axis);
/// Each element's index along `axis` of `x`, in a shape that broadcasts to that of `x`.
Tensor positionsAlong(Tensor x, int64_t axis, DType dtype = DType::I64);
/// A vector in the shape that broadcasts along `axis` of `x`, whose size it must have.
Tensor alongAxis(Tensor vector, Tensor x, int64_t axis);
/// Takes slices at indices known at compile time, as a view where their pattern allows.
Tensor take(Tensor x, Ints indices, int64_t axis);
/// `slices` holds `count` slices for each row, and `rows`, which broadcasts to `indices`, is the
/// shape that the rows have. Each row takes the slices at its `indices` among its own.
Tensor gatherByRow(Tensor slices, int64_t count, Ints rows, Tensor indices);
/// For each slice along the last axis of `x`, the elements at its own `indices`.
Tensor takeAlongLast(Tensor x, Tensor indices);

/// Integers of any type as `i64`.
Tensor toIndices(Tensor indices);
/// The indices as `i64`, after a check at run time that they lie in `[0, limit)`.
Tensor checkedIndices(Tensor indices, int64_t limit, llvm::StringRef what = "an index");
/// Writes the slices of `x` that the rows of `indices` name, as `ScatterNd` does.
Tensor scatterNd(Tensor x, Tensor indices, Tensor updates, std::optional<Binary> combiner);

/// Sets the variables of the node's first inputs. An op on references passes the first one on.
void assign(Node &node, llvm::ArrayRef<Tensor> values);

/// The gradient by `x` of `function(x)`, given the gradient `seed` by its result.
Tensor backpropagate(Tensor seed, Tensor x, llvm::function_ref<Tensor(Tensor)> function);

/// Whether the node's `data_format` has the channels before the spatial axes.
bool hasChannelsFirst(Node &node);
/// From the node's `data_format` to the dialect's `[batch, space..., channels]`, and back.
Tensor toChannelsLast(Node &node, Tensor x);
Tensor fromChannelsLast(Node &node, Tensor x);
/// The entries of a list with one for each axis in the node's `data_format`, with channels last.
Shape toChannelsLast(Node &node, Ints values);
/// The spatial entries of such a list, whose others must be one.
Shape spatialPart(Node &node, Ints values, int64_t rank, llvm::StringRef what);
/// A window over `[batch, space..., channels]`, with the node's `padding`.
Window paddedWindow(Node &node, Ints input, Ints sizes, Ints strides, Ints dilations);

// Formulas that fused ops are made of.
Tensor matMul(Node &node);
Tensor convolution(Node &node, Tensor x, Tensor filter);
/// The input with the index `amounts` holds the paddings.
Tensor mirrorPad(Node &node, Tensor x, int64_t amounts);
/// To the size in input 1.
Tensor resizeBilinear(Node &node, Tensor x);
Tensor biasAdd(Node &node, Tensor x, Tensor bias);
/// Batch normalisation by known statistics, which are the inputs from `first`: scale, offset, mean
/// and variance.
Tensor normalizeByInputs(Node &node, Tensor x, int64_t first);
Tensor prelu(Tensor x, Tensor alpha);

} // namespace ingot

#endif
