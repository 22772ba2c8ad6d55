// The code of one launch: work-items, work-groups and their memory.

#ifndef INGOT_KERNELS_OPENCL_STAGE_H
#define INGOT_KERNELS_OPENCL_STAGE_H

#include "kernels/Emitter.h"

namespace ingot::opencl {

/// A part of the workspace, through which a kernel's stages hand results on.
struct Temporary {
  DType dtype;
  /// In elements and in bytes.
  int64_t size, offset;
};

class Stage {
public:
  /// `body` takes the buffers of `graph`, and then the workspace.
  Stage(mlir::Block &graph, mlir::Block &body);

  // A stage calls one of these two, once.

  /// Runs `body` on `count` work-items that know nothing of each other.
  void forEachItem(const Dim &count, llvm::function_ref<void(const Index &)> body);
  /// Starts `count` work-groups of `size`, and gives the number of the group and of the item in it.
  std::pair<Index, Index> startGroups(const Dim &count, int64_t size);

  /// Runs `body` where `index`, which is never negative, is less than `size`.
  void ifBelow(const Index &index, const Dim &size, llvm::function_ref<void(const Index &)> body);
  /// What `element` gives where `index`, which is never negative, is less than `size`, and `other`
  /// elsewhere. It has no branch, so `size` must be positive wherever this runs.
  Elements below(const Index &index, const Dim &size, Element other,
                 llvm::function_ref<Elements(const Index &)> element);

  /// Memory that the items of a group share.
  Memory local(DType dtype, int64_t size);
  Memory global(const Temporary &temporary);
  Element load(const Temporary &from, const Index &index) { return code.load(global(from), index); }
  void store(const Temporary &to, const Index &index, Element value) {
    code.store(global(to), index, value);
  }
  /// Waits for the rest of the group. Every item must get here.
  void barrier();
  /// The count of a loop with barriers, in a form that shows the driver that it is not zero. PoCL
  /// 3.1 gives wrong sums where it must allow for skipping such loops that are nested.
  Index rounds(const Dim &count);

  Code code;
  Emitter emitter;
  Dim items;
  /// Zero if the items need no groups.
  int64_t groupSize = 0;

private:
  mlir::Value workspace;
};

} // namespace ingot::opencl

#endif
