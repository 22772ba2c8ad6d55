// Scans (prefix sums). A team takes a line in rounds. A long line is cut into parts: a first stage
// gives their totals, and in the second each part starts from the totals of those before it.

#include "kernels/opencl/Parts.h"

using namespace mlir;

namespace ingot::opencl {

/// Every part reads the totals of all the parts.
constexpr int64_t kMaxScanParts = 1024;

void schedule(Kernel &kernel, ScanOp op) {
  AroundAxis input(op.getInput(), static_cast<int64_t>(op.getAxis()));
  Sums lines{input.outer * input.inner, input.size, input.inner == 1, op.getCombiner(),
             dtypeOf(op)};
  auto placeOf = [&](Stage &stage, const Index &line, const Index &step) {
    auto [block, column] = stage.code.divideWithRest(line, input.inner);
    return (block * input.size + step) * input.inner + column;
  };
  auto term = [&](Stage &stage, const Index &line, const Index &step) {
    return Elements{stage.emitter.at(op.getInput(), placeOf(stage, line, step))};
  };

  // The product of a stretch of floats may overflow where the running product does not.
  bool keepsOrder = lines.combiner == Binary::Mul && isFloat(lines.dtype);
  Parts parts(lines, std::min(choosePartCount(kernel, lines, kernel.operations),
                              keepsOrder ? 1 : kMaxScanParts));
  std::optional<Temporary> totals;
  if (parts.count > 1)
    totals = parts.combineEach(kernel, kernel.operations, term);
  Sums ofParts = lines;
  ofParts.terms = parts.count;

  TeamLayout layout(kernel, parts.each);
  if (keepsOrder)
    layout.size = 1;
  Dim chain = ceilDiv(parts.each.terms + (totals ? parts.count : 0), layout.size);
  kernel.addStage({kernel.operations, chain}, [&](Stage &stage) {
    Code &code = stage.code;
    Team::forEachResult(stage, layout, [&](Team &team) {
      auto [part, line] = parts.locate(code, team.result);
      Element start = code.constant(identityOf(lines.combiner, lines.dtype));
      if (totals)
        start = team.combine(ofParts, [&](const Index &other) {
          Element total = stage.load(*totals, parts.placeOf(other, line));
          return Elements{select(code.integers(other - part) < 0, total, start)};
        })[0];
      team.scan(
          parts.each, start,
          [&](const Index &step) { return parts.termOf(stage, part, line, step, term); },
          [&](const Index &step, Element sum) {
            stage.ifBelow(part * parts.each.terms + step, input.size, [&](const Index &along) {
              code.store(stage.emitter.output(0), placeOf(stage, line, along), sum);
            });
          });
    });
  });
}

} // namespace ingot::opencl
