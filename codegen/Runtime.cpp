#include "codegen/Runtime.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ingot {
namespace {

constexpr char kTypes[] =
#include "runtime/ingot.h.inc"
    ;
// These are empty if the compiler was built without that architecture's C headers.
constexpr char kX86Bitcode[] =
#include "runtime/x86_64.bc.inc"
    ;
constexpr char kAArch64Bitcode[] =
#include "runtime/aarch64.bc.inc"
    ;
constexpr char kX86OpenClBitcode[] =
#include "runtime/x86_64-opencl.bc.inc"
    ;
constexpr char kAArch64OpenClBitcode[] =
#include "runtime/aarch64-opencl.bc.inc"
    ;

StringRef bitcodeFor(const Machine &machine) {
  auto whole = [](const auto &bytes) { return StringRef(bytes, sizeof bytes - 1); };
  if (machine.triple().isX86())
    return machine.usesOpenCl() ? whole(kX86OpenClBitcode) : whole(kX86Bitcode);
  return machine.usesOpenCl() ? whole(kAArch64OpenClBitcode) : whole(kAArch64Bitcode);
}

} // namespace

StringRef runtimeTypes() { return kTypes; }

Expected<std::unique_ptr<Module>> loadRuntime(LLVMContext &context, const Machine &machine,
                                              StringRef prefix) {
  Triple triple = machine.triple();
  StringRef bitcode = bitcodeFor(machine);
  if (bitcode.empty())
    return createStringError("this ingot was built without support for " + triple.getArchName() +
                             "; install that architecture's C library headers and build it again");
  Expected<std::unique_ptr<Module>> module = parseBitcodeFile({bitcode, prefix}, context);
  if (!module)
    return module;
  (*module)->setSourceFileName(prefix);
  (*module)->setTargetTriple(triple);
  for (GlobalVariable &variable : (*module)->globals())
    if (!variable.isDeclaration())
      variable.setLinkage(GlobalValue::InternalLinkage);
  for (Function &function : **module) {
    // With these, the runtime would limit the vectors of code that it is inlined into.
    for (StringRef name : {"min-legal-vector-width", "target-cpu", "target-features", "tune-cpu"})
      function.removeFnAttr(name);
    if (!function.isDeclaration() && !isHalfConversion(function))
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

bool isHalfConversion(const Function &function) {
  return !function.isDeclaration() && function.getName().starts_with("__");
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

Value *StatusBuilder::callRuntime(StringRef name, ArrayRef<Value *> arguments) {
  return CreateCall(function->getParent()->getFunction(name), arguments);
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
  Value *status = CreateCall(callee, arguments, "status");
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
