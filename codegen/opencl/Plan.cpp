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
    for (auto [routine, usedBytes] : forms) {
      routine.function = number;
      routine.staging = places.size();
      routines.push_back(routine);
      uint64_t offset = 0;
      for (auto [tensor, used] : zip_equal(function.arguments(), usedBytes)) {
        uint64_t bytes = tensor.bytesFor(mostRows).highest();
        places.push_back(
            {.offset = offset, .bytes = bytes, .space = SpaceStaging, .usedBytes = used});
        offset = alignTo(offset + bytes, kAlignment);
      }
    }
  }
  return routines;
}

Constant *family(Records &records, Constants &constants, const FamilySource &source,
                 bool isPresent) {
  constexpr size_t kDigestBytes = 16;
  std::string text = source.text();
  int64_t groupSize = 0;
  Constant *kernels = records.array("kernels", seq(source.kernels.size()), [&](size_t index) {
    const Source::Kernel &kernel = source.kernels[index];
    groupSize = std::max(groupSize, kernel.groupSize);
    return records.record("KernelEntry",
                          {constants.string(kernel.name), records.number(source.items[index]),
                           records.number(kernel.groupSize)});
  });
  return records.record(
      "Family",
      {
          isPresent ? constants.string(text) : records.null(),
          constants.string(toHex(BLAKE3::hash<kDigestBytes>(arrayRefFromStringRef(text)), true)),
          kernels,
          records.number(groupSize),
          records.number(source.localBytes),
      });
}

/// A buffer and an offset for each place.
uint64_t argumentBytesOf(const Script &script) {
  uint64_t most = 0;
  for (const Step &step : script.steps)
    if (step.kind == StepLaunch)
      most = std::max(most, sizeof(uint64_t) * (2 * step.placeCount + (step.number != 0 ? 1 : 0)));
  return most;
}

} // namespace

Function *emitEntry(Module &module, Constants &constants, const FunctionInfo &info, size_t number,
                    bool takesBuffers) {
  Function *entry = declareEntry(module, info);
  StatusBuilder builder(entry, constants);
  EntryArguments given(builder, info);
  builder.CreateRet(builder.callRuntime(
      "deviceCall",
      {builder.model(), builder.getInt64(number), given.batch, given.sizes,
       builder.onStack(builder.getPtrTy(), given.tensors), builder.getInt32(takesBuffers)}));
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
  Records records(module, constants);
  return constants.global(
      "plan",
      records.record(
          "Plan",
          {
              family(records, constants, script.gpu, script.gpu.kernels.size() == kernels),
              family(records, constants, script.cpu, script.cpu.kernels.size() == kernels),
              records.number(kernels),
              records.number(script.gpu.usesDoubles || script.cpu.usesDoubles ? 1 : 0),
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
