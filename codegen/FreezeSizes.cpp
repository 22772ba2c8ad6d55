#include "codegen/FreezeSizes.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ingot {

/// The integers that follow from entries of the size table alone.
static SetVector<Instruction *> findSizes(Function &function) {
  SetVector<Instruction *> sizes;
  auto isKnown = [&](Value *value) {
    return isa<Constant>(value) || sizes.contains(dyn_cast<Instruction>(value));
  };
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function)) {
    for (Instruction &instruction : *block) {
      auto *load = dyn_cast<LoadInst>(&instruction);
      bool isEntry =
          load && isa<Argument>(load->getPointerOperand()->stripInBoundsConstantOffsets());
      bool isFormula = isa<BinaryOperator, CastInst, MinMaxIntrinsic>(instruction) &&
                       all_of(instruction.operand_values(), isKnown);
      if (instruction.getType()->isIntegerTy() && (isEntry || isFormula))
        sizes.insert(&instruction);
    }
  }
  return sizes;
}

/// Sums and products stay in view, so that addresses a constant apart still share a register.
static bool isWorthHiding(const Instruction &size) {
  return isa<MinMaxIntrinsic>(size) || size.isIntDivRem() ||
         is_contained({Instruction::LShr, Instruction::And}, size.getOpcode());
}

void freezeSizes(Module &module) {
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    for (Instruction *size : findSizes(function)) {
      if (!isWorthHiding(*size))
        continue;
      auto *frozen = new FreezeInst(size, "", std::next(size->getIterator()));
      size->replaceUsesWithIf(frozen, [&](Use &use) { return use.getUser() != frozen; });
    }
  }
}

} // namespace ingot
