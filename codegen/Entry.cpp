#include "codegen/Entry.h"

#include "codegen/Runtime.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace ingot {
namespace {

class EntryEmitter {
public:
  EntryEmitter(Function *entry, Constants &constants, const FunctionInfo &info)
      : builder(entry, constants), info(info), tensors(info.arguments()), given(builder, info) {}

  void emit(size_t number, ArrayRef<Body> bodies) {
    Value *rowsDone = info.isBatched() ? builder.CreateAlloca(builder.getInt64Ty()) : nullptr;
    if (info.sizes.empty())
      checkArguments();
    else
      builder.callOrFail(builder.function->getParent()->getFunction("checkCall"),
                         {builder.model(), builder.getInt64(number), given.batch, given.sizes,
                          builder.onStack(builder.getPtrTy(), given.tensors)});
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
        builder.CreateCondBr(
            builder.CreateICmpEQ(chosen, ConstantInt::get(chosen->getType(), processor)), here,
            others);
        builder.SetInsertPoint(here);
      }
      rowsDone ? splitBatch(own, rowsDone) : forward(own.front());
      if (others)
        builder.SetInsertPoint(others);
    }
  }

private:
  Dim rowBytesOf(TensorInfo tensor) const {
    tensor.shape = info.roomFor(tensor);
    return tensor.bytesFor(1);
  }

  /// What the runtime's `checkCall` does, with no tables, as a small model takes only nanoseconds.
  void checkArguments() {
    builder.failIf(builder.CreateIsNeg(given.batch), INGOT_INVALID_ARGUMENT,
                   "the batch size is negative");
    if (info.isBatched()) {
      uint64_t most = maxUIntN(builder.function->getDataLayout().getPointerSizeInBits());
      uint64_t rowBytes = 1;
      for (const TensorInfo &tensor : tensors)
        if (tensor.isBatched())
          rowBytes = std::max<uint64_t>(rowBytes, rowBytesOf(tensor).highest());
      builder.failIf(builder.CreateICmpUGT(given.batch, builder.getInt64(most / rowBytes)),
                     INGOT_INVALID_ARGUMENT, "the batch size is too large");
    }
    Value *lacksTensor = builder.getFalse();
    for (auto [tensor, pointer] : zip_equal(tensors, given.tensors))
      if (rowBytesOf(tensor) != 0)
        lacksTensor = builder.CreateOr(builder.CreateIsNull(pointer), lacksTensor);
    lacksTensor = builder.CreateAnd(lacksTensor, builder.CreateIsNotNull(given.batch));
    builder.failIf(builder.CreateOr(builder.CreateIsNull(builder.model()), lacksTensor),
                   INGOT_INVALID_ARGUMENT, "an argument is null");
  }

  SmallVector<Value *> argumentsOfBody(ArrayRef<Value *> pointers) const {
    SmallVector<Value *> arguments = {builder.model()};
    append_range(arguments, pointers);
    if (!info.sizes.empty())
      arguments.push_back(given.sizes);
    return arguments;
  }

  void forward(const Body &body) {
    CallInst *status = builder.CreateCall(body.function, argumentsOfBody(given.tensors));
    status->setTailCall(info.sizes.empty());
    builder.CreateRet(status);
  }

  void splitBatch(ArrayRef<Body> bodies, Value *rowsDone) {
    builder.CreateStore(builder.getInt64(0), rowsDone);
    for (const Body &body : bodies) {
      Value *rows = builder.getInt64(body.rows), *first = nullptr;
      builder.emitWhile(
          [&] {
            first = builder.CreateLoad(builder.getInt64Ty(), rowsDone, "first");
            return builder.CreateICmpSGE(builder.CreateSub(given.batch, first), rows);
          },
          [&] {
            builder.callOrFail(body.function, argumentsFrom(first));
            builder.CreateStore(builder.CreateAdd(first, rows), rowsDone);
          });
    }
    builder.succeed();
  }

  SmallVector<Value *> argumentsFrom(Value *row) {
    SmallVector<Value *> pointers;
    for (auto [tensor, pointer] : zip_equal(tensors, given.tensors)) {
      Value *rowBytes =
          builder.evaluate(tensor.isBatched() ? rowBytesOf(tensor) : 0, info.sizes, given.sizes);
      pointers.push_back(builder.CreatePtrAdd(pointer, builder.CreateMul(row, rowBytes)));
    }
    return argumentsOfBody(pointers);
  }

  StatusBuilder builder;
  const FunctionInfo &info;
  std::vector<TensorInfo> tensors;
  EntryArguments given;
};

} // namespace

Function *declareEntry(Module &module, const FunctionInfo &info) {
  LLVMContext &context = module.getContext();
  SmallVector<Type *> types(1 + info.arguments().size(), PointerType::getUnqual(context));
  types.insert(types.begin() + 1, (info.isBatched() ? 1 : 0) + info.sizes.size(),
               Type::getInt64Ty(context));
  Function *entry = StatusBuilder::declare(module, "entry", types);
  expectBuffers(*entry, types.size());
  return entry;
}

EntryArguments::EntryArguments(StatusBuilder &builder, const FunctionInfo &info) {
  auto all = to_vector_of<Value *>(make_pointer_range(drop_begin(builder.function->args())));
  ArrayRef<Value *> rest = all;
  batch = info.isBatched() ? rest.consume_front() : builder.getInt64(1);
  sizes = builder.onStack(builder.getInt64Ty(), rest.take_front(info.sizes.size()));
  append_range(tensors, rest.drop_front(info.sizes.size()));
}

Function *emitEntry(Module &module, Constants &constants, const FunctionInfo &info, size_t number,
                    ArrayRef<Body> bodies) {
  Function *entry = declareEntry(module, info);
  EntryEmitter(entry, constants, info).emit(number, bodies);
  return entry;
}

} // namespace ingot
