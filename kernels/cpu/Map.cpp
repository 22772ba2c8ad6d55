// Schedules that compute each element on its own, and differ in where they put it.

#include "kernels/cpu/Kernel.h"
#include "kernels/cpu/Transpose.h"

using namespace mlir;

namespace ingot::cpu {

/// With fewer elements along either side, shuffles cost more than gathers.
constexpr int64_t kMinTransposedSide = 4;

/// Computes `height` positions, `stride` apart, for each of `width` columns, and stores them by
/// rows.
static void storeTransposed(Kernel &kernel, const Index &corner, int64_t height, const Dim &stride,
                            int64_t width) {
  Value result = kernel.emitter.results().front();
  int64_t side = Index::lanes(std::max(height, width)).width();
  Element zero = kernel.code.constant(identityOf(Binary::Add, dtypeOf(result)));
  Elements columns(side, zero.spread(side));
  for (int64_t column : llvm::seq(width)) {
    Element down = kernel.emitter.at(result, corner + column + Index::lanes(height) * stride);
    columns[column] = padLanes(down, Index::lanes(height).width(), side, zero);
  }
  Elements rows = transposeSquare(columns);
  Index across = Index::lanes(width);
  for (int64_t row : llvm::seq(height))
    kernel.code.store(kernel.emitter.output(0), corner + row * stride + across,
                      rows[row].firstLanes(across.width()));
}

/// Takes a kernel that reads along one axis and writes along another, in square tiles.
static bool tryTransposing(Kernel &kernel) {
  ValueRange results = kernel.emitter.results();
  Dim size = sizeOf(results.front());
  Shape loops = kernel.strides.loops(results, 1, size);
  constexpr int64_t kMaxInstructions = 4;
  if (results.size() > 1 || instructionsFor(results) > kMaxInstructions ||
      always(loops.front() < kMinTransposedSide) || StrideAnalysis::loadsWholeVectors(results, 1))
    return false;

  Dim run = loops.front(), stride = run;
  int64_t level = 1;
  for (; level < std::ssize(loops) && !StrideAnalysis::loadsWholeVectors(results, stride); ++level)
    stride *= loops[level];
  if (level == std::ssize(loops) || always(loops[level] < kMinTransposedSide))
    return false;
  // Every remainder of one side would meet every remainder of the other.
  if (!run.isFixed() && !loops[level].isFixed())
    return false;

  Code &code = kernel.code;
  Dim rows = loops[level], bands = ceilDiv(rows, kernel.lanes);
  Axes others = {{bands, 0}};
  for (int64_t outer : llvm::seq<int64_t>(1, std::ssize(loops)))
    if (outer != level)
      others.push_back({loops[outer], product(Dims(loops).take_front(outer))});
  kernel.parallel(size / rows / run * bands, [&](const Index &unit) {
    SmallVector<Index, 4> positions = code.unflatten(unit, others);
    Index band = code.collapse(positions.front()), first;
    for (auto [position, axis] : llvm::zip_equal(positions, others))
      first = first + code.collapse(code.assume(position, {0, axis.size - 1})) * axis.stride;
    code.withPiece(band, rows, kernel.lanes, [&](const Index &row, int64_t height) {
      code.forEachPiece(run, kernel.lanes, [&](const Index &column, int64_t width) {
        storeTransposed(kernel, first + row * stride + column, height, stride, width);
      });
    });
  });
  return true;
}

/// The channels of a line that has a few of them last and reads them from planes, or else 0.
static int64_t countPlanes(Kernel &kernel, Value value, const Dim &length) {
  // Interleaving joins two vectors, which may give more lanes than OpenCL C has.
  if (kernel.target.usesOpenCl())
    return 0;
  Shape loops = kernel.strides.loops(value, 1, length);
  bool isPlanar = loops.size() == 2 && loops.front().isFixed() && kernel.lanes > 1 &&
                  loops.front().value() < kMinTransposedSide &&
                  !StrideAnalysis::loadsWholeVectors(value, 1) &&
                  StrideAnalysis::loadsWholeVectors(value, loops.front());
  return isPlanar ? loops.front().value() : 0;
}

/// Stores `length` elements of `value` from `source` on, at `target` in the kernel's result.
static void storeLine(Kernel &kernel, Value value, const Index &source, const Dim &length,
                      const Index &target) {
  auto store = [&](const Index &place, Element element) {
    kernel.code.store(kernel.emitter.output(0), target + place, element);
  };
  int64_t planes = countPlanes(kernel, value, length), lanes = kernel.lanes;
  if (planes == 0)
    return kernel.forEachVectorIn(
        0, kernel.strides.loops(value, 1, length), kernel.lanesFor(value),
        [&](const Index &place) { store(place, kernel.emitter.at(value, source + place)); });

  kernel.code.forEachPiece(length / planes, lanes, [&](const Index &start, int64_t pixels) {
    auto plane = [&](int64_t number) {
      Index place = (start + Index::lanes(pixels)) * planes + std::min(number, planes - 1);
      Element loaded = kernel.emitter.at(value, source + place);
      return padLanes(loaded, Index::lanes(pixels).width(), lanes, loaded.number(0));
    };
    IntVector all = llvm::to_vector(llvm::seq(2 * lanes));
    Element front = plane(0).shuffle(plane(1), all), back = plane(2).shuffle(plane(2), all);
    for (const Index &place : kernel.vectors(0, pixels * planes)) {
      IntVector order;
      for (int64_t lane : llvm::seq(lanes)) {
        int64_t element = place.constant().value() + lane;
        order.push_back(element % planes * lanes + element / planes);
      }
      store(start * planes + place, front.shuffle(back, order).firstLanes(place.width()));
    }
  });
}

/// Takes a kernel that moves an image's few channels last.
static bool tryInterleaving(Kernel &kernel) {
  ValueRange results = kernel.emitter.results();
  Dim size = sizeOf(results.front());
  Shape loops = kernel.strides.loops(results, 1, size);
  Dim line = loops.size() > 1 ? loops[0] * loops[1] : size;
  if (results.size() > 1 || instructionsFor(results) >= kLongChain ||
      countPlanes(kernel, results.front(), line) == 0)
    return false;
  kernel.parallel(size / line, [&](const Index &number) {
    storeLine(kernel, results.front(), number * line, line, number * line);
  });
  return true;
}

/// Takes a kernel that ends in a pad, and writes the padding apart from the input, with no masks.
static bool tryPadding(Kernel &kernel) {
  ValueRange results = kernel.emitter.results();
  auto pad = withoutReshapes(results.front()).getDefiningOp<PadOp>();
  if (!pad || results.size() > 1)
    return false;
  Axes axes = axesOf(pad);
  if (llvm::any_of(axes, [](const Axis &axis) { return axis.step != 1; }))
    return false;

  Code &code = kernel.code;
  Axis line = axes.front();
  axes.erase(axes.begin());
  Value input = pad.getInput();
  Element padding = kernel.emitter.at(pad.getValue(), 0);
  kernel.parallel(sizeOf(pad) / line.size, [&](const Index &number) {
    auto store = [&](const Index &place, Element element) {
      code.store(kernel.emitter.output(0), number * line.size + place, element);
    };
    auto fill = [&](const Dim &begin, const Dim &end) {
      kernel.forEachVectorIn(begin, end - begin, kernel.lanes,
                             [&](const Index &place) { store(place, padding); });
    };
    Index source;
    Element inside;
    for (auto [position, axis] : llvm::zip_equal(code.unflatten(number, axes), axes)) {
      inside =
          both(inside, axis.size == axis.extent ? Element()
                                                : code.isWithin(position - axis.low, axis.extent));
      source = source + (position - axis.low) * axis.stride;
    }
    auto copy = [&] {
      fill(0, line.low);
      storeLine(kernel, input, source, line.extent, number * line.size + line.low);
      fill(line.low + line.extent, line.size);
    };
    code.branch(inside, copy, [&] { fill(0, line.size); });
  });
  return true;
}

void scheduleMap(Kernel &kernel) {
  ValueRange results = kernel.emitter.results();
  Dim size = sizeOf(results.front());
  assert(llvm::all_of(results, [&](Value result) { return sizeOf(result) == size; }) &&
         "a result of another size would not be stored");
  kernel.expect(kernel.cyclesFor(results, size), size);
  if (!tryTransposing(kernel) && !tryPadding(kernel) && !tryInterleaving(kernel))
    kernel.forEachVector(results, size, size,
                         [&](const Index &index) { kernel.emitter.storeResults(index, size); });
}

/// Stores `block` in the kernel's result, from `offset` on.
static void storeBlock(Kernel &kernel, Value block, const Index &offset) {
  Axes axes = mergeAxes(shapeOf(block), rowMajorStrides(shapeOf(kernel.emitter.results().front())));
  Dim run = !axes.empty() && axes.front().stride == 1 ? axes.front().size : 1;
  kernel.forEachVector(block, sizeOf(block), run, [&](const Index &index) {
    Element element = kernel.emitter.at(block, index);
    // No vector crosses a run, whether or not the bounds of its position can show that.
    Index lanes = Index::lanes(index.lanes());
    kernel.code.store(kernel.emitter.output(0),
                      offset + kernel.code.offsetAlong(index.uniformPart(), axes) + lanes, element);
  });
}

void schedule(Kernel &kernel, ConcatOp op) {
  double cycles = 0;
  for (Value input : op.getInputs())
    cycles += kernel.cyclesFor(input, sizeOf(input));
  kernel.expect(cycles, sizeOf(op.getResult()));

  Dim stride = rowMajorStrides(shapeOf(op.getResult()))[op.getAxis()], offset;
  for (Value input : op.getInputs()) {
    storeBlock(kernel, input, offset);
    offset += shapeOf(input)[op.getAxis()] * stride;
  }
}

void schedule(Kernel &kernel, UpdateSliceOp op) {
  Value update = op.getUpdate();
  kernel.expect(kernel.cyclesFor(update, sizeOf(update)), sizeOf(update));
  kernel.code.branch(blockFits(kernel.code, op.getInput(), shapeOf(update)), [&] {
    storeBlock(
        kernel, update,
        blockOffset(kernel.code, kernel.emitter, op.getInput(), shapeOf(update), op.getStarts()));
  });
}

} // namespace ingot::cpu
