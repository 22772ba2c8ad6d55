// What an entry in the op table may ask of the graph around its node.

#ifndef INGOT_COMPILER_FRONTENDS_TENSORFLOW_IMPORT_NODECONTEXT_H
#define INGOT_COMPILER_FRONTENDS_TENSORFLOW_IMPORT_NODECONTEXT_H

#include "compiler/formulas/Complex.h"
#include "dialect/SizeFinder.h"

namespace ingot {

namespace proto {
class FunctionDef;
} // namespace proto

/// The parts of a node that depend on the graph around it. Like the builder, every accessor
/// reports what is wrong and then returns something harmless.
class NodeContext {
public:
  virtual ~NodeContext() = default;

  virtual int64_t numInputs() = 0;
  /// An input that must be a real tensor. A reference to a variable is read.
  virtual Tensor input(int64_t index) = 0;
  virtual bool isComplex(int64_t index) = 0;
  virtual Complex complexInput(int64_t index) = 0;
  /// The elements of an input that is a constant of strings; nothing for any other input.
  virtual std::optional<std::vector<std::string>> strings(int64_t index) = 0;
  /// The integers whose decimal texts an input holds; nothing for any other input.
  virtual std::optional<Tensor> decimals(int64_t index) = 0;
  /// Appends an output of strings, the decimal text of each of `integers`. For an entry that
  /// returns no tensors itself.
  virtual void addDecimals(Tensor integers) = 0;
  /// Appends a complex output. For an entry that returns no tensors itself.
  virtual void addOutput(Complex output) = 0;

  /// The value of a tensor, if it is known at compile time.
  std::optional<Array> findConstant(Tensor tensor) {
    return tensor ? sizeFinder().findConstant(tensor.value()) : std::nullopt;
  }
  /// What evaluates the graph's shape arithmetic.
  virtual SizeFinder &sizeFinder() = 0;
  /// Whether it may matter that the node's result has an axis of size one more or less. It does not
  /// if only ops such as Relu lead from there to each Reshape or result.
  virtual bool isRankObserved() = 0;
  /// A function of the graph's library, or null.
  virtual const proto::FunctionDef *findFunction(llvm::StringRef name) = 0;

  /// The current value of the variable that an input is a reference or a handle to.
  virtual Tensor readVariable(int64_t index) = 0;
  /// Sets that variable.
  virtual void writeVariable(int64_t index, Tensor value) = 0;
  /// Appends an input, whatever it is, as an output. For an entry that returns no tensors itself.
  virtual void forwardInput(int64_t index) = 0;

  /// The position of this node's random stream, a `ui64` scalar that starts at zero and moves on by
  /// `advance` each time the node runs.
  virtual Tensor advanceStream(const Dim &advance) = 0;
  /// The seed in the instance's options, a `ui64` scalar, for nodes that have none of their own.
  virtual Tensor instanceSeed() = 0;
};

} // namespace ingot

#endif
