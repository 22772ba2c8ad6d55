#include "tools/ingot/TimedModel.h"

#include "codegen/Link.h"
#include "compiler/files/Diagnostics.h"
#include "tools/ingot/LibraryFlags.h"

using llvm::Error;
using llvm::Expected;

namespace ingot {

/// An hour.
constexpr int64_t kMaxMilliseconds = 3'600'000;

Error parseSizeValues(llvm::ArrayRef<std::string> flags, SizeValues &values) {
  for (llvm::StringRef flag : flags)
    if (auto [name, value] = flag.split('='); value.getAsInteger(10, values[name]))
      return usageError("--at " + flag + ": write a size and its value, like length=12");
  return Error::success();
}

TimedModel::TimedModel(Command command, std::string usualTarget)
    : model(command), compiling(std::move(usualTarget)), command(command),
      training(command, TrainingFlags::Use::Compile), columns(command) {
  addRunFlags(command, runOptions);
  command.option("--milliseconds", "N", options.milliseconds, "How long to measure (default 1000)")
      .within(1, kMaxMilliseconds);
  command.option("--batch", "N", options.batch, "The size of '?' in random inputs (default 1)")
      .within(0, INT32_MAX);
  command.option("--at", "SIZE=N", sizeFlags, "A --size in random inputs (default: its highest)");
  compiling.addTo(command);
}

Error TimedModel::start() {
  if (Error error = parseSizeValues(sizeFlags, options.sizes))
    return error;
  if (Error error = training.resolve(model.selection))
    return error;
  if (isLibraryFile(model.path)) {
    if (model.selection.training)
      return refuseForLibrary("--loss", model);
    options.functions = model.selection.signatures;
    return loadLibrary(command, model, runOptions).moveInto(runner);
  }
  if (Error error = compiling.resolve())
    return error;
  if (compiling.options.interprets)
    return usageError("--target reference has no compiled code to time");
  if (Error error = model.resolve())
    return error;
  if (Error error = compiling.calibrate(model, columns.complete({.labels = training.labels()})))
    return error;
  if (Error error = model.compile(compiling.options).moveInto(library))
    return error;
  return Runner::start(*library, runOptions).moveInto(runner);
}

Expected<Timings> TimedModel::time() {
  options.inputs = model.inputs;
  Expected<Timings> timings =
      benchmark(*runner, library ? &*library : nullptr, runOptions.threads, options);
  if (!timings)
    return inFile(model.path, timings.takeError());
  return timings;
}

} // namespace ingot
