#include "codegen/StackUsage.h"

#include "runtime/storage.h"

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ingot {
namespace {

/// For the builtins and the C library. The deepest there is the reduction of a large angle in
/// fdlibm's `sin`, which most small libraries use.
constexpr int64_t kLibraryBytes = 1024;

struct FrameCollector : DiagnosticHandler {
  bool handleDiagnostics(const DiagnosticInfo &diagnostic) override {
    const auto *frame = dyn_cast<DiagnosticInfoStackSize>(&diagnostic);
    if (frame)
      frames[frame->getFunction().getName()] = static_cast<int64_t>(frame->getStackSize());
    return frame;
  }

  StringMap<int64_t> frames;
};

} // namespace

StackUsage::StackUsage(Module &module, int64_t recursion) : module(module), recursion(recursion) {
  for (Function &function : module)
    if (!function.isDeclaration())
      function.addFnAttr("warn-stack-size", "0");
  auto collector = std::make_unique<FrameCollector>();
  frames = &collector->frames;
  module.getContext().setDiagnosticHandler(std::move(collector));
}

int64_t StackUsage::bytesFrom(const Function &function) {
  if (totals.contains(&function) || function.isDeclaration())
    return totals.lookup(&function);
  int64_t depth = 1, deepest = 0;
  for (const Instruction &instruction : instructions(function)) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    if (!call || call->isInlineAsm())
      continue;
    const Function *callee = call->getCalledFunction();
    if (callee == &function)
      depth = recursion;
    else if (callee)
      deepest = std::max(deepest, bytesFrom(*callee));
    else
      for (const Function &candidate : module)
        if (candidate.hasAddressTaken())
          deepest = std::max(deepest, bytesFrom(candidate));
  }
  // A frame may have to be aligned first.
  return totals[&function] = depth * (frames->lookup(function.getName()) + kLineBytes) + deepest;
}

int64_t StackUsage::mostBytes() {
  int64_t most = 0;
  for (const Function &function : module)
    most = std::max(most, bytesFrom(function));
  return static_cast<int64_t>(alignTo(most + kLibraryBytes, kLineBytes));
}

} // namespace ingot
