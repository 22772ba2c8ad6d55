#include "codegen/Entry.h"

#include "codegen/Runtime.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace ingot {
namespace {

class EntryEmitter {
public:
  EntryEmitter(Function *entry, Constants &constants, const FunctionInfo &info)
      : builder(entry, constants), tensors(info.arguments()),
        batch(info.isBatched() ? entry->getArg(1) : nullptr) {
    for (Argument &argument : drop_begin(entry->args(), batch ? 2 : 1))
      pointers.push_back(&argument);
  }

  void emit(ArrayRef<Body> bodies) {
    Value *rowsDone = batch ? builder.CreateAlloca(builder.getInt64Ty()) : nullptr;
    checkArguments();
    Value *chosen = builder.callRuntime("modelProcessor", builder.model());
    while (!bodies.empty()) {
      size_t processor = bodies.front().processor;
      ArrayRef<Body> own =
          bodies.take_while([&](const Body &body) { return body.processor == processor; });
      bodies = bodies.drop_front(own.size());

      BasicBlock *others = nullptr;
      if (!bodies.empty()) {
        BasicBlock *here = builder.addBlock("processor");
        others = builder.addBlock("others");
        builder.CreateCondBr(builder.CreateICmpEQ(chosen, builder.getInt64(processor)), here,
                             others);
        builder.SetInsertPoint(here);
      }
      batch ? splitBatch(own, rowsDone) : forward(own.front());
      if (others)
        builder.SetInsertPoint(others);
    }
  }

private:
  void checkArguments() {
    if (batch)
      builder.failIf(builder.CreateIsNeg(batch), INGOT_INVALID_ARGUMENT,
                     "the batch size is negative");
    // A tensor with no elements may be null, as malloc(0) and an empty std::vector are.
    Value *lacksTensor = builder.getFalse();
    for (auto [tensor, pointer] : zip_equal(tensors, pointers))
      if (tensor.bytesFor(1) != 0)
        lacksTensor = builder.CreateOr(builder.CreateIsNull(pointer), lacksTensor);
    if (batch)
      lacksTensor = builder.CreateAnd(lacksTensor, builder.CreateIsNotNull(batch));
    builder.failIf(builder.CreateOr(builder.CreateIsNull(builder.model()), lacksTensor),
                   INGOT_INVALID_ARGUMENT, "an argument is null");
  }

  void forward(const Body &body) {
    SmallVector<Value *> arguments = {builder.model()};
    append_range(arguments, pointers);
    CallInst *status = builder.CreateCall(body.function, arguments);
    status->setTailCall();
    builder.CreateRet(status);
  }

  void splitBatch(ArrayRef<Body> bodies, Value *rowsDone) {
    builder.CreateStore(builder.getInt64(0), rowsDone);
    for (const Body &body : bodies) {
      Value *rows = builder.getInt64(body.rows), *first = nullptr;
      builder.emitWhile(
          [&] {
            first = builder.CreateLoad(builder.getInt64Ty(), rowsDone, "first");
            return builder.CreateICmpSGE(builder.CreateSub(batch, first), rows);
          },
          [&] {
            builder.callOrFail(body.function, argumentsFrom(first));
            builder.CreateStore(builder.CreateAdd(first, rows), rowsDone);
          });
    }
    builder.succeed();
  }

  SmallVector<Value *> argumentsFrom(Value *row) {
    SmallVector<Value *> arguments = {builder.model()};
    for (auto [tensor, pointer] : zip_equal(tensors, pointers)) {
      Value *rowBytes = builder.getInt64(tensor.isBatched() ? tensor.bytesFor(1) : 0);
      arguments.push_back(builder.CreatePtrAdd(pointer, builder.CreateMul(row, rowBytes)));
    }
    return arguments;
  }

  StatusBuilder builder;
  std::vector<TensorInfo> tensors;
  /// Null for a function with fixed shapes.
  Value *batch;
  SmallVector<Value *> pointers;
};

} // namespace

Function *declareEntry(Module &module, const FunctionInfo &info) {
  LLVMContext &context = module.getContext();
  SmallVector<Type *> types(1 + info.arguments().size(), PointerType::getUnqual(context));
  if (info.isBatched())
    types.insert(types.begin() + 1, Type::getInt64Ty(context));
  Function *entry = StatusBuilder::declare(module, "entry", types);
  expectBuffers(*entry, types.size());
  return entry;
}

Function *emitEntry(Module &module, Constants &constants, const FunctionInfo &info,
                    ArrayRef<Body> bodies) {
  Function *entry = declareEntry(module, info);
  EntryEmitter(entry, constants, info).emit(bodies);
  return entry;
}

} // namespace ingot
