// Each record here has the fields of a struct in runtime/opencl/plan.h, in order.

#include "codegen/opencl/Plan.h"

#include "codegen/Entry.h"
#include "codegen/Profile.h"
#include "codegen/Records.h"
#include "codegen/Runtime.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/BLAKE3.h"

using namespace llvm;

namespace ingot::opencl {
namespace {

/// OpenCL promises buffers of this size. Only a larger tensor needs more.
constexpr uint64_t kMaxAllocation = 128 << 20;
/// A longer stretch that no step uses, such as the first values of variables, stays off the device.
constexpr uint64_t kMaxGap = 64 << 10;
/// What the CPU's layouts are aligned to.
constexpr uint64_t kAlignment = 64;

/// Cuts each space into buffers, at points where no tensor lies.
std::vector<Allocation> allocate(std::vector<Place> places) {
  erase_if(places, [](Place place) { return place.bytes == 0 || place.space == SpaceArguments; });
  sort(places,
       [](Place a, Place b) { return std::tie(a.space, a.offset) < std::tie(b.space, b.offset); });
  std::vector<Allocation> allocations;
  for (Place place : places) {
    auto belongsTo = [&](const Allocation &last) {
      uint64_t end = last.offset + last.bytes;
      return place.space == last.space &&
             (place.offset < end || (place.offset - end <= kMaxGap &&
                                     place.offset + place.bytes - last.offset <= kMaxAllocation));
    };
    if (allocations.empty() || !belongsTo(allocations.back()))
      allocations.push_back({place.space, alignDown(place.offset, kAlignment), 0});
    Allocation &last = allocations.back();
    last.bytes = std::max(last.bytes, place.offset + place.bytes - last.offset);
  }
  return allocations;
}

/// Lists the routines, and gives each function's arguments places for its most rows.
std::vector<Routine> stage(const Interface &interface, const Script &script,
                           std::vector<Place> &places) {
  std::vector<Routine> routines;
  for (auto [number, function] : enumerate(interface.functions)) {
    const std::vector<RoutineDraft> &forms = script.routines.at(function.name);
    auto mostRows = static_cast<int64_t>(forms.front().routine.rows);
    for (auto [routine, usedBytes, readArguments] : forms) {
      routine.function = number;
      routine.staging = places.size();
      routines.push_back(routine);
      uint64_t offset = 0;
      for (auto [index, tensor, used] : enumerate(function.arguments(), usedBytes)) {
        uint64_t bytes = tensor.bytesFor(mostRows).highest();
        bool isReadBack = index >= function.inputs.size() && readArguments.contains(index);
        places.push_back({.offset = offset,
                          .bytes = bytes,
                          .space = SpaceStaging,
                          .usedBytes = used,
                          .isReadBack = isReadBack});
        offset = alignTo(offset + bytes, kAlignment);
      }
    }
  }
  return routines;
}

std::string digestOf(StringRef text) {
  constexpr size_t kDigestBytes = 16;
  return toHex(BLAKE3::hash<kDigestBytes>(arrayRefFromStringRef(text)), /*LowerCase=*/true);
}

struct FamilyRecords : Records {
  using Records::Records;

  Constant *stage(const StageSource &stage) {
    return record("StageEntry", {constants.string(stage.name), number(stage.itemsFormula),
                                 number(stage.groupSize), number(stage.workspaceBytes),
                                 number(stage.sizes.size()),
                                 stage.sizes.empty() ? null() : plainArray("sizes", stage.sizes)});
  }

  Constant *variant(const VariantSource &variant) {
    return record("VariantEntry",
                  {constants.string(variant.label), constants.string(variant.text),
                   number(variant.most(&StageSource::groupSize)),
                   number(variant.most(&StageSource::localBytes)), number(variant.stages.size()),
                   array("stages", variant.stages, [&](const auto &each) { return stage(each); })});
  }

