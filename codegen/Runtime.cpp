#include "codegen/Runtime.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ingot {
namespace {

constexpr char kTypes[] =
#include "runtime/ingot.h.inc"
    ;
constexpr char kWebLoader[] =
#include "runtime/loader.mjs.inc"
    ;
constexpr char kLinuxX86[] =
#include "runtime/linux-x86_64.bc.inc"
    ;
constexpr char kLinuxAArch64[] =
#include "runtime/linux-aarch64.bc.inc"
    ;
constexpr char kLinuxArm[] =
#include "runtime/linux-arm.bc.inc"
    ;
constexpr char kDarwin[] =
#include "runtime/darwin.bc.inc"
    ;
constexpr char kWindows[] =
#include "runtime/windows.bc.inc"
    ;
constexpr char kWasi[] =
#include "runtime/wasi.bc.inc"
    ;
constexpr char kCortexM[] =
#include "runtime/cortex-m.bc.inc"
    ;
// These are empty if the compiler was built without that architecture's C headers.
constexpr char kOpenClX86[] =
#include "runtime/opencl-x86_64.bc.inc"
    ;
constexpr char kOpenClAArch64[] =
#include "runtime/opencl-aarch64.bc.inc"
    ;

Expected<StringRef> bitcodeFor(const Machine &machine) {
  auto whole = [](const auto &bytes) { return StringRef(bytes, sizeof bytes - 1); };
  if (!machine.usesOpenCl())
    return StringSwitch<StringRef>(machine.platform->runtime)
        .Case("linux-x86_64", whole(kLinuxX86))
        .Case("linux-aarch64", whole(kLinuxAArch64))
        .Case("linux-arm", whole(kLinuxArm))
        .Case("darwin", whole(kDarwin))
        .Case("windows", whole(kWindows))
        .Case("wasi", whole(kWasi))
        .Case("cortex-m", whole(kCortexM));
  Triple triple = machine.triple();
  if (!triple.isOSLinux() || triple.getEnvironment() != Triple::GNU)
    return createStringError("--target opencl is for x86_64-linux-gnu and aarch64-linux-gnu, not " +
                             machine.platform->name);
  StringRef bitcode = triple.isX86() ? whole(kOpenClX86) : whole(kOpenClAArch64);
  if (bitcode.empty())
    return createStringError("this ingot was built without OpenCL for " + triple.getArchName() +
                             "; install that architecture's C library headers and build it again");
  return bitcode;
}

/// These would have linkers insist that the application has the same `wchar_t` and enums, which the
/// interface does not depend on.
void dropTypeSizes(Module &module) {
  NamedMDNode *flags = module.getOrInsertModuleFlagsMetadata();
  auto kept = filter_to_vector(flags->operands(), [](const MDNode *flag) {
    return !is_contained({"wchar_size", "min_enum_size"},
                         cast<MDString>(flag->getOperand(1))->getString());
  });
  flags->clearOperands();
  for (MDNode *flag : kept)
    flags->addOperand(flag);
}

} // namespace

StringRef runtimeTypes() { return kTypes; }

StringRef webLoader() { return kWebLoader; }

Expected<std::unique_ptr<Module>> loadRuntime(LLVMContext &context, const Machine &machine,
                                              StringRef prefix) {
  Expected<StringRef> bitcode = bitcodeFor(machine);
  if (!bitcode)
    return bitcode.takeError();
  Expected<std::unique_ptr<Module>> module = parseBitcodeFile({*bitcode, prefix}, context);
  if (!module)
    return module;
  (*module)->setSourceFileName(prefix);
  (*module)->setTargetTriple(machine.triple());
  dropTypeSizes(**module);
  for (GlobalVariable &variable : (*module)->globals())
    if (!variable.isDeclaration())
      variable.setLinkage(GlobalValue::InternalLinkage);
  for (Function &function : **module) {
    // With these, the runtime would limit the vectors of code that it is inlined into.
    for (StringRef name : {"min-legal-vector-width", "target-cpu", "target-features", "tune-cpu"})
      function.removeFnAttr(name);
    if (!function.isDeclaration() && !isBuiltin(function))
      function.setLinkage(GlobalValue::InternalLinkage);
    if (StringRef name = function.getName(); name.consume_front("api_"))
      if (Error error = exportAs(function, prefix, name))
        return error;
  }
  return module;
}

