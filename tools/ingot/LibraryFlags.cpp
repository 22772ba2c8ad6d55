#include "tools/ingot/LibraryFlags.h"

#include "compiler/files/Diagnostics.h"
#include "compiler/run/RunOnce.h"

using llvm::Error;

namespace ingot {

/// Those that say how to call, and what to do with the results.
constexpr llvm::StringLiteral kCallingFlags[] = {
    "--at",      "--batch",  "--calls",   "--device",    "--input",  "--json",    "--milliseconds",
    "--output",  "--runner", "--seed",    "--signature", "--steps",  "--threads", "--array",
    "--classes", "--data",   "--decimal", "--labels",    "--logits", "--loss",
};

Error refuseForLibrary(llvm::StringRef flag, const ModelFlags &model) {
  return usageError(flag + " needs a model, but " + model.path + " is compiled already");
}

llvm::Expected<std::unique_ptr<Runner>> loadLibrary(Command command, ModelFlags &model,
                                                    const RunOptions &options) {
  for (const std::string &flag : command.flagsGiven())
    if (flag.starts_with("-") && !llvm::is_contained(kCallingFlags, flag))
      return refuseForLibrary(flag, model);
  if (Error error = model.resolve())
    return error;
  auto runner = Runner::load(model.path, options);
  if (runner)
    if (Error error = checkInputsAreUsed(model.inputs, (*runner)->interface))
      return inFile(model.path, std::move(error));
  return runner;
}

} // namespace ingot
