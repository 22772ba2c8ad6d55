#include "codegen/Data.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace ingot {
namespace {

/// A cache line, and the widest vector.
constexpr int64_t kAlignment = 64;

/// Something small needs only to stay within one cache line.
int64_t alignFor(int64_t offset, int64_t bytes) {
  return alignTo(offset, std::clamp<int64_t>(PowerOf2Ceil(bytes), 1, kAlignment));
}

/// A cache or an optimiser's state can be large, and its zeros need no room in the library.
bool isAllZeros(mlir::ElementsAttr value) {
  auto dense = mlir::dyn_cast<mlir::DenseElementsAttr>(value);
  auto isZero = [](char byte) { return byte == 0; };
  if (dense)
    return all_of(dense.getRawData(), isZero);
  Array array = toArray(value);
  return all_of(array.bytes(), isZero);
}

} // namespace

Constants::Constants(Module &module)
    : module(module),
      declaration(new GlobalVariable(module, Type::getInt8Ty(module.getContext()), true,
                                     GlobalValue::ExternalLinkage, nullptr, "ingot.weights")) {
  declaration->setAlignment(Align(kAlignment));
  declaration->setVisibility(GlobalValue::HiddenVisibility);
  declaration->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
}

void Constants::reserveFor(mlir::ModuleOp source) {
  size_t total = bytes.size() + 2 * kAlignment;
  DenseSet<mlir::Attribute> seen;
  source.walk([&](WeightsOp weights) {
    if (seen.insert(weights.getValue()).second)
      total += alignTo(bytesOf(weights).value(), kAlignment);
  });
  bytes.reserve(total);
}

size_t Constants::store(StringRef elements) {
  uint64_t hash = xxh3_64bits(elements);
  for (auto [key, offset] : make_range(offsetsOfHash.equal_range(hash)))
    if (StringRef(bytes).substr(offset).starts_with(elements))
      return offset;
  size_t offset = alignTo(bytes.size(), kAlignment);
  bytes.resize(offset);
  bytes += elements;
  offsetsOfHash.emplace(hash, offset);
  return offset;
}

size_t Constants::offsetOf(mlir::ElementsAttr value) {
  auto [entry, isNew] = offsetOfAttribute.try_emplace(value);
  if (isNew) {
    Array array = toArray(value);
    entry->second = store({array.bytes().data(), array.bytes().size()});
  }
  return entry->second;
}

Constant *Constants::allWeights() const { return declaration; }

Constant *Constants::weights(mlir::ElementsAttr value) {
  return ConstantExpr::getGetElementPtr(
      Type::getInt8Ty(module.getContext()), declaration,
      ConstantInt::get(Type::getInt64Ty(module.getContext()), offsetOf(value)));
}

Constant *Constants::global(const Twine &name, Constant *value) {
  auto *variable =
      new GlobalVariable(module, value->getType(), true, GlobalValue::PrivateLinkage, value, name);
  variable->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  variable->setAlignment(module.getDataLayout().getABITypeAlign(value->getType()));
  return variable;
}

Constant *Constants::string(StringRef text) {
  Constant *&address = strings[text];
  if (!address)
    address = global("text", ConstantDataArray::getString(module.getContext(), text));
  return address;
}

void Constants::defineWeights() {
  // Optimisation removes the declaration if nothing uses it.
  declaration = module.getNamedGlobal("ingot.weights");
  if (!declaration)
    return;
  bytes.resize(alignTo(bytes.size() + 1, kAlignment));
  declaration->replaceInitializer(ConstantDataArray::getString(module.getContext(), bytes, false));
  declaration->setLinkage(GlobalValue::InternalLinkage);
  std::string().swap(bytes);
}

void InstanceLayout::add(VariableOp variable, Constants &constants) {
  auto [entry, isNew] = slots.try_emplace(variable.getSymName().str());
  if (!isNew)
    return;
  auto type = mlir::cast<mlir::ShapedType>(variable.getType());
  Slot &slot = entry->second;
  slot.bytes = type.getNumElements() * bytesOf(dtypeOf(type));
  slot.offset = alignFor(variableBytes, slot.bytes);
  slot.flag = isOnDevice ? std::ssize(slots) - 1 : slot.offset + slot.bytes;
  std::optional<mlir::ElementsAttr> value = variable.getValue();
  slot.initial = value && !isAllZeros(*value) ? constants.weights(*value) : nullptr;
  slot.startsUnset = !value;
  variableBytes = slot.offset + slot.bytes + 1;
}

int64_t InstanceLayout::arenaOffset() const { return alignTo(variableBytes, kAlignment); }

} // namespace ingot
