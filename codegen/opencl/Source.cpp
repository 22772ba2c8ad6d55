#include "codegen/opencl/Source.h"

#include "kernels/opencl/Attributes.h"

using namespace mlir;

namespace ingot::opencl {

constexpr const char *kCheck =
    R"(kernel void check(const global uchar *condition, ulong condition_at,
                  global uint *failure, ulong failure_at, ulong number) {
  if (!failure[failure_at] && !condition[condition_at])
    failure[failure_at] = number;
}
)";

constexpr const char *kGuardedCopy =
    R"(kernel void guarded_copy(const global uchar *source, ulong source_at,
                         global uchar *target, ulong target_at,
                         const global uint *failure, ulong failure_at, ulong bytes) {
  size_t i = get_global_id(0);
  if (i < bytes && !failure[failure_at])
    target[target_at + i] = source[source_at + i];
}
)";

constexpr const char *kPragmas = R"(#pragma OPENCL FP_CONTRACT ON
#ifdef EXACT_HALVES
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif
)";

int64_t VariantSource::most(int64_t StageSource::*need) const {
  int64_t most = 0;
  for (const StageSource &stage : stages)
    most = std::max(most, stage.*need);
  return most;
}

bool KernelSource::reads(size_t operand) const {
  auto readsIn = [&](const StageSource &stage) {
    size_t output = operand - operands.inputs;
    return output < stage.readsOutput.size() && stage.readsOutput[output];
  };
  return operand < operands.inputs ||
         llvm::any_of(
             variants,
             [&](const VariantSource &variant) { return llvm::any_of(variant.stages, readsIn); });
}

LogicalResult Source::add(SymbolTable &symbols, StringRef symbol, const std::string &name,
                          const KernelOperands &operands) {
  KernelSource &kernel = kernels.emplace_back(operands);
  auto addVariant = [&](StringRef label, ArrayRef<StringRef> functions) {
    VariantSource &variant = kernel.variants.emplace_back(label.str());
    llvm::raw_string_ostream os(variant.text);
    for (auto [index, function] : llvm::enumerate(functions)) {
      os << "\n";
      FailureOr<StageSource> stage = printStage(
          symbols.lookup<func::FuncOp>(function),
          index == 0 ? name : name + "_stage" + std::to_string(index + 1), operands, helpers, os);
      if (failed(stage))
        return false;
      hasDoubles |= stage->usesDoubles;
      variant.stages.push_back(std::move(*stage));
    }
    return true;
  };

  // A kernel for CPUs is its own only stage.
  Operation *function = symbols.lookup(symbol);
  auto variants = function->getAttrOfType<ArrayAttr>(kVariantsAttr);
  if (!variants)
    return success(addVariant("", symbol));
  kernel.candidateCount = function->getAttrOfType<IntegerAttr>(kCandidatesAttr).getInt();
  return success(llvm::all_of(variants.getAsRange<DictionaryAttr>(), [&](DictionaryAttr variant) {
    auto stages = variant.getAs<ArrayAttr>(kStagesKey).getAsValueRange<FlatSymbolRefAttr>();
    return addVariant(variant.getAs<StringAttr>(kLabelKey), llvm::to_vector(stages));
  }));
}

void Source::addBuiltIn(const char *definition, StageSource stage) {
  helpers.insert(definition);
  kernels.push_back({{.inputs = 1}, {{.stages = {std::move(stage)}}}});
}

void Source::addCheck() { addBuiltIn(kCheck, {"check"}); }

void Source::addGuardedCopy(const Dim &bytes) {
  // The device picks a size for the groups that divides the count, so it must have good divisors.
  constexpr int64_t kRoundItems = 64;
  addBuiltIn(kGuardedCopy, {"guarded_copy", ceilDiv(bytes, kRoundItems) * kRoundItems});
}

std::string Source::prelude() const {
  std::string text = kPragmas;
  if (hasDoubles)
    text += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
  for (const std::string &helper : helpers)
    text += "\n" + helper;
  return text;
}

std::string Source::text() const {
  std::string text = prelude();
  for (const KernelSource &kernel : kernels)
    text += kernel.variants.front().text;
  return text;
}

int64_t Source::most(int64_t StageSource::*need) const {
  int64_t most = 0;
  for (const KernelSource &kernel : kernels)
    for (const VariantSource &variant : kernel.variants)
      most = std::max(most, variant.most(need));
  return most;
}

} // namespace ingot::opencl
