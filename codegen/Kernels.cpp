#include "codegen/Kernels.h"

#include "dialect/Ops.h"

#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"

using namespace llvm;

namespace ingot {
namespace {

/// The arguments of a kernel that follow its buffers: the first task, and past the last.
constexpr unsigned kRangeArguments = 2;

/// Wraps a kernel so that the runtime can call it without knowing how many buffers it has.
Function *takeBuffersInArray(Function &kernel) {
  IRBuilder<> builder(kernel.getContext());
  Type *size = builder.getIntPtrTy(kernel.getDataLayout());
  auto *type = FunctionType::get(builder.getVoidTy(), {builder.getPtrTy(), size, size}, false);
  Function *wrapper = Function::Create(type, GlobalValue::InternalLinkage,
                                       kernel.getName() + ".tasks", kernel.getParent());
  wrapper->setDoesNotThrow();
  wrapper->setUWTableKind(UWTableKind::Default);
  builder.SetInsertPoint(BasicBlock::Create(kernel.getContext(), "entry", wrapper));
  SmallVector<Value *> arguments;
  for (unsigned index = 0; index + kRangeArguments < kernel.arg_size(); ++index)
    arguments.push_back(builder.CreateLoad(
        builder.getPtrTy(),
        builder.CreateConstGEP1_64(builder.getPtrTy(), wrapper->getArg(0), index)));
  for (Argument &bound : drop_begin(wrapper->args()))
    arguments.push_back(builder.CreateZExt(&bound, kernel.getArg(arguments.size())->getType()));
  builder.CreateCall(&kernel, arguments);
  builder.CreateRetVoid();
  return wrapper;
}

/// Every call runs the one task, and knowing so removes the kernel's outermost loop.
void fixRange(Function &kernel) {
  for (auto [bound, argument] :
       enumerate(drop_begin(kernel.args(), kernel.arg_size() - kRangeArguments)))
    argument.replaceAllUsesWith(ConstantInt::get(argument.getType(), bound));
}

} // namespace

void compileFor(const Target &target, Function &function) {
  function.addFnAttr("tune-cpu", target.cpu);
  function.addFnAttr("target-features", target.features);
  function.addFnAttr("prefer-vector-width", std::to_string(target.vectorBytes * 8));
  function.setDoesNotThrow();
  function.setUWTableKind(UWTableKind::Default);
}

Expected<StringMap<Kernel>> addKernels(Module &module, mlir::ModuleOp source, const Target &target,
                                       StringRef suffix) {
  mlir::ModuleOp lowered = *source.getOps<mlir::ModuleOp>().begin();
  mlir::registerBuiltinDialectTranslation(*source.getContext());
  mlir::registerLLVMDialectTranslation(*source.getContext());
  std::unique_ptr<Module> translated = mlir::translateModuleToLLVMIR(lowered, module.getContext());
  if (!translated)
    return createStringError("the kernels cannot be translated to LLVM IR");
  translated->setTargetTriple(module.getTargetTriple());
  translated->setDataLayout(module.getDataLayout());
  for (Function &function : *translated) {
    if (function.isDeclaration())
      continue;
    function.setName(function.getName() + suffix);
    compileFor(target, function);
  }
  if (Linker::linkModules(module, std::move(translated)))
    return createStringError("the kernels cannot be linked with the runtime");

  StringMap<Kernel> kernels;
  for (mlir::Operation &op : lowered) {
    auto tasks = op.getAttr(kTasksAttr);
    if (!tasks)
      continue;
    StringRef name = mlir::SymbolTable::getSymbolName(&op);
    Kernel kernel{module.getFunction((name + suffix).str()), fromSizeAttr(tasks).value()};
    if (mlir::Attribute isWorthSharing = op.getAttr(kIsWorthSharingAttr))
      kernel.isWorthSharing = fromSizeAttr(isWorthSharing);
    kernel.function->setLinkage(GlobalValue::InternalLinkage);
    if (kernel.tasks == 1)
      fixRange(*kernel.function);
    else
      kernel.function = takeBuffersInArray(*kernel.function);
    kernels[name] = kernel;
  }
  return kernels;
}

} // namespace ingot
