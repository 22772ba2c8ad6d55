#include "dialect/Strided.h"

#include "llvm/ADT/Sequence.h"

#include <cstring>

namespace ingot {

namespace {
struct Axis {
  int64_t size, targetStep, sourceStep, position = 0;
};
} // namespace

/// At least one axis, innermost first, with neighbours merged where both layouts run on evenly.
static llvm::SmallVector<Axis, 6> mergedAxes(Ints shape, Ints target, Ints source) {
  llvm::SmallVector<Axis, 6> axes = {{1, 1, 1}};
  for (size_t index : llvm::reverse(llvm::seq(shape.size()))) {
    Axis outer = {shape[index], target[index], source[index]}, &inner = axes.back();
    if (outer.size == 1 || (outer.targetStep == inner.size * inner.targetStep &&
                            outer.sourceStep == inner.size * inner.sourceStep))
      inner.size *= outer.size;
    else if (inner.size == 1)
      inner = outer;
    else
      axes.push_back(outer);
  }
  return axes;
}

void forEachRun(Ints shape, const Layout &target, const Layout &source,
                llvm::function_ref<void(const Run &)> visit) {
  int64_t size = product(shape);
  if (size == 0)
    return;
  auto axes = mergedAxes(shape, target.strides, source.strides);
  Run run = {axes[0].size, target.offset, axes[0].targetStep, source.offset, axes[0].sourceStep};
  for (int64_t done = 0; done < size; done += run.count) {
    visit(run);
    for (Axis &axis : llvm::drop_begin(axes)) {
      int64_t move = axis.position + 1 < axis.size ? 1 : -axis.position;
      axis.position += move;
      run.target += move * axis.targetStep;
      run.source += move * axis.sourceStep;
      if (axis.position != 0)
        break;
    }
  }
}

template <int64_t kWidth>
static void copyRun(const Run &run, char *target, const char *source) {
  target += run.target * kWidth;
  source += run.source * kWidth;
  if (run.targetStep == 1 && run.sourceStep == 1) {
    std::memcpy(target, source, run.count * kWidth);
    return;
  }
  int64_t to = run.targetStep * kWidth, from = run.sourceStep * kWidth;
  for (int64_t index = 0, count = run.count; index < count; ++index)
    std::memcpy(target + index * to, source + index * from, kWidth);
}

void copyBlock(Ints shape, const Array &target, const Layout &to, const Array &source,
               const Layout &from) {
  constexpr std::array kCopiers = {copyRun<1>, copyRun<2>, copyRun<4>, copyRun<8>};
  auto copy = kCopiers[llvm::Log2_64(bytesOf(target.dtype()))];
  char *targetBytes = target.bytes().data(), *sourceBytes = source.bytes().data();
  forEachRun(shape, to, from, [&](const Run &run) { copy(run, targetBytes, sourceBytes); });
}

Array extract(const Array &source, const Layout &layout, Ints shape) {
  Array result(source.dtype(), shape);
  copyBlock(shape, result, denseLayout(shape), source, layout);
  return result;
}

Array copyOf(const Array &array) {
  return extract(array, denseLayout(array.shape()), array.shape());
}

} // namespace ingot
