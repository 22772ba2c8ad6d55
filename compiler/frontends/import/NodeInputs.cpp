#include "compiler/frontends/import/NodeInputs.h"

#include "compiler/formulas/DataSizes.h"

using llvm::StringRef;
using llvm::Twine;

namespace ingot {

bool NodeInputs::require(bool condition, const Twine &message) {
  if (!condition)
    fail(message);
  return !failed();
}

bool NodeInputs::require(const Condition &condition, const Twine &message) {
  builder.require(condition, message);
  return !failed();
}

StringRef NodeInputs::checkChoice(StringRef name, StringRef value,
                                  llvm::ArrayRef<StringRef> options) {
  if (llvm::is_contained(options, value))
    return value;
  fail("needs its " + name + " to be one of " + llvm::join(options, ", ") + ", not '" + value +
       "'");
  return options.front();
}

bool NodeInputs::checkIndex(int64_t index) {
  return require(index >= 0 && index < numInputs(), "has too few inputs: " + Twine(numInputs()));
}

Tensor NodeInputs::input(int64_t index) { return checkIndex(index) ? tensorAt(index) : invalid(); }

Tensor NodeInputs::input(int64_t index, int64_t rank, StringRef what) {
  Tensor x = input(index);
  if (x.rank() != rank)
    return fail("needs " + Twine(rank) + " axes in its " + what + ", not " + toString(x.shape()));
  return x;
}

Tensor NodeInputs::shaped(int64_t index, Dims shape, StringRef what) {
  Tensor x = conform(input(index), shape);
  if (x.shape() != shape)
    return fail("needs its " + what + " in the shape " + toString(shape) + ", not " +
                toString(x.shape()));
  return x;
}

Tensor NodeInputs::scalar(int64_t index, StringRef what) {
  Tensor x = input(index);
  if (never(equal(x.size(), 1)))
    return fail("needs a scalar as its " + what + ", not " + toString(x.shape()));
  return reshape(x, {});
}

Tensors NodeInputs::inputs(int64_t first, int64_t last) {
  checkIndex(last > first ? last - 1 : numInputs());
  Tensors tensors = {input(first)};
  for (int64_t index = first + 1; index < last && !failed(); ++index)
    tensors.push_back(input(index));
  return tensors;
}

std::optional<Array> NodeInputs::findConstant(Tensor tensor) {
  return tensor ? finder.findConstant(tensor.value()) : std::nullopt;
}

Array NodeInputs::constant(int64_t index, StringRef what) {
  Tensor x = input(index);
  std::optional<Array> value = failed() ? std::nullopt : findConstant(x);
  if (std::optional<Shape> formulas = value ? std::nullopt : findSizes(index))
    builder.fixed(*formulas, "its " + what + " (input " + Twine(index) + ")");
  if (!value)
    fail("needs its " + what + " (input " + Twine(index) +
         ") at compile time; it must follow from constants and shapes, not from the values of "
         "feeds or variables");
  return value.value_or(Array());
}

IntVector NodeInputs::integers(int64_t index, StringRef what) {
  Array array = constant(index, what);
  bool fits = array.size() == 0 || isInteger(array.dtype());
  if (!require(fits, "needs integers as its " + what + ", not " + nameOf(array.dtype())))
    return {};
  return array.toInts();
}

/// Ones, unless there are `count` values.
template <typename Values>
static Values withCount(NodeInputs &node, Values values, int64_t count, StringRef what) {
  if (!node.require(std::ssize(values) == count, "needs " + Twine(count) + " numbers in its " +
                                                     what + ", not " + Twine(values.size())))
    values.assign(count, 1);
  return values;
}

IntVector NodeInputs::integers(int64_t index, int64_t count, StringRef what) {
  return withCount(*this, integers(index, what), count, what);
}

std::optional<Shape> NodeInputs::findSizes(int64_t index) {
  Tensor x = input(index);
  if (failed() || (x.size() != 0 && !isInteger(x.dtype())))
    return std::nullopt;
  if (std::optional<Array> constant = findConstant(x))
    return toShape(constant->toInts());
  return finder.find(x.value());
}

Shape NodeInputs::sizes(int64_t index, StringRef what) {
  if (std::optional<Shape> known = findSizes(index))
    return *known;
  Tensor x = input(index);
  builder.fixed(x.size(), "the length of its " + what);
  if (!require(isInteger(x.dtype()),
               "needs integers as its " + what + ", not " + nameOf(x.dtype())))
    return {};
  return toSizes(x, finder);
}

Shape NodeInputs::sizes(int64_t index, int64_t count, StringRef what) {
  return withCount(*this, sizes(index, what), count, what);
}

Shape NodeInputs::shape(int64_t index, StringRef what) {
  Shape values = sizes(index, what);
  if (std::optional<std::string> problem = findShapeProblem(values))
    fail("cannot take a " + what + " that " + *problem);
  for (Dim &size : values)
    size = builder.notNegative(size);
  return failed() ? Shape() : values;
}

} // namespace ingot
