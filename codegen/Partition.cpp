#include "codegen/Partition.h"

#include "codegen/Runtime.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/ThreadPool.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ingot {

/// About a tenth of a second's work, beside which starting a code generator costs little.
constexpr size_t kPartitionInstructions = 5000;
constexpr size_t kMaxPartitions = 32;

using Definitions = SetVector<const GlobalValue *>;

/// `roots`, and all that they refer to.
static Definitions closureOf(ArrayRef<Function *> roots) {
  Definitions found(roots.begin(), roots.end());
  for (size_t next = 0; next < found.size(); ++next)
    if (const auto *function = dyn_cast<Function>(found[next]))
      for (const Instruction &instruction : instructions(*function))
        for (const Value *operand : instruction.operand_values())
          if (const auto *global = dyn_cast<GlobalValue>(operand->stripInBoundsOffsets()))
            found.insert(global);
  return found;
}

static size_t countInstructions(ArrayRef<Function *> roots) {
  size_t count = 0;
  for (const GlobalValue *global : closureOf(roots))
    if (const auto *function = dyn_cast<Function>(global))
      count += function->getInstructionCount();
  return count;
}

/// Gives each kernel in turn to the partition that has the least so far.
static std::vector<SmallVector<Function *>> deal(ArrayRef<Function *> kernels) {
  size_t count = std::min(countInstructions(kernels) / kPartitionInstructions, kMaxPartitions);
  if (count < 2)
    return {};
  std::vector<SmallVector<Function *>> partitions(std::min(count, kernels.size()));
  std::vector<size_t> sizes(partitions.size());
  for (Function *kernel : kernels) {
    size_t least = min_element(sizes) - sizes.begin();
    partitions[least].push_back(kernel);
    sizes[least] += countInstructions(kernel);
  }
  return partitions;
}

/// Each partition gets its own builtins, which instruction selection may call.
static SmallVector<char, 0> extract(Module &module, SmallVector<Function *> roots) {
  append_range(roots, make_pointer_range(make_filter_range(module, isBuiltin)));
  Definitions wanted = closureOf(roots);
  ValueToValueMapTy copies;
  std::unique_ptr<Module> part = CloneModule(
      module, copies, [&](const GlobalValue *global) { return wanted.contains(global); });
  for (GlobalValue &global : make_early_inc_range(part->global_values()))
    if (global.isDeclaration() && global.use_empty())
      global.eraseFromParent();
  SmallVector<char, 0> bitcode;
  BitcodeWriter writer(bitcode);
  writer.writeModule(*part);
  writer.writeStrtab();
  return bitcode;
}

std::vector<SmallVector<char, 0>> splitOffKernels(Module &module, ArrayRef<Function *> kernels,
                                                  StringRef name) {
  std::vector<SmallVector<char, 0>> bitcodes;
  auto isCalled = [](const Function *kernel) { return !kernel->use_empty(); };
  for (const SmallVector<Function *> &partition : deal(filter_to_vector(kernels, isCalled))) {
    for (Function *kernel : partition) {
      kernel->setName(hiddenPrefix(name) + kernel->getName());
      kernel->setLinkage(GlobalValue::ExternalLinkage);
      kernel->setVisibility(GlobalValue::HiddenVisibility);
    }
    bitcodes.push_back(extract(module, partition));
    for (Function *kernel : partition)
      kernel->deleteBody();
  }
  return bitcodes;
}

void runOnAllCores(size_t count, function_ref<void(size_t)> job) {
  if (count == 1)
    return job(0);
  DefaultThreadPool pool;
  for (size_t number = 0; number < count; ++number)
    pool.async([job, number] { job(number); });
  pool.wait();
}

} // namespace ingot
