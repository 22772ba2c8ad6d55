#include "codegen/Optimize.h"

#include "codegen/FenceMasks.h"
#include "codegen/FreezeSizes.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace ingot {

/// This takes a fifth of the time of -O2, for code that is as fast.
constexpr StringLiteral kPasses =
    "globaldce,always-inline,"
    "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,"
    "loop-mssa(loop-rotate,licm),instsimplify,early-cse<memssa>,simplifycfg),"
    "globaldce";

void optimize(Module &module, TargetMachine &machine) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager callGraph;
  ModuleAnalysisManager modules;
  PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);
  ModulePassManager passes;
  cantFail(builder.parsePassPipeline(passes, kPasses));
  passes.run(module, modules);
  fenceMasks(module, machine);
  freezeSizes(module);
}

SmallVector<char, 0> emitMachineCode(Module &module, TargetMachine &machine, CodeGenFileType kind) {
  SmallVector<char, 0> bytes;
  // Growing would copy the weights. Pages that are never touched cost nothing.
  size_t dataBytes = 0;
  for (const GlobalVariable &global : module.globals())
    dataBytes += module.getDataLayout().getTypeAllocSize(global.getValueType());
  bytes.reserve(2 * dataBytes);
  raw_svector_ostream stream(bytes);
  legacy::PassManager passes;
  passes.add(new TargetLibraryInfoWrapperPass(module.getTargetTriple()));
  if (machine.addPassesToEmitFile(passes, stream, nullptr, kind))
    report_fatal_error("LLVM cannot emit code for this target");
  passes.run(module);
  return bytes;
}

} // namespace ingot
