#include "codegen/ObjectBuilder.h"

#include "codegen/Host.h"
#include "codegen/Identifiers.h"
#include "codegen/Optimize.h"
#include "codegen/Partition.h"
#include "codegen/Runtime.h"
#include "codegen/StackUsage.h"
#include "codegen/opencl/Plan.h"
#include "dialect/FunctionNames.h"
#include "runtime/storage.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ingot {

/// Code reaches its data with 32-bit offsets, and the application needs some of that range too.
constexpr int64_t kMaxWeightBytes = int64_t{1920} << 20;

struct ObjectBuilder::Partition {
  std::unique_ptr<TargetMachine> targetMachine;
  std::unique_ptr<LLVMContext> context = std::make_unique<LLVMContext>();
  std::unique_ptr<Module> module;
};

ObjectBuilder::ObjectBuilder(const Machine &machine, StringRef name, bool holdsWeights,
                             std::unique_ptr<LLVMContext> context, std::unique_ptr<Module> runtime)
    : machine(machine), name(name), targetMachine(machine.createTargetMachine()),
      context(std::move(context)), module(std::move(runtime)), constants(*module, holdsWeights),
      storage{.isOnDevice = machine.usesOpenCl()} {}

ObjectBuilder::~ObjectBuilder() = default;

Expected<std::unique_ptr<ObjectBuilder>> ObjectBuilder::create(const Machine &machine,
                                                               StringRef name, bool holdsWeights) {
  auto context = std::make_unique<LLVMContext>();
  Expected<std::unique_ptr<Module>> runtime = loadRuntime(*context, machine, name);
  if (!runtime)
    return runtime.takeError();
  return std::unique_ptr<ObjectBuilder>(
      new ObjectBuilder(machine, name, holdsWeights, std::move(context), std::move(*runtime)));
}

Error ObjectBuilder::add(mlir::ModuleOp source, size_t processor, int64_t rows) {
  const Target &target = machine.targets[processor];
  std::string suffix = "." + target.cpu + (rows > 1 ? "." + std::to_string(rows) : "");
  Expected<StringMap<Kernel>> kernels = addKernels(*module, source, target, suffix);
  if (!kernels)
    return kernels.takeError();
  kernelCount += kernels->size();
  for (const auto &kernel : *kernels)
    kernelFunctions.push_back(kernel.second.function);
  isParallel |= any_of(*kernels, [](const auto &kernel) { return kernel.second.tasks > 1; });

  HostContext host{*module, constants, storage, target, *kernels};
  return withStorage(source, [&] {
    for (auto function : source.getOps<mlir::func::FuncOp>())
      bodies[publicNameOf(function)].push_back(
          {emitHostFunction(host, function, function.getName() + suffix), processor, rows});
  });
}

Error ObjectBuilder::add(mlir::ModuleOp source, opencl::Families families, int64_t rows) {
  bool isPrinted = false;
  Error error = withStorage(source, [&] {
    isPrinted = succeeded(opencl::addFunctions(script, constants, storage, source, families, rows));
  });
  kernelCount = static_cast<int64_t>(script.kernelCount());
  return error || isPrinted ? std::move(error)
                            : createStringError("cannot write the kernels in OpenCL C; this is a "
                                                "fault in ingot, so please report it");
}

Error ObjectBuilder::withStorage(mlir::ModuleOp source, function_ref<void()> emit) {
  for (auto variable : source.getOps<VariableOp>())
    storage.add(variable, constants);
  storage.arenaBytes =
      std::max(storage.arenaBytes, source->getAttrOfType<mlir::IntegerAttr>(kArenaAttr).getInt());
  emit();
  constants.forgetAttributes();
  if (constants.holdsWeights && constants.weights.usedBytes() > kMaxWeightBytes)
    return createStringError("the weights take more than " + Twine(kMaxWeightBytes >> 20) +
                             " MiB, which is all that a library can hold; give --external-weights");
  return Error::success();
}

