// How the families of ops enter the table.

#ifndef INGOT_COMPILER_FRONTENDS_TENSORFLOW_OPS_TABLE_H
#define INGOT_COMPILER_FRONTENDS_TENSORFLOW_OPS_TABLE_H

#include "compiler/frontends/tensorflow/ops/Node.h"
#include "compiler/frontends/tensorflow/ops/OpTable.h"

#include "llvm/ADT/StringMap.h"

#include <variant>

namespace ingot {

class Table {
public:
  /// A formula gives the node's outputs, or hands them to the node's context itself.
  using Formula =
      std::variant<Tensor (*)(Node &), Tensors (*)(Node &), Complex (*)(Node &), void (*)(Node &)>;

  /// `ops` holds the names, with spaces between them, of all the ops that share the formula.
  void add(llvm::StringRef ops, Formula formula);
  /// For ops that set the variable of their first input. The importer orders the reads of a
  /// variable around these ops, and refuses a write by an entry that did not declare it.
  void addWriter(llvm::StringRef ops, Formula formula, Writes writes = Writes::FirstInput);
  /// For ops that set several variables: weights, and the slots that go with them.
  void addOptimizer(llvm::StringRef ops, Formula formula) {
    addWriter(ops, formula, Writes::AnyInput);
  }
  /// The formula that ops of another family use instead when an input is complex.
  void addComplexForm(llvm::StringRef ops, Formula formula);

  static const Table &get();
  bool contains(llvm::StringRef op) const { return formulas.contains(op); }
  Formula formulaOf(llvm::StringRef op) const { return formulas.at(op); }
  Writes writesOf(llvm::StringRef op) const { return writers.lookup(op); }
  llvm::ArrayRef<OpFamily> getFamilies() const { return families; }
  Tensors build(Node &node) const;
  /// By the formula for real inputs.
  Tensors buildReal(Node &node) const;

private:
  Table();

  llvm::StringMap<Formula> formulas, complexForms;
  llvm::StringMap<Writes> writers;
  std::vector<OpFamily> families;
};

// One file each.
void addGenerators(Table &table);
void addRandom(Table &table);
void addMath(Table &table);
void addGamma(Table &table);
void addShapes(Table &table);
void addSlicing(Table &table);
void addIndexing(Table &table);
void addSets(Table &table);
void addSparse(Table &table);
void addRagged(Table &table);
void addReductions(Table &table);
void addProducts(Table &table);
void addMatrices(Table &table);
void addLinearAlgebra(Table &table);
void addActivations(Table &table);
void addConvolutions(Table &table);
void addPooling(Table &table);
void addNormalization(Table &table);
void addFused(Table &table);
void addRecurrent(Table &table);
void addCudnn(Table &table);
void addResizing(Table &table);
void addImages(Table &table);
void addSuppression(Table &table);
void addQuantization(Table &table);
void addComplex(Table &table);
void addFourier(Table &table);
void addHashing(Table &table);
void addXla(Table &table);
void addVariables(Table &table);
void addOptimizers(Table &table);
void addChecks(Table &table);

} // namespace ingot

#endif
