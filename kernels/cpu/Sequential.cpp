// Schedules whose steps along one axis must happen in order.

#include "kernels/cpu/Kernel.h"

using namespace mlir;

namespace ingot::cpu {

void schedule(Kernel &kernel, ScatterOp op) {
  Code &code = kernel.code;
  AroundAxis target(op.getInput(), static_cast<int64_t>(op.getAxis()));
  Dim picks = sizeOf(op.getIndices());
  const Memory &output = kernel.emitter.output(0);

  kernel.expect(kernel.cyclesFor(op.getUpdates(), sizeOf(op.getUpdates())), target.outer);
  kernel.parallel(target.outer, [&](const Index &block) {
    code.loop(0, picks, [&](const Index &pick) {
      Element position = convert(kernel.emitter.at(op.getIndices(), pick), DType::I64);
      code.branch((position > -1) & (position < code.size(target.size, DType::I64)), [&] {
        Index row = block * target.size + code.clampedIndex(position, target.size);
        code.forEachPiece(target.inner, kernel.lanes, [&](const Index &start, int64_t used) {
          Index column = start + Index::lanes(used), place = row * target.inner + column;
          Element update =
              kernel.emitter.at(op.getUpdates(), (block * picks + pick) * target.inner + column);
          if (op.getCombiner())
            update = apply(*op.getCombiner(), code.load(output, place), update);
          code.store(output, place, update);
        });
      });
    });
  });
}

void schedule(Kernel &kernel, ScanOp op) {
  Code &code = kernel.code;
  Value terms = op.getInput();
  AroundAxis input(terms, static_cast<int64_t>(op.getAxis()));
  Element identity = code.constant(identityOf(op.getCombiner(), dtypeOf(terms)));
  const Memory &output = kernel.emitter.output(0);
  // Terms that take long are first computed in whole vectors, into the result.
  bool computesFirst = always(input.inner < kernel.lanes) && instructionsFor(terms) >= kLongChain;
  Dim span = input.size * input.inner;

  kernel.expect(kernel.cyclesFor(terms, sizeOf(terms)), input.outer);
  kernel.parallel(input.outer, [&](const Index &block) {
    if (computesFirst)
      kernel.forEachVectorIn(block * span, span, kernel.lanesFor(terms), [&](const Index &place) {
        code.store(output, place, kernel.emitter.at(terms, place));
      });
    code.forEachPiece(input.inner, kernel.lanes, [&](const Index &start, int64_t used) {
      Index column = start + Index::lanes(used);
      code.loop(0, input.size, {identity.spread(column.width())},
                [&](const Index &step, Elements sum) {
                  Index place = block * span + step * input.inner + column;
                  Element term =
                      computesFirst ? code.load(output, place) : kernel.emitter.at(terms, place);
                  sum[0] = apply(op.getCombiner(), sum[0], term);
                  code.store(output, place, sum[0]);
                  return sum;
                });
    });
  });
}

} // namespace ingot::cpu
