// The ops of a format by name, each with the entry that builds it.

#ifndef INGOT_COMPILER_FRONTENDS_IMPORT_OPTABLE_H
#define INGOT_COMPILER_FRONTENDS_IMPORT_OPTABLE_H

#include "compiler/frontends/Frontend.h"
#include "compiler/frontends/import/EdgeValue.h"

namespace ingot {

template <typename Node>
class OpTable {
public:
  /// An entry reads a node's attributes, calls formulas, and gives the node's outputs.
  using Entry = std::variant<Tensor (*)(Node &), Tensors (*)(Node &), EdgeValues (*)(Node &)>;
  struct Family {
    llvm::StringRef title;
    void (*addTo)(OpTable &);
  };

  OpTable(std::initializer_list<Family> contents) {
    for (const Family &family : contents) {
      families[family.title];
      family.addTo(*this);
      llvm::sort(families.back().second);
    }
  }

  /// `ops` holds the names, with spaces between them, of all the ops that share the entry.
  void add(llvm::StringRef ops, Entry entry) {
    for (llvm::StringRef op : llvm::split(ops, ' ')) {
      assert(!contains(op) && "an op has two entries");
      entries[op] = entry;
      families.back().second.push_back(op);
    }
  }

  bool contains(llvm::StringRef op) const { return entries.contains(op); }
  const OpsByFamily &list() const { return families; }

  EdgeValues build(llvm::StringRef op, Node &node) const {
    return std::visit([&](auto entry) { return toValues(entry(node)); }, entries.at(op));
  }

private:
  static EdgeValues toValues(Tensor output) { return {output}; }
  static EdgeValues toValues(const Tensors &outputs) { return {outputs.begin(), outputs.end()}; }
  static EdgeValues toValues(EdgeValues outputs) { return outputs; }

  llvm::StringMap<Entry> entries;
  OpsByFamily families;
};

} // namespace ingot

#endif
