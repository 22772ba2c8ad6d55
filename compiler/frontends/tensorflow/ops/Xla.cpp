// XLA's own ops, which jax2tf writes unless it embeds StableHLO.

#include "compiler/formulas/Decompositions.h"
#include "compiler/formulas/GeneralIndexing.h"
#include "compiler/formulas/GeneralProducts.h"
#include "compiler/formulas/GeneralReductions.h"
#include "compiler/formulas/LinearSystems.h"
#include "compiler/frontends/tensorflow/ops/Formulas.h"
#include "compiler/frontends/tensorflow/ops/FunctionAttribute.h"
#include "compiler/frontends/tensorflow/ops/LinearAlgebra.h"
#include "compiler/frontends/tensorflow/ops/Table.h"
#include "compiler/frontends/tensorflow/ops/xla.pb.h"

using llvm::ArrayRef;
using llvm::StringRef;

namespace ingot {

template <typename Message>
static Message dimensionNumbers(Node &node) {
  Message message;
  node.require(message.ParseFromString(node.stringAttr("dimension_numbers").str()) &&
                   Message::GetReflection()->GetUnknownFields(message).empty(),
               "has dimension_numbers that ingot cannot read");
  return message;
}

static IntVector listOf(const google::protobuf::RepeatedField<int64_t> &field) {
  return {field.begin(), field.end()};
}

/// An input of amounts that follow from constants and shapes. Unlike sizes, they may be negative.
static Shape amountsAt(Node &node, int64_t index, int64_t count, StringRef what) {
  std::optional<Shape> amounts = node.findSizes(index);
  return amounts && std::ssize(*amounts) == count ? *amounts
                                                  : toShape(node.integers(index, count, what));
}

/// Reads an input that has a low and a high padding for each axis of the window.
static void readPadding(Node &node, int64_t index, Window &window) {
  Shape pairs = amountsAt(node, index, 2 * std::ssize(window.strides), "padding");
  for (size_t low = 0; low < pairs.size(); low += 2) {
    window.low.push_back(pairs[low]);
    window.high.push_back(pairs[low + 1]);
  }
}

//===------------------------------------------------------------------------------------------===//
// Products
//===------------------------------------------------------------------------------------------===//

/// A product of the first two inputs, computed in the widest of their types and the result's.
static Tensor multiply(Node &node, llvm::function_ref<Tensor(Tensor, Tensor)> function) {
  // It only allows a device to use fewer bits.
  node.ignoreAttr("precision_config");
  Tensor lhs = node.input(0), rhs = node.input(1);
  DType result = node.typeAttr("preferred_element_type", lhs.dtype());
  DType widest = std::max({result, lhs.dtype(), rhs.dtype()}, [](DType a, DType b) {
    return std::pair(isFloat(a), bytesOf(a)) < std::pair(isFloat(b), bytesOf(b));
  });
  return cast(function(cast(lhs, widest), cast(rhs, widest)), result);
}

static Tensor dot(Node &node) {
  auto numbers = dimensionNumbers<proto::DotDimensions>(node);
  return multiply(node, [&](Tensor lhs, Tensor rhs) {
    return dotGeneral(lhs, {listOf(numbers.lhs_batch()), listOf(numbers.lhs_contracting())}, rhs,
                      {listOf(numbers.rhs_batch()), listOf(numbers.rhs_contracting())});
  });
}

static Tensor convolve(Node &node) {
  auto numbers = dimensionNumbers<proto::ConvolutionDimensions>(node);
  int64_t rank = numbers.input_spatial_size();
  GeneralConvolution options;
  options.inputAxes =
      joinedAxes({numbers.input_batch(), listOf(numbers.input_spatial()), numbers.input_feature()});
  options.outputAxes = joinedAxes(
      {numbers.output_batch(), listOf(numbers.output_spatial()), numbers.output_feature()});
  options.filterAxes = joinedAxes({listOf(numbers.kernel_spatial()), numbers.kernel_input_feature(),
                                   numbers.kernel_output_feature()});
  options.window.strides = node.integers(2, rank, "strides");
  readPadding(node, 3, options.window);
  options.inputDilations = node.integers(4, rank, "input dilations");
  options.window.dilations = node.integers(5, rank, "filter dilations");
  options.featureGroups = node.integer(6, "number of groups");
  options.batchGroups = node.intAttr("batch_group_count", 1);
  return multiply(node, [&](Tensor x, Tensor filter) { return convGeneral(x, filter, options); });
}

//===------------------------------------------------------------------------------------------===//
// Moving elements
//===------------------------------------------------------------------------------------------===//

static BlockAxes blockAxes(Node &node) {
  // A promise that allows a faster kernel.
  node.ignoreAttr("indices_are_sorted");
  auto numbers = dimensionNumbers<proto::BlockDimensions>(node);
  return {listOf(numbers.offsets()),       listOf(numbers.collapsed()),
          listOf(numbers.indexed()),       numbers.components(),
          listOf(numbers.operand_batch()), listOf(numbers.indices_batch())};
}

static Tensor scatterEntry(Node &node) {
  Tensor x = node.input(0);
  ScalarFunction update =
      scalarFunctionAttr(node, "update_computation", {x.dtype(), x.dtype()}, x.dtype());
  node.require(update.asCombiner() || update.takesSecond(),
               "can only add, multiply, replace, or take a maximum or minimum, which '" +
                   node.functionAttr("update_computation") + "' does not do");
  return scatterBlocks(x, node.input(1), node.input(2), blockAxes(node), update.asCombiner());
}

/// A scalar for each axis of the first input.
static Tensors startsAt(Node &node, int64_t index) {
  int64_t rank = node.input(0).rank();
  Tensor starts = node.shaped(index, {rank}, "starts");
  return llvm::map_to_vector<4>(llvm::seq(rank),
                                [&](int64_t axis) { return sliceAt(starts, 0, axis); });
}

/// The first input, which must have room for a block of `sizes`.
static Tensor holderOf(Node &node, Dims sizes) {
  Tensor x = node.input(0);
  for (auto [part, whole] : llvm::zip(sizes, x.shape()))
    node.require(part <= whole,
                 "cannot fit a block of " + toString(sizes) + " in " + toString(x.shape()));
  return x;
}

static Tensor padEntry(Node &node) {
  Tensor x = node.input(0);
  Shape low = amountsAt(node, 2, x.rank(), "low padding");
  Shape high = amountsAt(node, 3, x.rank(), "high padding");
  return pad(x, node.scalar(1, "value"), low, high, node.integers(4, x.rank(), "interior padding"));
}

/// Gives the operand with fewer axes the rank of the other.
static Tensors alignRanks(Node &node) {
  Tensors both = {node.input(0), node.input(1)};
  IntVector axes = node.integers(2, "axes");
  if (axes.empty())
    return both;
  size_t lesser = both[0].rank() < both[1].rank() ? 0 : 1;
  Shape shape(both[1 - lesser].rank(), 1);
  otherAxes(both[1 - lesser], axes);
  if (!node.require(std::ssize(axes) == both[lesser].rank() && llvm::is_sorted(axes),
                    "needs an axis for each of its smaller operand's, in order"))
    return both;
  for (auto [axis, size] : llvm::zip(axes, both[lesser].shape()))
    shape[axis] = size;
  both[lesser] = reshape(both[lesser], shape);
  return both;
}

//===------------------------------------------------------------------------------------------===//
// Reductions and sorts
//===------------------------------------------------------------------------------------------===//

static llvm::SmallVector<DType> typesOf(ArrayRef<Tensor> tensors) {
  return llvm::map_to_vector(tensors, [](Tensor x) { return x.dtype(); });
}

static Tensor initialValue(Node &node, int64_t index, Tensor x) {
  Tensor initial = node.scalar(index, "initial value");
  node.require(initial.dtype() == x.dtype(), "needs an initial value of " + nameOf(x.dtype()));
  return initial;
}

static Tensors reduceEntry(Node &node) {
  int64_t count = node.numInputs() / 2;
  Tensors inputs = node.inputs(0, count), initial;
  for (Tensor x : inputs)
    initial.push_back(initialValue(node, count + std::ssize(initial), x));
  llvm::SmallVector<DType> results = typesOf(inputs), parameters = results;
  parameters.append(results);
  return reduceBy(scalarFunctionAttr(node, "reducer", parameters, results), inputs, initial,
                  node.intsAttr("dimensions_to_reduce"));
}

/// Reads the sizes and then the strides.
static Window windowAt(Node &node, int64_t first, int64_t padding) {
  int64_t rank = node.input(0).rank();
  Window window;
  window.sizes = node.integers(first, rank, "window sizes");
  window.strides = node.integers(first + 1, rank, "strides");
  window.dilations.assign(rank, 1);
  readPadding(node, padding, window);
  return window;
}

static Tensor reduceWindowEntry(Node &node) {
  Tensor x = node.input(0), initial = initialValue(node, 1, x);
  Window window = windowAt(node, 2, 6);
  IntVector inputDilations = node.integers(4, x.rank(), "input dilations");
  window.dilations = node.integers(5, x.rank(), "window dilations");
  return reduceWindow(scalarFunctionAttr(node, "computation", {x.dtype(), x.dtype()}, x.dtype()), x,
                      initial, window, inputDilations);
}

static Tensor selectAndScatterEntry(Node &node) {
  Tensor x = node.input(0), source = node.input(4), initial = initialValue(node, 5, x);
  std::array pair = {x.dtype(), x.dtype()};
  Window window = windowAt(node, 1, 3);
  std::optional<Binary> combiner =
      scalarFunctionAttr(node, "scatter", pair, x.dtype()).asCombiner();
  if (!combiner)
    return node.fail("can only add, multiply, or take a maximum or minimum, which '" +
                     node.functionAttr("scatter") + "' does not do");
  return selectAndScatter(scalarFunctionAttr(node, "select", pair, DType::Bool), *combiner, x,
                          source, initial, window);
}

static Tensors sortByKey(Node &node) {
  auto precedes = [](ArrayRef<Tensor> pair) {
    return totalOrderKey(pair[0]) < totalOrderKey(pair[1]);
  };
  return sortBy(precedes, node.inputs(0, node.numInputs()), -1);
}

static Tensors sortByFunction(Node &node) {
  // The sort is always stable.
  node.ignoreAttr("is_stable");
  Tensors inputs = node.inputs(0, node.numInputs() - 1);
  llvm::SmallVector<DType> parameters;
  for (Tensor x : inputs)
    parameters.append(2, x.dtype());
  ScalarFunction precedes = scalarFunctionAttr(node, "comparator", parameters, DType::Bool);
  return sortBy([&](ArrayRef<Tensor> pairs) { return precedes(pairs)[0]; }, inputs,
                node.integer(node.numInputs() - 1, "axis"));
}

/// Decompositions always converge to the precision of their type.
static void ignoreAccuracy(Node &node) {
  for (StringRef name : {"epsilon", "max_iter", "precision_config"})
    node.ignoreAttr(name);
}

void addXla(Table &table) {
  table.add("XlaDot XlaDotV2", dot);
  table.add("XlaConv XlaConvV2", convolve);
  table.add("XlaEinsum", table.formulaOf("Einsum"));

  table.add("XlaGather", [](Node &node) {
    return gatherBlocks(node.input(0), node.input(1), node.shape(2, "slice"), blockAxes(node));
  });
  table.add("XlaScatter", scatterEntry);
  table.add("XlaDynamicSlice", [](Node &node) {
    Shape sizes = node.shape(2, "size");
    return dynamicSlice(holderOf(node, sizes), startsAt(node, 1), sizes);
  });
  table.add("XlaDynamicUpdateSlice", [](Node &node) {
    Tensor update = node.input(1);
    return updateSlice(holderOf(node, update.shape()), update, startsAt(node, 2));
  });
  table.add("XlaPad", padEntry);
  table.add("XlaBroadcastHelper", alignRanks);
  table.add("XlaOptimizationBarrier XlaSharding", [](Node &node) {
    // They say how to spread a tensor over devices.
    node.ignoreAttr("sharding");
    node.ignoreAttr("unspecified_dims");
    for (int64_t index : llvm::seq(node.numInputs()))
      node.context.forwardInput(index);
  });

  table.add("XlaReduce XlaVariadicReduce XlaVariadicReduceV2", reduceEntry);
  table.add("XlaReduceWindow", reduceWindowEntry);
  table.add("XlaSelectAndScatter", selectAndScatterEntry);
  table.add("XlaKeyValueSort XlaSort", sortByKey);
  table.add("XlaVariadicSort", sortByFunction);

  table.add("XlaSvd", [](Node &node) {
    ignoreAccuracy(node);
    auto [values, u, v] = svd(matrixInput(node), Basis::Full);
    return inInputType(node, {values, u, v});
  });
  table.add("XlaSelfAdjointEig", [](Node &node) {
    ignoreAccuracy(node);
    auto [values, vectors] =
        eigh(mirrored(squareInput(node), node.flag("lower") ? Triangle::Lower : Triangle::Upper));
    return inInputType(node, {values, vectors});
  });
}

} // namespace ingot
