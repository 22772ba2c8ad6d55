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
  /// The struct of that `layout` in runtime/layouts.c. Each number takes the width of its field.
  llvm::Constant *record(llvm::StringRef layout, llvm::SmallVector<llvm::Constant *> fields) {
    auto *type = llvm::cast<llvm::StructType>(
        module.getNamedGlobal(("layoutOf" + layout).str())->getValueType());
    for (auto [field, wanted] : llvm::zip_equal(fields, type->elements())) {
      if (auto *integer = llvm::dyn_cast<llvm::ConstantInt>(field);
          integer && wanted->isIntegerTy())
        field =
            llvm::ConstantInt::get(wanted, integer->getValue().trunc(wanted->getIntegerBitWidth()));
      assert(field->getType() == wanted && "a record differs from the runtime's struct");
    }
    return llvm::ConstantStruct::get(type, fields);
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

  /// The address of structs that hold no pointers, which the compiler and every machine that it
  /// compiles for lay out alike.
  template <typename Plain>
  llvm::Constant *plainArray(llvm::StringRef name, const std::vector<Plain> &items) {
    static_assert(std::has_unique_object_representations_v<Plain> &&
                  alignof(Plain) == sizeof(uint64_t));
    llvm::StringRef bytes(reinterpret_cast<const char *>(items.data()),
                          items.size() * sizeof(Plain));
    return constants.global(name, llvm::ConstantDataArray::getRaw(
                                      bytes, bytes.size() / sizeof(uint64_t), types.getInt64Ty()));
  }

protected:
  llvm::Module &module;
  Constants &constants;
  llvm::IRBuilder<> types;
};

} // namespace ingot

#endif
