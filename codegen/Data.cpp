#include "codegen/Data.h"

#include "codegen/Alignment.h"
#include "runtime/storage.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace ingot {
namespace {

constexpr StringLiteral kWeightsSymbol = "ingot.weights";
/// On x86-64, larger weights go to a section that is not reached by 32-bit offsets, so that many
/// such models fit in one program.
constexpr int64_t kMaxNearBytes = 16 << 20;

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

size_t Constants::offsetOf(mlir::ElementsAttr value) {
  auto [entry, isNew] = offsetOfAttribute.try_emplace(value);
  if (isNew)
    entry->second = weights.add(value);
  return entry->second;
}

Constant *Constants::declareWeights() {
  if (!holdsWeights)
    return ConstantPointerNull::get(PointerType::getUnqual(module.getContext()));
  auto *declaration = new GlobalVariable(module, Type::getInt8Ty(module.getContext()), true,
                                         GlobalValue::ExternalLinkage, nullptr, kWeightsSymbol);
  declaration->setAlignment(Align(kLineBytes));
  declaration->setVisibility(GlobalValue::HiddenVisibility);
  declaration->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  const Triple &triple = module.getTargetTriple();
  if (triple.isX86() && triple.isOSBinFormatELF() && weights.usedBytes() > kMaxNearBytes)
    declaration->setCodeModel(CodeModel::Large);
  return declaration;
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

void Constants::reserveWeights() {
  GlobalVariable *variable = module.getNamedGlobal(kWeightsSymbol);
  if (!variable)
    return;
  // The room starts with a mark, by which it is found in an object of any format.
  std::string mark = weights.fingerprint();
  auto *rest = ArrayType::get(variable->getValueType(), weights.paddedBytes() - mark.size());
  variable->replaceInitializer(
      ConstantStruct::getAnon({ConstantDataArray::getString(module.getContext(), mark, false),
                               ConstantAggregateZero::get(rest)}));
  variable->setLinkage(GlobalValue::InternalLinkage);
  // So that no load from it is folded, and it is merged with no other constant.
  variable->setExternallyInitialized(true);
  appendToCompilerUsed(module, variable);
  weights.spill();
}

void Constants::fillInWeights(MutableArrayRef<char> object) {
  if (!module.getNamedGlobal(kWeightsSymbol))
    return;
  size_t start = StringRef(object.data(), object.size()).find(weights.fingerprint());
  if (start == StringRef::npos)
    reportFatalInternalError("the object has no room for the weights");
  std::exchange(weights, {}).copyTo(&object[start]);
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
  if (value && !isAllZeros(*value))
    slot.initial = constants.offsetOf(*value);
  slot.startsUnset = !value;
  variableBytes = slot.offset + slot.bytes + 1;
}

int64_t InstanceLayout::arenaOffset() const { return alignTo(variableBytes, kLineBytes); }

} // namespace ingot
