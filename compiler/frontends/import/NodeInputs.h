// The inputs of a node in any format, as an entry in an op table sees them.
//
// Errors are sticky, as in the builder: an accessor reports what is wrong, in words that continue a
// sentence about the node, and returns something harmless. An entry has to stop early only before
// it indexes or allocates by what it was given.

#ifndef INGOT_COMPILER_FRONTENDS_IMPORT_NODEINPUTS_H
#define INGOT_COMPILER_FRONTENDS_IMPORT_NODEINPUTS_H

#include "dialect/SizeFinder.h"

namespace ingot {

class NodeInputs {
public:
  NodeInputs(Builder &builder, SizeFinder &finder) : builder(builder), finder(finder) {}
  virtual ~NodeInputs() = default;

  Builder &builder;
  /// Evaluates the graph's shape arithmetic.
  SizeFinder &finder;

  bool failed() const { return builder.failed(); }
  Tensor fail(const llvm::Twine &message) { return builder.fail(message); }
  /// Reports `message` unless `condition` holds. True if there has been no error at all.
  bool require(bool condition, const llvm::Twine &message);
  /// The same for sizes. What only a call can tell is checked there.
  bool require(const Condition &condition, const llvm::Twine &message);
  /// What to return after an error.
  Tensor invalid() { return builder.wrap(mlir::Value()); }

  // Inputs. `what` names one in messages, as in "needs its shape at compile time".

  virtual int64_t numInputs() = 0;
  Tensor input(int64_t index);
  /// An input that must have this many axes.
  Tensor input(int64_t index, int64_t rank, llvm::StringRef what);
  /// An input that must have this shape.
  Tensor shaped(int64_t index, Dims shape, llvm::StringRef what);
  /// An input that must have one element, as a scalar.
  Tensor scalar(int64_t index, llvm::StringRef what);
  /// The inputs from `first` up to `last`, of which there must be at least one.
  Tensors inputs(int64_t first, int64_t last);

  /// The value of a tensor, if it is known at compile time.
  std::optional<Array> findConstant(Tensor tensor);
  /// An input whose elements must be known at compile time.
  Array constant(int64_t index, llvm::StringRef what);
  /// The elements of a constant input of integers.
  IntVector integers(int64_t index, llvm::StringRef what);
  /// Likewise, but exactly `count` of them. After an error they are ones.
  IntVector integers(int64_t index, int64_t count, llvm::StringRef what);
  int64_t integer(int64_t index, llvm::StringRef what) { return integers(index, 1, what)[0]; }

  /// The elements of a small input of integers, if they follow from constants and shapes.
  std::optional<Shape> findSizes(int64_t index);
  /// The same, but an element that depends on data becomes a new size, which must not be negative.
  Shape sizes(int64_t index, llvm::StringRef what);
  /// Likewise, but exactly `count` of them. After an error they are ones.
  Shape sizes(int64_t index, int64_t count, llvm::StringRef what);
  Dim size(int64_t index, llvm::StringRef what) { return sizes(index, 1, what)[0]; }
  /// Sizes that make a valid shape.
  Shape shape(int64_t index, llvm::StringRef what = "shape");

protected:
  /// `value`, which the attribute `name` has, if it is one of `options`; else an error.
  llvm::StringRef checkChoice(llvm::StringRef name, llvm::StringRef value,
                              llvm::ArrayRef<llvm::StringRef> options);
  /// Reports an index that is out of range.
  bool checkIndex(int64_t index);
  /// For an index in range. Reports an input that is no tensor of real numbers.
  virtual Tensor tensorAt(int64_t index) = 0;
};

} // namespace ingot

#endif
