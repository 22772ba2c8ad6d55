// The runtime, as the compiler carries it, and how generated code calls it.

#ifndef INGOT_CODEGEN_RUNTIME_H
#define INGOT_CODEGEN_RUNTIME_H

#include "codegen/Data.h"
#include "codegen/Machine.h"
#include "runtime/ingot.h"

#include "llvm/IR/IRBuilder.h"

namespace ingot {

/// The text of runtime/ingot.h, for generated headers.
llvm::StringRef runtimeTypes();

/// The text of runtime/web/loader.mjs, for generated modules.
llvm::StringRef webLoader();

/// The module that generated code is added to. Its public functions are named `prefix`_X.
llvm::Expected<std::unique_ptr<llvm::Module>>
loadRuntime(llvm::LLVMContext &context, const Machine &machine, llvm::StringRef prefix);

/// Makes a function public as `prefix`_`name`, unless the C library has that symbol.
llvm::Error exportAs(llvm::Function &function, llvm::StringRef prefix, llvm::StringRef name);

/// For a function that only checks and passes on `buffers`. Where they are hundreds, LLVM's usual
/// code generator takes quadratic time, so this asks for its simple one.
void expectBuffers(llvm::Function &function, size_t buffers);

/// Such as those of runtime/builtins.c. Calls to them appear only as instructions are selected, so
/// they are left external, to survive optimisation.
bool isBuiltin(const llvm::Function &function);

ingot_type toRuntimeType(DType dtype);

/// Builds the body of a function that takes a model first and returns a status.
class StatusBuilder : public llvm::IRBuilder<> {
public:
  StatusBuilder(llvm::Function *function, Constants &constants);

  /// A function with no body yet, which is internal until it is exported.
  static llvm::Function *declare(llvm::Module &module, const llvm::Twine &name,
                                 llvm::ArrayRef<llvm::Type *> arguments);

  llvm::Value *model() const { return function->getArg(0); }
  llvm::BasicBlock *addBlock(const llvm::Twine &name);
  /// Integers take the width of their parameters, which for a `size_t` follows the target.
  llvm::CallInst *call(llvm::Function *callee, llvm::ArrayRef<llvm::Value *> arguments);
  /// Calls a function of runtime/program.h.
  llvm::Value *callRuntime(llvm::StringRef name, llvm::ArrayRef<llvm::Value *> arguments);

  /// The value of `size`, where `values` points to those of `names`.
  llvm::Value *evaluate(const Dim &size, Dims names, llvm::Value *values);
  /// The address of copies of `values`, which are of `type`, on the stack. Null if there are none.
  llvm::Value *onStack(llvm::Type *type, llvm::ArrayRef<llvm::Value *> values);

  /// Returns `status`, with `message` as the model's last error, if `condition` holds.
  void failIf(llvm::Value *condition, ingot_status status, llvm::StringRef message);
  /// Calls another such function, and returns its status if that is an error.
  void callOrFail(llvm::Function *callee, llvm::ArrayRef<llvm::Value *> arguments);
  void succeed() { CreateRet(getInt32(INGOT_OK)); }

  void emitWhile(llvm::function_ref<llvm::Value *()> condition, llvm::function_ref<void()> body);

  llvm::Function *const function;

private:
  void returnIf(llvm::Value *condition, llvm::function_ref<llvm::Value *()> status);

  Constants &constants;
};

} // namespace ingot

#endif
