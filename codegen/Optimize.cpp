#include "codegen/Optimize.h"

#include "codegen/FenceMasks.h"
#include "codegen/FreezeSizes.h"
#include "codegen/Runtime.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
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

static void followConventions(Function &function, const Triple &triple) {
  // A table of ARM's would bring the whole unwinder into the program.
  if (triple.isARM() || triple.isThumb())
    function.setUWTableKind(UWTableKind::None);
  if (triple.isOSDarwin() || triple.isAndroid())
    function.addFnAttr("frame-pointer", "non-leaf");
  if (triple.isOSWindows())
    function.addFnAttr("probe-stack", "__ingot_probe_stack");
  if (triple.isArmMClass() && !function.hasOptNone())
    function.addFnAttr(Attribute::OptimizeForSize);
}

/// For some bases LLVM would call `exp10`, which not every C library has, or `ldexp`, which not
/// every backend can. Its rewrites for a constant exponent are welcome.
static void keepPowers(Function &declaration) {
  for (User *user : declaration.users())
    if (auto *call = cast<CallInst>(user); !isa<Constant>(call->getArgOperand(1)))
      call->addFnAttr(Attribute::NoBuiltin);
}

static bool usesHalf(const Function &function) {
  auto isHalf = [](const Value *value) { return value->getType()->getScalarType()->isHalfTy(); };
  return !isBuiltin(function) &&
         any_of(instructions(function), [&](const Instruction &instruction) {
           return isHalf(&instruction) || any_of(instruction.operand_values(), isHalf);
         });
}

/// Lets the builtins go that instruction selection is sure not to call.
static void releaseBuiltins(Module &module) {
  auto uses = [&](Intrinsic::ID id) {
    return any_of(module, [&](const Function &each) { return each.getIntrinsicID() == id; });
  };
  bool hasHalves = any_of(module, usesHalf), rounds = uses(Intrinsic::roundeven),
       hasSines = uses(Intrinsic::sin) || uses(Intrinsic::sincos);
  for (Function &function : make_filter_range(module, isBuiltin)) {
    StringRef name = function.getName();
    bool convertsHalves = name.contains("hf") || name.contains("2h") || name.contains("h2");
    if ((convertsHalves && !hasHalves) || (name.starts_with("round") && !rounds) ||
        (name.starts_with("sincos") && !hasSines))
      function.setLinkage(GlobalValue::InternalLinkage);
  }
}

/// InstCombine narrows comparisons to float16, and LLVM 22's WebAssembly backend never finishes
/// legalising vectors of those.
static void widenHalfComparisons(Function &function) {
  for (Instruction &instruction : instructions(function)) {
    if (!isa<FCmpInst>(instruction))
      continue;
    IRBuilder<> builder(&instruction);
    for (Use &operand : instruction.operands())
      if (Type *type = operand->getType(); type->getScalarType()->isHalfTy())
        operand = builder.CreateFPExt(operand, type->getWithNewType(builder.getFloatTy()));
  }
}

static void runPasses(Module &module, TargetMachine &machine, StringRef pipeline) {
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
  cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(module, modules);
}

void optimize(Module &module, TargetMachine &machine) {
  for (Function &function : module) {
    if (function.getIntrinsicID() == Intrinsic::pow)
      keepPowers(function);
    else if (!function.isDeclaration())
      followConventions(function, module.getTargetTriple());
  }
  runPasses(module, machine, kPasses);
  if (module.getTargetTriple().isWasm())
    for_each(module, widenHalfComparisons);
  releaseBuiltins(module);
  runPasses(module, machine, "globaldce");
  for (Function &function : make_filter_range(module, isBuiltin))
    function.setLinkage(GlobalValue::InternalLinkage);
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
