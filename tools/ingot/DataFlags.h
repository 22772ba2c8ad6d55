// The flags that name a file of examples, for `train`, `evaluate` and `run`.

#ifndef INGOT_TOOLS_INGOT_DATAFLAGS_H
#define INGOT_TOOLS_INGOT_DATAFLAGS_H

#include "tools/ingot/ColumnFlags.h"
#include "tools/ingot/ModelFlags.h"

namespace ingot {

class DataFlags {
public:
  explicit DataFlags(Command command);

  /// Completes `options`. Comes after `model.resolve`.
  void resolve(const ModelFlags &model);

  DataOptions options;
  /// `--data`
  Flag flag;
  ColumnFlags columns;

private:
  std::string classes;
};

} // namespace ingot

#endif