Error exportAs(Function &function, StringRef prefix, StringRef name) {
  std::string symbol = (prefix + "_" + name).str();
  function.setName(symbol);
  function.setLinkage(GlobalValue::ExternalLinkage);
  if (function.getName() == symbol)
    return Error::success();
  return createStringError("'" + prefix + "' cannot be the name, as the C library has " + symbol);
}

void expectBuffers(Function &function, size_t buffers) {
  constexpr size_t kMany = 256;
  if (buffers <= kMany)
    return;
  function.addFnAttr(Attribute::OptimizeNone);
  function.addFnAttr(Attribute::NoInline);
}

bool isBuiltin(const Function &function) {
  StringRef name = function.getName();
  return !function.isDeclaration() &&
         (name.starts_with("__") ||
          is_contained({"roundeven", "roundevenf", "sincos", "sincosf"}, name));
}

ingot_type toRuntimeType(DType dtype) {
  switch (dtype) {
#define INGOT_DTYPE(id, name, kind, storage, cType, runtimeType, ...)                              \
  case DType::id:                                                                                  \
    return runtimeType;
#include "dialect/DTypes.def"
  }
  llvm_unreachable("unknown element type");
}

StatusBuilder::StatusBuilder(Function *function, Constants &constants)
    : IRBuilder(function->getContext()), function(function), constants(constants) {
  SetInsertPoint(addBlock("entry"));
}

Function *StatusBuilder::declare(Module &module, const Twine &name, ArrayRef<Type *> arguments) {
  auto *type = FunctionType::get(Type::getInt32Ty(module.getContext()), arguments, false);
  Function *function = Function::Create(type, GlobalValue::InternalLinkage, name, module);
  function->setDoesNotThrow();
  function->setUWTableKind(UWTableKind::Default);
  function->getArg(0)->setName("model");
  return function;
}

BasicBlock *StatusBuilder::addBlock(const Twine &name) {
  return BasicBlock::Create(getContext(), name, function);
}

CallInst *StatusBuilder::call(Function *callee, ArrayRef<Value *> arguments) {
  SmallVector<Value *> fitted;
  for (auto [argument, type] : zip_equal(arguments, callee->getFunctionType()->params()))
    fitted.push_back(type->isIntegerTy() ? CreateTrunc(argument, type) : argument);
  return CreateCall(callee, fitted);
}

Value *StatusBuilder::callRuntime(StringRef name, ArrayRef<Value *> arguments) {
  return call(function->getParent()->getFunction(name), arguments);
}

Value *StatusBuilder::evaluate(const Dim &size, Dims names, Value *values) {
  if (size.isFixed())
    return getInt64(size.value());
  return callRuntime("evaluateFormula", {getInt64(constants.formulas.add(size, names)), values});
}

Value *StatusBuilder::onStack(Type *type, ArrayRef<Value *> values) {
  if (values.empty())
    return ConstantPointerNull::get(getPtrTy());
  Value *array = CreateAlloca(ArrayType::get(type, values.size()));
  for (auto [index, value] : enumerate(values))
    CreateStore(value, CreateConstGEP1_64(type, array, index));
  return array;
}

void StatusBuilder::returnIf(Value *condition, function_ref<Value *()> status) {
  BasicBlock *failed = addBlock("failed"), *fine = addBlock("fine");
  CreateCondBr(condition, failed, fine, MDBuilder(getContext()).createUnlikelyBranchWeights());
  SetInsertPoint(failed);
  CreateRet(status());
  SetInsertPoint(fine);
}

void StatusBuilder::failIf(Value *condition, ingot_status status, StringRef message) {
  returnIf(condition, [&] {
    return callRuntime("modelFail", {model(), getInt32(status), constants.string(message)});
  });
}

void StatusBuilder::callOrFail(Function *callee, ArrayRef<Value *> arguments) {
  Value *status = call(callee, arguments);
  returnIf(CreateIsNotNull(status), [&] { return status; });
}

void StatusBuilder::emitWhile(function_ref<Value *()> condition, function_ref<void()> body) {
  BasicBlock *test = addBlock("while"), *repeat = addBlock("do"), *done = addBlock("done");
  CreateBr(test);
  SetInsertPoint(test);
  Value *goesOn = condition();
  CreateCondBr(goesOn, repeat, done);
  SetInsertPoint(repeat);
  body();
  CreateBr(test);
  SetInsertPoint(done);
}

} // namespace ingot