Error ObjectBuilder::finishOpenCl(const Interface &interface) {
  std::vector<std::string> exported = toExportedNames(interface);
  SmallVector<Function *> entries;
  for (auto [index, function] : enumerate(interface.functions)) {
    for (auto [kind, suffix] :
         {std::pair{CallOnHost, ""}, {CallOnBuffers, "_cl"}, {CallWithoutWaiting, "_cl_async"}}) {
      Function *entry = opencl::emitEntry(*module, constants, function, index, kind);
      if (Error error = exportAs(*entry, name, exported[index] + suffix))
        return error;
      if (kind == CallOnHost)
        entries.push_back(entry);
    }
  }
  emitTables(*module, constants, interface, entries, storage, machine, /*isParallel=*/false,
             opencl::emitPlan(*module, constants, interface, storage, script));
  return Error::success();
}

Error ObjectBuilder::finish(const Interface &interface) {
  if (machine.usesOpenCl())
    return finishOpenCl(interface);
  std::vector<std::string> exported = toExportedNames(interface);
  SmallVector<Function *> entries;
  for (auto [index, function] : enumerate(interface.functions)) {
    entries.push_back(emitEntry(*module, constants, function, index, bodies[function.name]));
    if (Error error = exportAs(*entries.back(), name, exported[index]))
      return error;
  }
  emitTables(*module, constants, interface, entries, storage, machine, isParallel, nullptr);
  return Error::success();
}

ProgramSizes ObjectBuilder::sizes() const {
  return {kernelCount, storage.arenaBytes, storage.variableBytes, constants.weights.usedBytes()};
}

void ObjectBuilder::optimize() {
  // Without threads, the stack is measured along the calls of one module.
  std::vector<SmallVector<char, 0>> bitcodes;
  if (machine.targets.front().hasThreads())
    bitcodes = splitOffKernels(*module, std::exchange(kernelFunctions, {}), name);
  partitions.resize(bitcodes.size());
  runOnAllCores(1 + partitions.size(), [&](size_t number) {
    if (number == 0)
      return ingot::optimize(*module, *targetMachine);
    Partition &part = partitions[number - 1];
    StringRef bitcode(bitcodes[number - 1].data(), bitcodes[number - 1].size());
    part.targetMachine = machine.createTargetMachine();
    part.module = cantFail(parseBitcodeFile({bitcode, name}, *part.context));
    return ingot::optimize(*part.module, *part.targetMachine);
  });
}

void ObjectBuilder::printIr(raw_ostream &os) const {
  module->print(os, nullptr);
  for (const Partition &part : partitions)
    part.module->print(os, nullptr);
}

void ObjectBuilder::printAssembly(raw_ostream &os) const {
  auto print = [&](const Module &code) {
    os << emitMachineCode(*CloneModule(code), *targetMachine, CodeGenFileType::AssemblyFile);
  };
  print(*module);
  for (const Partition &part : partitions)
    print(*part.module);
}

void ObjectBuilder::emitObject(Library &library) {
  constants.reserveWeights();
  std::optional<StackUsage> stack;
  if (!machine.targets.front().hasThreads())
    stack.emplace(*module, constants.formulas.depth());
  library.kernelObjects.resize(partitions.size());
  runOnAllCores(1 + partitions.size(), [&](size_t number) {
    if (number > 0) {
      Partition part = std::move(partitions[number - 1]);
      library.kernelObjects[number - 1] =
          emitMachineCode(*part.module, *part.targetMachine, CodeGenFileType::ObjectFile);
      return;
    }
    library.object = emitMachineCode(*module, *targetMachine, CodeGenFileType::ObjectFile);
    if (constants.holdsWeights)
      constants.fillInWeights(library.object);
  });
  if (!constants.holdsWeights)
    library.externalWeights = std::move(constants.weights);
  library.traffic = script.traffic;
  library.memoryBytes = kInstanceOverhead + storage.totalBytes();
  library.stackBytes = stack ? stack->mostBytes() : 0;
}

} // namespace ingot
