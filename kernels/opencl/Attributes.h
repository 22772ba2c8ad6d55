// What `generate-gpu-kernels` says of a kernel, besides its count of work-items in `ingot.tasks`.

#ifndef INGOT_KERNELS_OPENCL_ATTRIBUTES_H
#define INGOT_KERNELS_OPENCL_ATTRIBUTES_H

#include "llvm/ADT/StringRef.h"

namespace ingot::opencl {

/// Its work-items cooperate in groups of this size. Without it, groups of any size will do.
constexpr llvm::StringLiteral kGroupSizeAttr = "ingot.group_size";

/// The memory space of what a work-group shares. Other stack memory is a work-item's own.
constexpr unsigned kLocalMemory = 3;

} // namespace ingot::opencl

#endif
