#include "tools/ingot/Terminal.h"

#include "codegen/Passes.h"
#include "kernels/Passes.h"
#include "passes/Passes.h"

#include "mlir/IR/AsmState.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/WithColor.h"

#include <chrono>

namespace ingot {
namespace {

using Clock = std::chrono::steady_clock;

/// A line that showed sooner would only flicker.
constexpr auto kPatience = std::chrono::milliseconds(500);

const Clock::time_point kStart = Clock::now();
bool showsStage = false;

void showStage(llvm::StringRef stage) {
  if (std::exchange(showsStage, false))
    llvm::errs() << kEraseLine;
  if (stage.empty() || Clock::now() - kStart < kPatience ||
      !llvm::sys::Process::StandardErrIsDisplayed())
    return;
  llvm::errs() << "compiling: " << stage;
  showsStage = true;
}

llvm::raw_ostream &startLine(Severity severity, llvm::StringRef position) {
  switch (severity) {
  case Severity::Note:
    return llvm::WithColor::note(llvm::errs(), position);
  case Severity::Warning:
    return llvm::WithColor::warning(llvm::errs(), position);
  case Severity::Error:
    return llvm::WithColor::error(llvm::errs(), position);
  case Severity::Remark:
    return llvm::WithColor::remark(llvm::errs(), position);
  }
  llvm_unreachable("unknown severity");
}

} // namespace

void printMessage(const Message &message) {
  showStage("");
  startLine(message.severity, printable(message.position())) << printable(message.text) << '\n';
  llvm::for_each(message.notes, printMessage);
}

void printError(llvm::Error error) { llvm::for_each(toMessages(std::move(error)), printMessage); }

bool parseMlirFlags(llvm::ArrayRef<std::string> flags) {
  if (flags.empty())
    return true;
  // Some flags take the names of passes.
  registerGraphPasses();
  registerKernelPasses();
  registerCodegenPasses();
  mlir::registerAsmPrinterCLOptions();
  mlir::registerMLIRContextCLOptions();
  mlir::registerPassManagerCLOptions();
  mlir::registerDefaultTimingManagerCLOptions();
  llvm::SmallVector<const char *> words = {"ingot"};
  for (const std::string &flag : flags)
    words.push_back(flag.c_str());
  return llvm::cl::ParseCommandLineOptions(static_cast<int>(words.size()), words.data(), "",
                                           &llvm::errs());
}

Listener terminalListener() {
  // This fails when none of MLIR's flags were given, and then there is nothing to apply.
  auto applyFlags = [](mlir::PassManager &passes) {
    std::ignore = mlir::applyPassManagerCLOptions(passes);
  };
  return {printMessage, showStage, applyFlags, mlir::applyDefaultTimingManagerCLOptions};
}

} // namespace ingot
