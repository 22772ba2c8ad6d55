// The StableHLO ops that LiteRT runs, which models from JAX and PyTorch may have.

#include "compiler/formulas/Common.h"
#include "compiler/formulas/GeneralIndexing.h"
#include "compiler/formulas/GeneralReductions.h"
#include "compiler/frontends/import/PrimitiveEntries.h"
#include "compiler/frontends/tflite/ops/Table.h"

namespace ingot::tflite {

/// The node's subgraph, which combines two elements.
static ScalarFunction combinerOf(Node &node, DType dtype) {
  return {
      node.builder, node.definition.name, {dtype, dtype}, dtype, [&](llvm::ArrayRef<Tensor> pair) {
        Tensors results;
        for (EdgeValue result : node.call(*node.definition.callees[0], {pair[0], pair[1]}))
          if (auto *tensor = std::get_if<Tensor>(&result))
            results.push_back(*tensor);
        return results;
      }};
}

/// A list with `perAxis` numbers for each axis of `x`, or `fallback` for each if it is left out.
static IntVector listFor(Node &node, Tensor x, const flatbuffers::Vector<int64_t> *stored,
                         int64_t fallback, int64_t perAxis = 1) {
  IntVector list = numbersOf(stored);
  bool fits = std::ssize(list) == perAxis * x.rank() && llvm::all_of(list, [](int64_t number) {
                return number >= -kMaxElements && number <= kMaxElements;
              });
  node.require(fits || list.empty(), "has options that do not fit " + toString(x.shape()));
  return fits ? list : IntVector(perAxis * x.rank(), fallback);
}

static Tensor gatherEntry(Node &node) {
  const auto &options = node.options<schema::StablehloGatherOptions>();
  Tensor x = node.stored(0);
  return gatherBlocks(x, node.input(1), toShape(listFor(node, x, options.slice_sizes(), 1)),
                      {.offsets = numbersOf(options.offset_dims()),
                       .collapsed = numbersOf(options.collapsed_slice_dims()),
                       .indexed = numbersOf(options.start_index_map()),
                       .components = options.index_vector_dim()});
}

static Tensor scatterEntry(Node &node) {
  const auto &options = node.options<schema::StablehloScatterOptions>();
  Tensor x = node.input(0);
  ScalarFunction update = combinerOf(node, x.dtype());
  if (!node.require(update.asCombiner() || update.takesSecond(),
                    "can only replace, add, multiply, or take the least or the greatest"))
    return x;
  return scatterBlocks(x, node.input(1), node.input(2),
                       {.offsets = numbersOf(options.update_window_dims()),
                        .collapsed = numbersOf(options.inserted_window_dims()),
                        .indexed = numbersOf(options.scatter_dims_to_operand_dims()),
                        .components = options.index_vector_dim()},
                       update.asCombiner());
}

static Tensor padEntry(Node &node) {
  const auto &options = node.options<schema::StablehloPadOptions>();
  Tensor x = node.input(0);
  return pad(x, node.scalar(1, "value"), toShape(listFor(node, x, options.edge_padding_low(), 0)),
             toShape(listFor(node, x, options.edge_padding_high(), 0)),
             listFor(node, x, options.interior_padding(), 0));
}

static Tensor reduceWindowEntry(Node &node) {
  const auto &options = node.options<schema::StablehloReduceWindowOptions>();
  Tensor x = node.input(0), initial = node.scalar(1, "initial value");
  Window window = {listFor(node, x, options.window_dimensions(), 1),
                   listFor(node, x, options.window_strides(), 1),
                   listFor(node, x, options.window_dilations(), 1)};
  IntVector pairs = listFor(node, x, options.padding(), 0, 2);
  for (auto [index, amount] : llvm::enumerate(pairs))
    (index % 2 == 0 ? window.low : window.high).push_back(amount);
  return reduceWindow(combinerOf(node, x.dtype()), x, initial, window,
                      listFor(node, x, options.base_dilations(), 1));
}

static Tensor dilate(Node &node) {
  Tensor x = node.input(0);
  IntVector gaps = node.integers(1, x.rank(), "dilations");
  for (int64_t &gap : gaps)
    gap = std::max<int64_t>(gap, 0) - 1;
  Shape none(x.rank(), 0);
  return pad(x, node.scalar(2, "value"), none, none, gaps);
}

void addStableHlo(Table &table) {
  table.add("STABLEHLO_ADD", kBinaryEntry<Binary::Add>);
  table.add("STABLEHLO_MULTIPLY", kBinaryEntry<Binary::Mul>);
  table.add("STABLEHLO_MAXIMUM", kBinaryEntry<Binary::Max>);
  table.add("STABLEHLO_MINIMUM", kBinaryEntry<Binary::Min>);
  table.add("STABLEHLO_AND", kBinaryEntry<Binary::And>);
  table.add("STABLEHLO_OR", kBinaryEntry<Binary::Or>);
  table.add("STABLEHLO_SHIFT_LEFT", kBinaryEntry<Binary::Shl>);
  table.add("STABLEHLO_GATHER", gatherEntry);
  table.add("STABLEHLO_SCATTER", scatterEntry);
  table.add("STABLEHLO_PAD", padEntry);
  table.add("STABLEHLO_REDUCE_WINDOW", reduceWindowEntry);
  table.add("DILATE", dilate);
}

} // namespace ingot::tflite
