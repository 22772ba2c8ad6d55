#include "compiler/frontends/tensorflow/ops/Table.h"

using llvm::StringRef;

namespace ingot {

Table::Table() {
  const std::pair<StringRef, void (*)(Table &)> contents[] = {
      {"Constants and generators", addGenerators},
      {"Random numbers", addRandom},
      {"Elementwise math", addMath},
      {"Gamma and zeta functions", addGamma},
      {"Shapes and layout", addShapes},
      {"Slicing, joining and padding", addSlicing},
      {"Gathers, scatters and segments", addIndexing},
      {"Results whose shape follows from a constant input", addSets},
      {"Sparse tensors and CTC", addSparse},
      {"Ragged tensors", addRagged},
      {"Reductions, scans and searches", addReductions},
      {"Products", addProducts},
      {"Diagonals and bands", addMatrices},
      {"Linear systems and decompositions", addLinearAlgebra},
      {"Activations and losses", addActivations},
      {"Convolutions", addConvolutions},
      {"Pooling", addPooling},
      {"Normalisation", addNormalization},
      {"Fused ops", addFused},
      {"Recurrent cells", addRecurrent},
      {"Recurrent layers traced on a GPU", addCudnn},
      {"Resizing", addResizing},
      {"Crops, warps and colours", addImages},
      {"Non-maximum suppression", addSuppression},
      {"Quantisation", addQuantization},
      {"Complex numbers", addComplex},
      {"Fourier transforms and audio", addFourier},
      {"Hashing of integers", addHashing},
      {"XLA's ops, from jax2tf", addXla},
      {"Variable updates", addVariables},
      {"Optimisers", addOptimizers},
      {"Checks and printing", addChecks},
  };
  for (auto [title, addFamily] : contents) {
    families.push_back({title, {}});
    addFamily(*this);
    llvm::sort(families.back().ops);
  }
}

const Table &Table::get() {
  static const Table table;
  return table;
}

void Table::add(StringRef ops, Formula formula) {
  for (StringRef op : llvm::split(ops, ' ')) {
    assert(!contains(op) && "an op has two entries");
    formulas[op] = formula;
    families.back().ops.push_back(op);
  }
}

void Table::addWriter(StringRef ops, Formula formula, Writes writes) {
  add(ops, formula);
  for (StringRef op : llvm::split(ops, ' '))
    writers[op] = writes;
}

void Table::addComplexForm(StringRef ops, Formula formula) {
  for (StringRef op : llvm::split(ops, ' '))
    complexForms[op] = formula;
}

static Tensors apply(Table::Formula formula, Node &node) {
  return std::visit(
      [&]<typename Result>(Result (*function)(Node &)) -> Tensors {
        if constexpr (std::is_void_v<Result>) {
          function(node);
        } else if constexpr (std::is_same_v<Result, Complex>) {
          if (Complex output = function(node); !node.failed())
            node.context.addOutput(output);
        } else {
          return {function(node)};
        }
        return {};
      },
      formula);
}

Tensors Table::buildReal(Node &node) const { return apply(formulas.at(node.op()), node); }

Tensors Table::build(Node &node) const {
  auto form = complexForms.find(node.op());
  auto isComplex = [&](int64_t index) { return node.context.isComplex(index); };
  if (form != complexForms.end() && llvm::any_of(llvm::seq(node.numInputs()), isComplex))
    return apply(form->second, node);
  return buildReal(node);
}

bool hasTableEntry(StringRef op) { return Table::get().contains(op); }

Writes writesOf(StringRef op) {
  if (hasTableEntry(op))
    return Table::get().writesOf(op);
  // Freezing and the init op must not take a variable for a constant because its writer is unknown.
  if (op.contains("Apply"))
    return Writes::AnyInput;
  bool sets =
      op.starts_with("ResourceScatter") || op.starts_with("Scatter") || op.contains("Assign");
  return sets ? Writes::FirstInput : Writes::Nothing;
}

llvm::ArrayRef<OpFamily> opFamilies() { return Table::get().getFamilies(); }

Tensors importNode(const proto::NodeDef &definition, Builder &builder, NodeContext &context) {
  Node node(definition, builder, context);
  Tensors outputs = Table::get().build(node);
  node.rejectUnreadAttrs();
  return builder.failed() ? Tensors() : outputs;
}

} // namespace ingot
