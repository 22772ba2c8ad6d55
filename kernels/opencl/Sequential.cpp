// Schedules whose steps along one axis must happen in order. A work-item takes all of those steps.

#include "kernels/TopK.h"
#include "kernels/opencl/Kernel.h"

using namespace mlir;

namespace ingot::opencl {

void schedule(Kernel &kernel, ScatterOp op) {
  Code &code = kernel.code;
  AroundAxis target(op.getInput(), static_cast<int64_t>(op.getAxis()));
  Dim picks = sizeOf(op.getIndices()), lines = target.outer * target.inner;
  const Memory &output = kernel.emitter.output(0);
  // Only updates of the same element must keep their order. So several items may read all of a
  // line's indices, if each owns some of its elements.
  int64_t owners =
      std::clamp<int64_t>(kBusyItems / lines.highest(), 1,
                          std::min({picks.highest(), target.size.highest(), kGroupSize}));

  kernel.forEachItem(lines * owners, [&](const Index &item) {
    auto [rest, column] = code.divideWithRest(item, target.inner);
    auto [block, owner] = code.divideWithRest(rest, owners);
    code.loop(0, picks, [&](const Index &pick) {
      Element position = convert(kernel.emitter.at(op.getIndices(), pick), DType::I64);
      Index row = code.clampedIndex(position, target.size);
      Element isWanted = (position > -1) & (position < code.size(target.size, DType::I64));
      if (owners > 1)
        isWanted =
            isWanted & equal(code.integers(code.divideWithRest(row, owners).second - owner), 0);
      code.branch(isWanted, [&] {
        Index place = (block * target.size + row) * target.inner + column;
        Element update =
            kernel.emitter.at(op.getUpdates(), (block * picks + pick) * target.inner + column);
        if (op.getCombiner())
          update = apply(*op.getCombiner(), code.load(output, place), update);
        code.store(output, place, update);
      });
    });
  });
}

void schedule(Kernel &kernel, ScanOp op) {
  Code &code = kernel.code;
  AroundAxis input(op.getInput(), static_cast<int64_t>(op.getAxis()));
  Element identity = code.constant(identityOf(op.getCombiner(), dtypeOf(op.getInput())));
  kernel.forEachItem(input.outer * input.inner, [&](const Index &item) {
    auto [block, column] = code.divideWithRest(item, input.inner);
    code.loop(0, input.size, {identity}, [&](const Index &step, Elements sum) {
      Index place = (block * input.size + step) * input.inner + column;
      sum[0] = apply(op.getCombiner(), sum[0], kernel.emitter.at(op.getInput(), place));
      code.store(kernel.emitter.output(0), place, sum[0]);
      return sum;
    });
  });
}

void schedule(Kernel &kernel, TopKOp op) {
  kernel.forEachItem(product(shapeOf(op.getInput()).drop_back()), [&](const Index &row) {
    selectLargest(kernel.code, kernel.emitter, op, row);
  });
}

} // namespace ingot::opencl