  Constant *kernel(const KernelSource &kernel, std::string &allText) {
    std::string text;
    for (const VariantSource &each : kernel.variants)
      text += each.text;
    std::string digest = digestOf(text);
    allText += digest;
    return record("KernelEntry", {kernel.candidateCount > 1 ? constants.string(digest) : null(),
                                  number(kernel.operands.inputs), number(kernel.operands.outputs),
                                  number(kernel.candidateCount), number(kernel.variants.size()),
                                  array("variants", kernel.variants,
                                        [&](const auto &each) { return variant(each); })});
  }

  Constant *family(const Source &source, bool isPresent) {
    std::string prelude = source.prelude(), allText = prelude;
    Constant *kernels =
        array("kernels", source.kernels, [&](const auto &each) { return kernel(each, allText); });
    return record("Family", {isPresent ? constants.string(prelude) : null(),
                             constants.string(digestOf(allText)), kernels,
                             number(source.most(&StageSource::workspaceBytes))});
  }
};

uint64_t mostPlacesOf(const Script &script) {
  uint64_t most = 0;
  for (const Step &step : script.steps)
    if (step.kind == StepLaunch)
      most = std::max<uint64_t>(most, step.placeCount);
  return most;
}

/// A buffer and an offset for each place, then the workspace, and sizes or the step's number.
uint64_t argumentBytesOf(const Script &script) {
  uint64_t most = 0;
  for (const Step &step : script.steps)
    for (const Source *source : {&script.gpu, &script.cpu})
      if (step.kind == StepLaunch && !source->kernels.empty())
        for (const VariantSource &variant : source->kernels[step.subject].variants)
          for (const StageSource &stage : variant.stages)
            most = std::max<uint64_t>(most, 2 * step.placeCount + (stage.workspaceBytes != 0) +
                                                stage.sizes.size() + (step.number != 0));
  return sizeof(uint64_t) * most;
}

} // namespace

Function *emitEntry(Module &module, Constants &constants, FunctionInfo info, size_t number,
                    CallKind kind) {
  // The place for the event is one more pointer.
  if (kind == CallWithoutWaiting)
    info.outputs.emplace_back();
  Function *entry = declareEntry(module, info);
  StatusBuilder builder(entry, constants);
  EntryArguments given(builder, info);
  builder.CreateRet(builder.callRuntime(
      "deviceCall", {builder.model(), builder.getInt64(number), given.batch, given.sizes,
                     builder.onStack(builder.getPtrTy(), given.tensors), builder.getInt32(kind)}));
  return entry;
}

Constant *emitPlan(Module &module, Constants &constants, const Interface &interface,
                   const InstanceLayout &storage, const Script &script) {
  std::vector<Place> places = script.places;
  std::vector<Routine> routines = stage(interface, script, places);
  std::vector<Place> everything = places;
  for (const Slot &slot : make_second_range(storage.slots))
    everything.push_back(
        {static_cast<uint64_t>(slot.offset), static_cast<uint64_t>(slot.bytes), SpaceVariables});
  std::vector<Allocation> allocations = allocate(std::move(everything));
  Slot timers =
      storage.slots.contains(kProfileVariable.str()) ? storage.slot(kProfileVariable) : Slot{};

  // A model with no kernels runs as either family.
  size_t kernels = script.kernelCount();
  FamilyRecords records(module, constants);
  return constants.global(
      "plan",
      records.record(
          "Plan",
          {
              records.family(script.gpu, script.gpu.kernels.size() == kernels),
              records.family(script.cpu, script.cpu.kernels.size() == kernels),
              records.number(kernels),
              records.number(script.gpu.usesDoubles() || script.cpu.usesDoubles() ? 1 : 0),
              records.number(mostPlacesOf(script)),
              records.number(argumentBytesOf(script)),
              records.number(allocations.size()),
              records.plainArray("allocations", allocations),
              records.number(routines.size()),
              records.plainArray("routines", routines),
              records.plainArray("steps", script.steps),
              records.plainArray("places", places),
              records.array("messages", script.messages,
                            [&](const auto &entry) { return constants.string(entry.first); }),
              records.number(script.predicateCount),
              records.number(script.sizeCount),
              records.number(timers.offset),
              records.number(timers.bytes),
          }));
}

} // namespace ingot::opencl
