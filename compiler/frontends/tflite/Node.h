// An operator of a .tflite file, as its entry in the op table sees it.

#ifndef INGOT_COMPILER_FRONTENDS_TFLITE_NODE_H
#define INGOT_COMPILER_FRONTENDS_TFLITE_NODE_H

#include "compiler/frontends/import/OrderedNode.h"
#include "compiler/frontends/tflite/File.h"

namespace ingot::tflite {

using TensorValues = llvm::DenseMap<const FileTensor *, EdgeValue>;

/// `input` and the like give real numbers for a quantised tensor of up to 16 bits.
class Node final : public OrderedNode {
public:
  /// There is a value for each input of the definition.
  Node(const File &file, const FileNode &definition, FunctionContext &context, EdgeValues values)
      : OrderedNode(context, std::move(values)), file(file), definition(definition) {}

  const File &file;
  const FileNode &definition;
  /// Whether it runs under CALL_ONCE, where an assignment gives a variable its first value.
  bool isInitializing = false;
  /// The values of constants in its subgraphs, where those come from outside.
  const TensorValues *captures = nullptr;

  llvm::StringRef op() const { return definition.op; }
  template <typename Options>
  const Options &options() const {
    return definition.options<Options>();
  }

  /// An input that is not dequantised, for an op that only moves elements.
  Tensor stored(int64_t index);
  /// An input that is dequantised whatever its width.
  Tensor real(int64_t index);
  /// The same for a filter or a bias, in the type of `like`. No tensor if it is left out.
  Tensor weights(int64_t index, Tensor like);
  /// Those weights as they are stored, but with the sign that is meant.
  Tensor weightLevels(int64_t index);
  /// `x` as a product with the weights in an input takes it. Where those are quantised and the op's
  /// result is not (dynamic range), that is rounded to 8 bits, by the range of each slice over
  /// `axes`.
  Tensor operandFor(int64_t weights, Tensor x, Ints axes, bool isAsymmetric);
  /// An input that is complex, or a real one with an imaginary part of zero.
  Complex complex(int64_t index);
  /// Keeps the value of a state input for the next call, unless that input is fed.
  void update(int64_t index, Tensor value);

  int64_t numOutputs() const { return std::ssize(definition.outputs); }
  /// The type that the file declares for an output; of a complex one, that of its parts.
  DType outputType(int64_t index = 0);

  /// The outputs, as the file stores them. The builder must be at the node's location.
  EdgeValues build();
  /// The outputs of a subgraph. After an error there are none.
  EdgeValues call(const Subgraph &subgraph, llvm::ArrayRef<EdgeValue> arguments);

protected:
  Tensor tensorAt(int64_t index) override;

private:
  EdgeValues buildByParts();
};

/// The value of a tensor that nothing computes: a constant, or a handle to state.
EdgeValue importSource(const FileTensor &tensor, FunctionContext &context);

} // namespace ingot::tflite

#endif
