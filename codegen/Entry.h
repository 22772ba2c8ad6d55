// Emits what a library exports: a C function for each of the model's, and the tables behind the
// runtime's own functions.

#ifndef INGOT_CODEGEN_ENTRY_H
#define INGOT_CODEGEN_ENTRY_H

#include "codegen/Data.h"
#include "codegen/Interface.h"
#include "codegen/Machine.h"

namespace llvm {
class Function;
class Value;
} // namespace llvm

namespace ingot {

/// A function with no body yet, which takes what the header says.
llvm::Function *declareEntry(llvm::Module &module, const FunctionInfo &info);

class StatusBuilder;

/// The arguments of such a function, for its body.
struct EntryArguments {
  EntryArguments(StatusBuilder &builder, const FunctionInfo &info);

  /// 1 for a function that has none.
  llvm::Value *batch;
  /// The address of the call's sizes.
  llvm::Value *sizes;
  llvm::SmallVector<llvm::Value *> tensors;
};

/// One compiled form of a function.
struct Body {
  llvm::Function *function;
  /// An index into the machine's processors.
  size_t processor;
  /// How many rows of the batch one call takes.
  int64_t rows;
};

/// Gives function `number` of the interface as users call it. It checks its arguments, picks the
/// bodies for the instance's processor, and splits a batch among them. Each processor's bodies come
/// largest first, down to one row.
llvm::Function *emitEntry(llvm::Module &module, Constants &constants, const FunctionInfo &info,
                          size_t number, llvm::ArrayRef<Body> bodies);

/// Defines the runtime's `program`. There is an entry for each function of the interface.
/// `plan` is null for the CPU target. No formula can be added after this.
void emitTables(llvm::Module &module, Constants &constants, const Interface &interface,
                llvm::ArrayRef<llvm::Function *> entries, const InstanceLayout &storage,
                const Machine &machine, bool isParallel, llvm::Constant *plan);

} // namespace ingot

#endif
