// What schedules assume of a GPU that they have not met: a mid-range card, with some 2,000 cores,
// 2 T multiply-adds and 200 GB a second. Costs are in the time of one multiply-add.

#ifndef INGOT_KERNELS_OPENCL_COSTS_H
#define INGOT_KERNELS_OPENCL_COSTS_H

#include "dialect/Target.h"

namespace ingot::opencl {

/// Whether the graph is lowered for GPUs. If the library has the family for CPUs too, that makes
/// do.
inline bool isForGpus(const Target &target) {
  return target.device == Device::Opencl || target.device == Device::OpenclGpu;
}

/// A row of a panel of float32 weights is then one cache line, and whole vectors of any CPU.
constexpr int64_t kPanelColumns = 16;

/// One wavefront of AMD's, two warps of NVIDIA's, and within the limits of the GPUs in phones.
constexpr int64_t kGroupSize = 64;
/// With fewer work-items than this, cores are idle or cannot hide their latencies.
constexpr int64_t kBusyItems = 16384;
/// No work-item should take more terms than this one after another.
constexpr int64_t kMaxChain = 4096;

/// A launch takes some 5 us.
constexpr double kLaunchCost = 1e7;
/// To read or write a byte of global memory.
constexpr double kByteCost = 10;

/// Whether `operations` on that few `items` are worth another launch to spread them out.
constexpr bool leavesIdle(int64_t items, int64_t operations) {
  constexpr int64_t kMinOperations = 8'000'000;
  return items < kBusyItems && operations > kMinOperations;
}

/// Whether sums should be split across work-groups, which takes another launch to add the parts.
constexpr bool isWorthSplitting(int64_t items, int64_t chain, int64_t operations) {
  // With nothing to hide it, the latency of this many loads exceeds that of a launch.
  constexpr int64_t kMaxIdleChain = 512;
  return chain > (items < kBusyItems ? kMaxIdleChain : kMaxChain) || leavesIdle(items, operations);
}

/// The parts that turn `items`, which each take a `chain` of terms, into `wanted` short ones.
inline int64_t partsToFill(int64_t wanted, int64_t items, int64_t chain) {
  return std::max(llvm::divideCeilSigned(wanted, items), llvm::divideCeilSigned(chain, kMaxChain));
}

/// The most parts that partial results of `bytes` leave room for, in half of the largest buffer
/// that any device must allow.
constexpr int64_t mostPartsOf(int64_t bytes) {
  constexpr int64_t kMaxBytes = 64 << 20;
  return bytes <= 0 || bytes > kMaxBytes ? 1 : kMaxBytes / bytes;
}

} // namespace ingot::opencl

#endif
