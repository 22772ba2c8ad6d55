#include "tools/ingot/ColumnFlags.h"

namespace ingot {

ColumnFlags::ColumnFlags(Command command) : group(command.group("Data")) {
  group.option("--array,--column", "FEED=NAMES", choices,
               "A feed's array, or its columns: a,b,c or first..last or 'pixel*'");
  group.option("--decimal", "MARK", decimal, "point or comma (default: as the numbers show)")
      .oneOf({"point", "comma"});
}

void ColumnFlags::addLabels() {
  group.option("--labels", "NAME", labels, "Their array or column (default labels)");
}

DataOptions ColumnFlags::complete(DataOptions options) const {
  options.choices = choices;
  if (!decimal.empty())
    options.decimal = decimal == "comma" ? ',' : '.';
  if (!labels.empty())
    options.labels = labels;
  return options;
}

llvm::Error ColumnFlags::checkAreUsed(Command command) {
  std::vector<std::string> given = command.flagsGiven();
  auto has = [&](llvm::StringRef flag) { return llvm::is_contained(given, flag); };
  if (has("--data") || has("--calibrate"))
    return llvm::Error::success();
  if (has("--labels") && !has("--loss"))
    return usageError("--labels requires --loss, --data or --calibrate");
  for (llvm::StringRef flag : {"--array", "--decimal"})
    if (has(flag))
      return usageError(flag + " requires --data or --calibrate");
  return llvm::Error::success();
}

} // namespace ingot
