#include "codegen/FenceMasks.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ingot {

static void fenceMask(IntrinsicInst &load) {
  Use &mask = load.getArgOperandUse(1);
  auto *type = cast<VectorType>(load.getType());
  unsigned bits = type->getScalarSizeInBits();
  // A splat becomes a branch, and narrower elements are loaded one by one.
  if (isa<Constant>(mask) || isSplatValue(mask) || bits < 32)
    return;
  IRBuilder<> builder(&load);
  // The fence, which costs no instruction, takes only floats.
  Type *integers = VectorType::getInteger(type);
  Type *floats = VectorType::get(bits == 32 ? builder.getFloatTy() : builder.getDoubleTy(), type);
  Value *lanes = builder.CreateBitCast(builder.CreateSExt(mask, integers), floats);
  lanes = builder.CreateArithmeticFence(lanes, floats);
  mask = builder.CreateIsNeg(builder.CreateBitCast(lanes, integers));
}

void fenceMasks(Module &module, const TargetMachine &machine) {
  if (!module.getTargetTriple().isX86())
    return;
  for (Function &function : module) {
    const TargetSubtargetInfo *processor = machine.getSubtargetImpl(function);
    if (!processor->checkFeatures("+avx") || processor->checkFeatures("+avx512f"))
      continue;
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<IntrinsicInst>(&instruction);
          call && call->getIntrinsicID() == Intrinsic::masked_load)
        fenceMask(*call);
  }
}

} // namespace ingot
