// Which resource variables the nodes of a file read and write.

#ifndef INGOT_COMPILER_FRONTENDS_TFLITE_VARIABLEUSES_H
#define INGOT_COMPILER_FRONTENDS_TFLITE_VARIABLEUSES_H

#include "compiler/frontends/tflite/File.h"

#include <set>

namespace ingot::tflite {

/// The variable that a VAR_HANDLE stands for.
std::string variableNameOf(const FileNode &handle);

struct VariableSet {
  std::set<std::string> names;
  /// A handle that a subgraph takes as an argument may be to any variable.
  bool mayBeAny = false;

  bool empty() const { return names.empty() && !mayBeAny; }
  bool overlaps(const VariableSet &other) const;
};

struct VariableUses {
  VariableSet read, written;

  /// With the subgraphs that it runs. What CALL_ONCE assigns is a first value, and no write.
  void add(const FileNode &node);
};

/// Whether any call can change the variable.
bool isEverWritten(const File &file, const std::string &variable);

} // namespace ingot::tflite

#endif
