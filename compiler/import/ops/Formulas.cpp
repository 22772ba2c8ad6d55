#include "compiler/import/ops/Formulas.h"

#include "compiler/import/ops/OpTable.h"

using llvm::StringRef;
using llvm::Twine;

namespace ingot {

Shape joined(std::initializer_list<Ints> parts) {
  Shape shape;
  for (Ints part : parts)
    llvm::append_range(shape, part);
  return shape;
}

Shape axesBetween(int64_t first, int64_t last) {
  return llvm::to_vector<6>(llvm::seq(first, std::max(first, last)));
}

Tensor isInfinite(Tensor x) {
  if (!isFloat(x.dtype()))
    return x.builder().full(DType::Bool, x.shape(), 0);
  return equal(abs(x), INFINITY);
}

Tensor isFinite(Tensor x) { return isFloat(x.dtype()) ? abs(x) < INFINITY : ~isInfinite(x); }

Tensor reduceAway(Binary combiner, Tensor x, Ints axes) {
  return squeeze(reduce(combiner, x, axes), axes);
}

Tensor mean(Tensor x, Ints axes) {
  DType dtype = x.dtype();
  Tensor total =
      sum(isFloat(dtype) ? widened(x) : cast(x, isSigned(dtype) ? DType::I64 : DType::U64), axes);
  int64_t count = x.size() / std::max<int64_t>(total.size(), 1);
  return cast(total / static_cast<double>(count), dtype);
}

Tensor firstExtreme(Binary combiner, Tensor x, int64_t axis) {
  if (x.dim(axis) == 0)
    return x.builder().fail("cannot search an empty axis of " + toString(x.shape()));
  if (x.dtype() == DType::Bool)
    x = cast(x, DType::U8);
  // As in TensorFlow, a NaN never wins.
  if (isFloat(x.dtype()))
    x = select(isNan(x), combiner == Binary::Max ? -INFINITY : INFINITY, x);
  DType dtype = x.dim(axis) <= INT32_MAX ? DType::I32 : DType::I64;
  Tensor candidates = select(equal(x, reduce(combiner, x, axis)), positionsAlong(x, axis, dtype),
                             static_cast<double>(x.dim(axis)));
  return reduce(Binary::Min, candidates, axis);
}

Tensor sliceAt(Tensor x, int64_t axis, int64_t index) {
  return squeeze(sliceAxis(x, axis, index, 1), axis);
}

Tensor stack(llvm::ArrayRef<Tensor> inputs, int64_t axis) {
  Tensors parts;
  for (Tensor input : inputs) {
    if (input.shape() != inputs.front().shape())
      return input.builder().fail("cannot stack " + toString(inputs.front().shape()) + " with " +
                                  toString(input.shape()));
    parts.push_back(expandDims(input, axis));
  }
  return concat(parts, axis);
}

Tensor positionsAlong(Tensor x, int64_t axis, DType dtype) {
  return alongAxis(x.builder().iota(dtype, x.dim(axis), 0), x, axis);
}

Tensor alongAxis(Tensor vector, Tensor x, int64_t axis) {
  if (vector.shape() != Ints(x.dim(axis)))
    return x.builder().fail("needs a vector of " + Twine(x.dim(axis)) + " to go with " +
                            toString(x.shape()) + ", not " + toString(vector.shape()));
  Shape shape(std::max<int64_t>(x.rank() - x.axis(axis), 1), 1);
  shape.front() = vector.size();
  return reshape(vector, shape);
}

/// Whether `indices` is 0, 0, 1, 1, ..., with each of `size` numbers equally often.
static bool repeatsEach(Ints indices, int64_t size) {
  int64_t count = std::ssize(indices);
  return size > 0 && count % size == 0 && llvm::all_of(llvm::seq(count), [&](int64_t position) {
           return indices[position] == position / (count / size);
         });
}

Tensor take(Tensor x, Ints indices, int64_t axis) {
  axis = x.axis(axis);
  int64_t count = std::ssize(indices), step = count > 1 ? indices[1] - indices[0] : 1;
  if (x.builder().failed() || count == 0)
    return sliceAxis(x, axis, 0, 0);
  auto isStepped = [&](int64_t i) { return indices[i] == indices[0] + i * step; };
  if (step != 0 && llvm::all_of(llvm::seq(count), isStepped))
    return sliceAxis(x, axis, indices[0], count, step);
  if (!repeatsEach(indices, x.dim(axis)))
    return gather(x, x.builder().integers(DType::I64, indices), axis);
  Ints before = x.shape().take_front(axis), after = x.shape().drop_front(axis + 1);
  Tensor copies =
      broadcast(expandDims(x, axis + 1), joined({before, x.dim(axis), count / x.dim(axis), after}));
  return reshape(copies, joined({before, count, after}));
}

Tensor gatherByRow(Tensor slices, int64_t count, Ints rows, Tensor indices) {
  Builder &builder = slices.builder();
  auto marked = [&](Tensor x) {
    if (mlir::Operation *op = x ? x.value().getDefiningOp() : nullptr;
        mlir::isa_and_present<IotaOp, GatherOp>(op))
      op->setDiscardableAttr(kByRowAttr, builder.getUnitAttr());
    return x;
  };
  Tensor row = reshape(marked(builder.iota(DType::I64, product(rows), 0)), rows);
  return marked(gather(slices, row * static_cast<double>(count) + toIndices(indices), 0));
}

Tensor takeAlongLast(Tensor x, Tensor indices) {
  if (x.builder().failed())
    return indices;
  return gatherByRow(flattened(x), x.dim(-1), joined({x.shape().drop_back(), 1}), indices);
}

Tensor toIndices(Tensor indices) {
  if (!isInteger(indices.dtype()))
    return indices.builder().fail("needs integer indices, not " + nameOf(indices.dtype()));
  return cast(indices, DType::I64);
}

Tensor checkedIndices(Tensor indices, int64_t limit, StringRef what) {
  indices = toIndices(indices);
  indices.builder().check((indices >= 0) & (indices < static_cast<double>(limit)),
                          "has " + what + " outside [0, " + Twine(limit) + ")");
  return indices;
}

Tensor backpropagate(Tensor seed, Tensor x, llvm::function_ref<Tensor(Tensor)> function) {
  // A value of its own, so that no path from `x` to `seed` counts.
  Tensor point = identity(x), result = function(point);
  if (seed.shape() != result.shape())
    return x.builder().fail("needs a gradient of shape " + toString(result.shape()) + ", not " +
                            toString(seed.shape()));
  return gradient(result * cast(seed, result.dtype()), point).front();
}

//===------------------------------------------------------------------------------------------===//
// Data formats and windows
//===------------------------------------------------------------------------------------------===//

bool hasChannelsFirst(Node &node) {
  return node.choice("data_format", {"NHWC", "NCHW", "NDHWC", "NCDHW"}).starts_with("NC");
}

Tensor toChannelsLast(Node &node, Tensor x) {
  return hasChannelsFirst(node) ? moveAxis(x, 1, -1) : x;
}

Tensor fromChannelsLast(Node &node, Tensor x) {
  return hasChannelsFirst(node) ? moveAxis(x, -1, 1) : x;
}

Shape toChannelsLast(Node &node, Ints values) {
  Shape moved(values);
  if (hasChannelsFirst(node) && moved.size() > 2)
    std::rotate(moved.begin() + 1, moved.begin() + 2, moved.end());
  return moved;
}

Shape spatialPart(Node &node, Ints values, int64_t rank, StringRef what) {
  Shape all = toChannelsLast(node, values);
  if (!node.require(std::ssize(all) == rank + 2 && all.front() == 1 && all.back() == 1,
                    "needs " + Twine(rank + 2) + " numbers in its " + what +
                        ", with 1 for the batch and the channels"))
    return Shape(rank, 1);
  return Shape(Ints(all).slice(1, rank));
}

static void readExplicitPadding(Node &node, Window &window) {
  Shape pairs = node.intsAttr("explicit_paddings");
  if (!node.require(std::ssize(pairs) == 2 * (window.rank() + 2),
                    "needs two explicit_paddings for each axis"))
    return;
  int64_t first = hasChannelsFirst(node) ? 2 : 1;
  for (int64_t axis : llvm::seq(window.rank())) {
    window.low[axis] = std::exchange(pairs[2 * (first + axis)], 0);
    window.high[axis] = std::exchange(pairs[2 * (first + axis) + 1], 0);
  }
  node.require(llvm::all_of(pairs, std::logical_not<>()), "can only pad the spatial axes");
}

Window paddedWindow(Node &node, Ints input, Ints sizes, Ints strides, Ints dilations) {
  Shape none(sizes.size(), 0);
  Window window{Shape(sizes), Shape(strides), Shape(dilations), none, none};
  auto isValid = [](int64_t value) { return value >= 1 && value <= kMaxTableSize; };
  node.require(llvm::all_of(joined({sizes, strides, dilations}), isValid),
               "needs a positive window size, stride and dilation");
  node.require(node.has("padding"), "needs the attribute 'padding'");
  StringRef padding = node.choice("padding", {"VALID", "SAME", "EXPLICIT"});
  if (!node.require(input.size() == sizes.size() + 2, "needs an input with " +
                                                          Twine(sizes.size() + 2) + " axes, not " +
                                                          toString(input)))
    return window;
  if (padding == "EXPLICIT")
    readExplicitPadding(node, window);
  if (padding != "SAME")
    return window;
  for (int64_t axis : llvm::seq(window.rank())) {
    int64_t size = input[axis + 1], count = llvm::divideCeilSigned(size, strides[axis]);
    int64_t total = std::max<int64_t>((count - 1) * strides[axis] + window.span(axis) - size, 0);
    window.low[axis] = total / 2;
    window.high[axis] = total - total / 2;
  }
  return window;
}

} // namespace ingot
