// Walks and copies blocks of elements that lie at constant strides.

#ifndef INGOT_DIALECT_STRIDED_H
#define INGOT_DIALECT_STRIDED_H

#include "dialect/Array.h"

namespace ingot {

/// The element at position `p` of a block is element `offset + dot(p, strides)` of its array.
struct Layout {
  int64_t offset = 0;
  IntVector strides;
};

inline Layout denseLayout(Ints shape) { return {0, rowMajorStrides(shape)}; }

/// A run of elements in a target, and the run in a source that corresponds to it.
struct Run {
  int64_t count, target, targetStep, source, sourceStep;
};

/// Visits a block of `shape` under two layouts in row-major order, in runs as long as both allow.
void forEachRun(Ints shape, const Layout &target, const Layout &source,
                llvm::function_ref<void(const Run &)> visit);

/// Copies a block of `shape` between two arrays whose elements are equally wide.
void copyBlock(Ints shape, const Array &target, const Layout &to, const Array &source,
               const Layout &from);

/// A new array with the same elements.
Array copyOf(const Array &array);

/// A new array of `shape` whose elements lie in `source` as `layout` says.
Array extract(const Array &source, const Layout &layout, Ints shape);

} // namespace ingot

#endif
