#include "compiler/frontends/tflite/Node.h"

#include "compiler/formulas/Common.h"
#include "compiler/frontends/tflite/ListWrites.h"
#include "compiler/frontends/tflite/Quantization.h"
#include "compiler/frontends/tflite/Tensors.h"
#include "compiler/frontends/tflite/ops/Table.h"

using llvm::Twine;

namespace ingot::tflite {

Tensor Node::stored(int64_t index) {
  if (!checkIndex(index))
    return invalid();
  EdgeValue given = value(index);
  if (auto *handle = std::get_if<Variable *>(&given); handle && definition.inputs[index]->isState())
    return context.function.read(**handle);
  return OrderedNode::tensorAt(index);
}

static bool computesWithReals(const FileNode &node) {
  return node.op == "DEQUANTIZE" ||
         llvm::any_of(llvm::concat<const FileTensor *const>(node.inputs, node.outputs),
                      [](const FileTensor *tensor) {
                        return tensor && isQuantized(*tensor) && bitsOf(*tensor) < 32;
                      });
}

Tensor Node::real(int64_t index) {
  Tensor x = stored(index);
  if (failed())
    return x;
  const FileTensor &tensor = *definition.inputs[index];
  if (hasZeroScale(tensor) && computesWithReals(definition))
    return builder.full(DType::F32, x.shape(), 0);
  return toReal(x, tensor);
}

Tensor Node::tensorAt(int64_t index) {
  // Some converters give sizes and indices a scale of one.
  Tensor x = stored(index);
  return bytesOf(x.dtype()) < bytesOf(DType::I32) ? real(index) : x;
}

Tensor Node::weightLevels(int64_t index) {
  Tensor x = stored(index);
  if (failed())
    return x;
  const FileTensor &tensor = *definition.inputs[index];
  // Before the format had int8, the signed weights of an op on floats were declared as uint8.
  if (x.dtype() == DType::U8 && bitsOf(tensor) == 8 && isSymmetric(tensor) && isFloat(outputType()))
    return bitcast(x, DType::I8);
  return x;
}

Tensor Node::weights(int64_t index, Tensor like) {
  if (!hasInput(index))
    return {};
  Tensor x = toReal(weightLevels(index), *definition.inputs[index]);
  return isFloat(x.dtype()) && isFloat(like.dtype()) ? cast(x, like.dtype()) : x;
}

Tensor Node::operandFor(int64_t weights, Tensor x, Ints axes, bool isAsymmetric) {
  bool isHybrid = hasInput(weights) && isQuantized(*definition.inputs[weights]) &&
                  bitsOf(*definition.inputs[weights]) <= 8 && x.dtype() == DType::F32 &&
                  isFloat(outputType());
  return isHybrid ? roundToOwnRange(x, axes, !isAsymmetric) : x;
}

Complex Node::complex(int64_t index) {
  EdgeValue given = value(index);
  if (const auto *z = std::get_if<Complex>(&given))
    return *z;
  Tensor x = input(index);
  return {x, x.filled(0)};
}

void Node::update(int64_t index, Tensor next) {
  EdgeValue given = value(index);
  if (auto *handle = std::get_if<Variable *>(&given); handle && !failed())
    context.function.write(**handle,
                           reshape(toStored(next, *definition.inputs[index]), *(*handle)->shape));
}

DType Node::outputType(int64_t index) {
  if (!require(index < numOutputs(), "has too few outputs: " + Twine(numOutputs())))
    return DType::F32;
  const FileTensor &output = *definition.outputs[index];
  std::optional<DType> dtype = dtypeOf(output) ? dtypeOf(output) : partTypeOf(output);
  require(dtype.has_value(),
          "gives " + declaredTypeOf(output).otherType + ", which ingot does not compute with");
  return dtype.value_or(DType::F32);
}

/// Builds the op once for the real parts of its complex inputs, and once for the imaginary ones.
EdgeValues Node::buildByParts() {
  auto buildPart = [&](Tensor Complex::*part) {
    auto parts = llvm::map_to_vector<1>(llvm::seq(numInputs()), [&](int64_t index) {
      return std::holds_alternative<Complex>(value(index)) ? complex(index).*part : value(index);
    });
    Node node(file, definition, context, parts);
    return opTable().build(op(), node);
  };
  EdgeValues outputs = buildPart(&Complex::real), imaginary = buildPart(&Complex::imaginary);
  for (auto [output, other, tensor] : llvm::zip(outputs, imaginary, definition.outputs))
    if (partTypeOf(*tensor))
      output = Complex{std::get<Tensor>(output), std::get<Tensor>(other)};
  return outputs;
}

EdgeValues Node::build() {
  if (!require(opTable().contains(op()), "is not supported"))
    return {};
  bool hasComplex = llvm::any_of(llvm::seq(numInputs()), [&](int64_t index) {
    return std::holds_alternative<Complex>(value(index));
  });
  EdgeValues outputs = hasComplex && isLinear(op()) ? buildByParts() : opTable().build(op(), *this);
  if (!require(std::ssize(outputs) == numOutputs(),
               "has " + Twine(numOutputs()) + " outputs, but gives " + Twine(outputs.size())))
    return {};
  for (auto [output, tensor] : llvm::zip_equal(outputs, definition.outputs)) {
    auto *x = std::get_if<Tensor>(&output);
    if (!x)
      continue;
    *x = toStored(*x, *tensor);
    require(x->dtype() == dtypeOf(*tensor), "gives " + nameOf(x->dtype()) + ", but '" +
                                                tensor->name + "' is declared as " +
                                                declaredTypeOf(*tensor).elementName());
  }
  return outputs;
}

EdgeValues Node::call(const Subgraph &subgraph, llvm::ArrayRef<EdgeValue> arguments) {
  if (!require(arguments.size() == subgraph.inputs.size(), "passes " + Twine(arguments.size()) +
                                                               " values to a subgraph that takes " +
                                                               Twine(subgraph.inputs.size())))
    return {};
  TensorValues known = {{nullptr, Omitted()}};
  auto define = [&](const FileTensors &tensors, llvm::ArrayRef<EdgeValue> given) {
    for (auto [tensor, own] : llvm::zip(tensors, given))
      known[tensor] = own;
  };
  auto valuesOf = [&](const FileTensors &tensors) {
    return llvm::map_to_vector<1>(tensors, [&](const FileTensor *tensor) {
      if (!known.contains(tensor))
        known[tensor] = captures && captures->contains(tensor) ? captures->at(tensor)
                                                               : importSource(*tensor, context);
      return known.at(tensor);
    });
  };

  define(subgraph.inputs, arguments);
  mlir::Location caller = builder.getLoc();
  ListWrites lists = findListWrites(subgraph);
  for (const FileNode &listed : subgraph.nodes) {
    if (lists.slices.contains(&listed))
      continue;
    bool isWrite = lists.writes.contains(&listed);
    const FileNode &inner = isWrite ? lists.writes.at(&listed) : listed;
    builder.setLoc(nodeLocation(builder.getContext(), file.originOf(inner)));
    Node node(file, inner, context, valuesOf(inner.inputs));
    node.isInitializing = isInitializing;
    node.captures = captures;
    define(inner.outputs, isWrite ? EdgeValues{writeListItem(node)} : node.build());
    if (failed())
      break;
  }
  builder.setLoc(caller);
  EdgeValues results = failed() ? EdgeValues() : valuesOf(subgraph.outputs);
  return failed() ? EdgeValues() : results;
}

EdgeValue importSource(const FileTensor &tensor, FunctionContext &context) {
  Builder &builder = context.function.builder;
  if (!dtypeOf(tensor) && !partTypeOf(tensor))
    return Unavailable{declaredTypeOf(tensor).otherType};
  llvm::Expected<Array> value = readTensor(tensor);
  if (!value)
    return builder.fail("cannot read '" + tensor.name + "': " + llvm::toString(value.takeError()));
  // The examples of training are independent, so each starts afresh.
  if (tensor.isState() && dtypeOf(tensor) && !context.selected.training)
    return &context.function.variables.define(tensor.name, builder.getLoc(), *value);
  Tensor x = builder.constant(*value);
  return partTypeOf(tensor) ? EdgeValue(Complex{sliceAt(x, -1, 0), sliceAt(x, -1, 1)}) : x;
}

} // namespace ingot::tflite
