// The ops on complex numbers, and the forms that other ops take for complex inputs.

#include "compiler/formulas/Complex.h"
#include "compiler/formulas/Conditions.h"
#include "compiler/frontends/tensorflow/ops/Formulas.h"
#include "compiler/frontends/tensorflow/ops/Table.h"

namespace ingot {

Complex complexInput(Node &node, int64_t index) {
  if (index < node.numInputs() && node.context.isComplex(index))
    return node.context.complexInput(index);
  Tensor real = node.input(index);
  return {real, real.filled(0)};
}

/// Runs the formula for real inputs on each part, for an op that is linear in its complex inputs.
static llvm::SmallVector<Complex> byParts(Node &node) {
  Node real = node.withPart(&Complex::real), imaginary = node.withPart(&Complex::imaginary);
  Tensors reals = Table::get().buildReal(real), imaginaries = Table::get().buildReal(imaginary);
  llvm::SmallVector<Complex> outputs;
  for (auto [first, second] : llvm::zip(reals, imaginaries))
    outputs.push_back({first, second});
  return outputs;
}

static Tensors ofRealPart(Node &node) {
  Node real = node.withPart(&Complex::real);
  return Table::get().buildReal(real);
}

static Complex matrixOperand(Node &node, int64_t index) {
  Complex z = complexInput(node, index);
  if (node.flag(index == 0 ? "adj_x" : "adj_y"))
    return conjugate(eachPart(z, transposed));
  return node.flag(index == 0 ? "transpose_a" : "transpose_b") ? eachPart(z, transposed) : z;
}

template <Complex (*Function)(Complex, Complex)>
static Complex ofTwo(Node &node) {
  Complex a = complexInput(node, 0), b = complexInput(node, 1);
  std::tie(a.real, b.real) = withCommonSizes(a.real, b.real);
  std::tie(a.imaginary, b.imaginary) = withCommonSizes(a.imaginary, b.imaginary);
  return Function(a, b);
}

static void addForms(Table &table) {
  table.addComplexForm("Add AddN AddV2 BroadcastTo Concat ConcatV2 Cumsum EnsureShape ExpandDims "
                       "Fill Gather GatherNd GatherV2 Mean MirrorPad Neg Pack Pad PadV2 Reshape "
                       "ReverseV2 Roll Select SelectV2 Slice Split SplitV Squeeze StopGradient "
                       "StridedSlice StridedSliceGrad Sub Sum Tile Transpose Unpack "
                       "XlaDynamicSlice XlaDynamicUpdateSlice XlaGather XlaPad ZerosLike",
                       [](Node &node) {
                         for (Complex output : byParts(node))
                           if (!node.failed())
                             node.context.addOutput(output);
                       });
  table.addComplexForm("Rank Shape ShapeN Size", ofRealPart);
  table.addComplexForm("ConjugateTranspose",
                       [](Node &node) { return conjugate(byParts(node)[0]); });
  table.addComplexForm("Conj", [](Node &node) { return conjugate(complexInput(node, 0)); });
  table.addComplexForm("Cast", [](Node &node) {
    std::optional<DType> dtype = node.complexTypeAttr("DstT");
    if (!dtype)
      return ofRealPart(node);
    node.context.addOutput(
        eachPart(complexInput(node, 0), [&](Tensor x) { return castPart(node, x, *dtype); }));
    return Tensors();
  });

  table.addComplexForm("Mul", ofTwo<(operator*)>);
  table.addComplexForm("Square",
                       [](Node &node) { return complexInput(node, 0) * complexInput(node, 0); });
  table.addComplexForm("Div RealDiv", ofTwo<(operator/)>);
  table.addComplexForm("Exp", [](Node &node) { return exp(complexInput(node, 0)); });
  table.addComplexForm("Log", [](Node &node) { return log(complexInput(node, 0)); });
  table.addComplexForm("Pow", ofTwo<pow>);
  table.addComplexForm("MatMul BatchMatMul BatchMatMulV2 BatchMatMulV3", [](Node &node) {
    Complex product = matmul(matrixOperand(node, 0), matrixOperand(node, 1));
    DType dtype = node.complexTypeAttr("Tout").value_or(product.real.dtype());
    return eachPart(product, [&](Tensor part) { return cast(part, dtype); });
  });
}

void addComplex(Table &table) {
  table.add("Complex", [](Node &node) {
    auto [real, imaginary] = withCommonSizes(node.input(0), node.input(1));
    // The sum is built only to check the parts and to find their common shape.
    Dims shape = (real + imaginary).shape();
    return Complex{broadcast(real, shape), broadcast(imaginary, shape)};
  });
  table.add("Real", [](Node &node) { return complexInput(node, 0).real; });
  table.add("Imag", [](Node &node) { return complexInput(node, 0).imaginary; });
  table.add("Conj", [](Node &node) { return node.input(0); });
  table.add("ComplexAbs", [](Node &node) { return magnitude(complexInput(node, 0)); });
  table.add("Angle", [](Node &node) { return angle(complexInput(node, 0)); });
  addForms(table);
}

} // namespace ingot
