#include "compiler/Progress.h"

#include "llvm/Support/Process.h"

#include <chrono>

namespace ingot {
namespace {

using Clock = std::chrono::steady_clock;

/// A line that showed sooner would only flicker.
constexpr auto kPatience = std::chrono::milliseconds(500);
constexpr llvm::StringLiteral kEraseLine = "\r\x1b[K";

const Clock::time_point kStart = Clock::now();
bool isShown = false;

} // namespace

void showProgress(llvm::StringRef stage) {
  if (Clock::now() - kStart < kPatience || !llvm::sys::Process::StandardErrIsDisplayed())
    return;
  llvm::errs() << kEraseLine << "compiling: " << stage;
  isShown = true;
}

void clearProgress() {
  if (std::exchange(isShown, false))
    llvm::errs() << kEraseLine;
}

} // namespace ingot
