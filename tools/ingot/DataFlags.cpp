#include "tools/ingot/DataFlags.h"

namespace ingot {

DataFlags::DataFlags(Command command)
    : flag(command.group("Data").option(
          "--data", "FILE", options.files,
          "Examples: a CSV table, an .npz archive, or FEED=FILE.npy; may be repeated")),
      columns(command) {
  Command group = command.group("Data");
  group
      .option("--classes", "A,B,C", classes,
              "Labels that are text, in order (default: as trained, or sorted)")
      .needs(flag);
}

void DataFlags::resolve(const ModelFlags &model) {
  if (!classes.empty())
    for (llvm::StringRef name : llvm::split(classes, ','))
      options.classes.push_back(name.trim().str());
  options = columns.complete(options);
  options.constants = model.inputs;
}

} // namespace ingot
