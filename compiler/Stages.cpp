#include "compiler/Stages.h"

#include "codegen/Passes.h"
#include "compiler/Diagnostics.h"
#include "compiler/Progress.h"
#include "compiler/formats/OutputFile.h"
#include "kernels/Passes.h"
#include "passes/Passes.h"

#include "mlir/IR/AsmState.h"
#include "llvm/Support/CommandLine.h"

using namespace mlir;

namespace ingot {

bool parseMlirFlags(ArrayRef<std::string> flags) {
  if (flags.empty())
    return true;
  // Some flags take the names of passes.
  registerGraphPasses();
  registerKernelPasses();
  registerCodegenPasses();
  registerAsmPrinterCLOptions();
  registerMLIRContextCLOptions();
  registerPassManagerCLOptions();
  registerDefaultTimingManagerCLOptions();
  SmallVector<const char *> words = {"ingot"};
  for (const std::string &flag : flags)
    words.push_back(flag.c_str());
  return llvm::cl::ParseCommandLineOptions(static_cast<int>(words.size()), words.data(), "",
                                           &llvm::errs());
}

Stages::Stages(std::string dumpDirectory) : dumpDirectory(std::move(dumpDirectory)) {
  applyDefaultTimingManagerCLOptions(timings);
  total = timings.getRootScope();
}

TimingScope Stages::start(StringRef name) {
  showProgress(name);
  return total.nest(name);
}

LogicalResult Stages::runPass(ModuleOp module, std::unique_ptr<Pass> pass) {
  StringRef name = pass->getArgument();
  TimingScope stage = start(name);
  PassManager manager(module.getContext());
  manager.addPass(std::move(pass));
  // This fails when none of MLIR's flags were given, and then there is nothing to apply.
  (void)applyPassManagerCLOptions(manager);
  if (failed(manager.run(module)))
    return failure();
  return dump(name, module);
}

LogicalResult Stages::dump(const Twine &file, function_ref<void(raw_ostream &)> write) {
  if (dumpDirectory.empty())
    return success();
  OutputFiles files;
  llvm::Error error =
      files.add(llvm::formatv("{0}/{1,0+2}-{2}", dumpDirectory, dumpCount++, file.str()), write);
  if (!error)
    error = files.commit();
  if (!error)
    return success();
  printError(std::move(error));
  return failure();
}

LogicalResult Stages::dump(StringRef stage, ModuleOp module) {
  return dump(stage + ".mlir", [&](raw_ostream &os) {
    // Local scope keeps each node's name on its op's line, and leaves out the blobs' contents.
    module.print(os, OpPrintingFlags().enableDebugInfo().useLocalScope());
    os << '\n';
  });
}

} // namespace ingot
