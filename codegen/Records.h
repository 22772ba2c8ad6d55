// Builds the constants that the runtime reads as C structs and arrays.

#ifndef INGOT_CODEGEN_RECORDS_H
#define INGOT_CODEGEN_RECORDS_H

#include "codegen/Data.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

namespace ingot {

class Records {
public:
  Records(llvm::Module &module, Constants &constants)
      : module(module), constants(constants), types(module.getContext()) {}

  llvm::Constant *null() { return llvm::ConstantPointerNull::get(types.getPtrTy()); }
  llvm::Constant *number(uint64_t value) { return types.getInt64(value); }
  static llvm::Constant *record(llvm::ArrayRef<llvm::Constant *> fields) {
    return llvm::ConstantStruct::getAnon(fields);
  }

  /// The address of an array with an element for each of `items`; null if there are none.
  template <typename Items, typename Make>
  llvm::Constant *array(llvm::StringRef name, const Items &items, Make make) {
    llvm::SmallVector<llvm::Constant *> elements;
    for (const auto &item : items)
      elements.push_back(make(item));
    if (elements.empty())
      return null();
    auto *type = llvm::ArrayType::get(elements.front()->getType(), elements.size());
    return constants.global(name, llvm::ConstantArray::get(type, elements));
  }

protected:
  llvm::Module &module;
  Constants &constants;
  llvm::IRBuilder<> types;
};

} // namespace ingot

#endif
