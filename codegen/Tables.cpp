#include "codegen/Entry.h"
#include "codegen/Records.h"
#include "codegen/Runtime.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ingot {
namespace {

class Tables : public Records {
public:
  using Records::Records;

  /// Each at its largest.
  Constant *tensors(ArrayRef<TensorInfo> infos, const FunctionInfo &function = {}) {
    return array("tensors", infos, [&](TensorInfo info) {
      for (auto [size, room] : zip_equal(info.shape, function.roomFor(info)))
        size = room.highest();
      return record("Tensor", {constants.string(info.name), number(toRuntimeType(info.dtype)),
                               number(info.shape.size()),
                               array("shape", valuesOf(info.shape),
                                     [&](int64_t size) { return number(size); }),
                               number(info.bytesFor(1).value())});
    });
  }

  Constant *interface(const Interface &info) {
    Constant *functions = array("functions", info.functions, [&](const FunctionInfo &function) {
      return record("Function",
                    {constants.string(function.name), number(function.inputs.size()),
                     number(function.outputs.size()), tensors(function.arguments(), function)});
    });
    return record("Interface", {number(info.functions.size()), functions,
                                number(info.variables.size()), tensors(info.variables)});
  }

  Constant *sizes(const FunctionInfo &function) {
    Constant *named = array("sizes", function.sizes, [&](const Dim &size) {
      return record("Size",
                    {constants.string(size.name()), number(size.lowest()), number(size.highest())});
    });
    std::vector<TensorInfo> arguments = function.arguments();
    Constant *shapes = array("shapes", seq(arguments.size()), [&](size_t index) {
      Shape room = areFixed(arguments[index].shape) ? Shape() : function.roomFor(arguments[index]);
      Constant *formulas = array("formulas", room, [&](const Dim &size) {
        return constants.string(size == -1 ? "?" : toString(size));
      });
      bool isBound = index + 1 < arguments.size() && arguments[index + 1].isShape;
      return record("Shape", {formulas, number(isBound ? 1 : 0)});
    });
    return record("Sizes", {number(function.sizes.size()), named, shapes});
  }

  Constant *signature(const FunctionInfo &function) {
    Constant *messages = array("messages", function.sizes, [&](const Dim &size) {
      return constants.string(formatv("the size '{0}' is outside {1}..{2}, which the model was "
                                      "compiled for",
                                      size.name(), size.lowest(), size.highest())
                                  .str());
    });
    auto formula = [&](const Dim &size) {
      return number(constants.formulas.add(size, function.sizes));
    };
    Constant *rooms = array("rooms", function.arguments(), [&](TensorInfo tensor) {
      tensor.shape = function.roomFor(tensor);
      return record("Room",
                    {formula(tensor.bytesFor(1)),
                     areFixed(tensor.shape) ? null() : array("axes", tensor.shape, formula)});
    });
    return record("Signature", {sizes(function), messages, rooms});
  }

  Constant *slot(StringRef name, const Slot &slot) {
    return record("Slot",
                  {number(slot.offset), number(slot.bytes), number(slot.flag),
                   number(slot.initial ? 1 : 0), number(slot.initial.value_or(0)),
                   slot.startsUnset ? constants.string(unsetVariableMessage(name)) : null()});
  }

  /// The runtime's `Caller` for an entry.
  Constant *caller(Function *entry, const FunctionInfo &info) {
    Type *pointer = types.getPtrTy();
    Function *caller = StatusBuilder::declare(module, "call." + entry->getName(),
                                              {pointer, types.getInt64Ty(), pointer, pointer});
    StatusBuilder builder(caller, constants);
    SmallVector<Value *> arguments = {builder.model()};
    if (info.isBatched())
      arguments.push_back(caller->getArg(1));
    auto load = [&](Type *type, Value *array, size_t count) {
      for (size_t index : seq(count))
        arguments.push_back(
            builder.CreateLoad(type, builder.CreateConstGEP1_64(type, array, index)));
    };
    load(types.getInt64Ty(), caller->getArg(2), info.sizes.size());
    load(pointer, caller->getArg(3), info.arguments().size());
    CallInst *status = builder.CreateCall(entry, arguments);
    status->setTailCall();
    builder.CreateRet(status);
    return caller;
  }
};

/// The variables of the interface, and then the hidden ones.
SetVector<StringRef> orderSlots(const Interface &interface, const InstanceLayout &storage) {
  SetVector<StringRef> names;
  for (const TensorInfo &variable : interface.variables)
    names.insert(variable.name);
  for (const std::string &name : make_first_range(storage.slots))
    names.insert(name);
  return names;
}

std::string unsupportedMessage(const Machine &machine) {
  return "this processor lacks instructions of " + machine.targets.back().cpu +
         ", which the model was compiled for; compile it with another --cpu";
}

} // namespace

void emitTables(Module &module, Constants &constants, const Interface &interface,
                ArrayRef<Function *> entries, const InstanceLayout &storage, const Machine &machine,
                bool isParallel, Constant *plan) {
  Tables tables(module, constants);
  SetVector<StringRef> slots = orderSlots(interface, storage);
  Constant *signatures = tables.array("signatures", interface.functions, [&](const auto &function) {
    return tables.signature(function);
  });
  Constant *program = tables.record(
      "Program",
      {
          tables.interface(interface),
          tables.array("callers", seq(entries.size()),
                       [&](size_t index) {
                         return tables.caller(entries[index], interface.functions[index]);
                       }),
          signatures,
          tables.plainArray("operations", constants.formulas.operations()),
          tables.number(slots.size()),
          tables.array("slots", slots,
                       [&](StringRef name) { return tables.slot(name, storage.slot(name)); }),
          tables.number(find(slots, kSeedVariable) - slots.begin()),
          tables.number(storage.arenaOffset()),
          tables.number(storage.totalBytes()),
          constants.declareWeights(),
          tables.number(constants.weights.paddedBytes()),
          tables.number(constants.holdsWeights ? 0 : constants.weights.checksum()),
          tables.number(machine.targets.size()),
          tables.array("features", machine.targets,
                       [&](const Target &target) {
                         return tables.number(plan ? 0 : featureMaskOf(target));
                       }),
          constants.string(unsupportedMessage(machine)),
          tables.number(isParallel ? 1 : 0),
          plan ? plan : tables.null(),
      });
  GlobalVariable *declaration = module.getNamedGlobal("program");
  declaration->replaceInitializer(program);
  declaration->setLinkage(GlobalValue::InternalLinkage);
}

} // namespace ingot
