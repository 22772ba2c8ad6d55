#include "kernels/Taps.h"

#include "dialect/Widening.h"

using namespace mlir;

namespace ingot {

static bool isExactInFloat(ConvOp op) {
  constexpr double kMaxWhole = 1 << 24;
  if (dtypeOf(op) != DType::I32)
    return false;
  auto most = static_cast<double>(product(op.getWindow().sizes));
  for (Value operand : op->getOperands())
    most *= static_cast<double>(IntegerRange::of(operand).magnitude());
  return most <= kMaxWhole;
}

ChannelWindow::ChannelWindow(Operation *op, bool prefersFloats)
    : input(op->getOperand(0)), channels(shapeOf(input).back()), dtype(dtypeOf(input)) {
  if (auto conv = dyn_cast<ConvOp>(op)) {
    assert(channels == shapeOf(conv.getResult()).back() && "other convolutions are products");
    filter = conv.getFilter();
    groupSize = shapeOf(filter).end()[-2].value();
    window = conv.getWindow();
    dtype = prefersFloats && isExactInFloat(conv) ? DType::F32 : dtype;
  } else {
    combiner = cast<PoolOp>(op).getCombiner();
    window = cast<PoolOp>(op).getWindow();
  }
}

Elements ChannelWindow::forEachTap(Code &code, const Index &image, ArrayRef<Index> positions,
                                   const Elements &initial, Tap body) const {
  if (positions.empty())
    return body(image, 0, initial);
  size_t axis = positions.size() - 1;
  Dim size = shapeOf(input)[axis + 1];
  int64_t taps = window.sizes[axis], gap = window.dilations[axis];
  Index origin = positions.back() * window.strides[axis] - window.low[axis];
  Index begin = code.max(code.divide(Index(gap - 1) - origin, gap), 0);
  Index end = code.min(code.divide(Index(size + gap - 1) - origin, gap), taps);
  return forEachTap(code, image, positions.drop_back(), initial,
                    [&](const Index &pixel, const Index &tap, const Elements &outer) {
                      return code.loop(begin, end, outer, [&](const Index &step, Elements now) {
                        Index along = code.assume(origin + step * gap, {0, size - 1});
                        return body(pixel * size + along, tap * taps + step, std::move(now));
                      });
                    });
}

/// For each of `channel`, one member of its group of `size`.
static Element loadMember(Emitter &emitter, Code &code, Value input, const Index &pixel,
                          const Index &channel, int64_t size, int64_t member) {
  if (channel.lanes() % size != 0)
    return emitter.at(input, pixel + code.divide(channel, size) * size + member);
  Element all = emitter.at(input, pixel + channel);
  if (size == 1 || all.width() == 1)
    return all;
  auto order = llvm::map_to_vector(llvm::seq(all.width()),
                                   [&](int64_t lane) { return lane / size * size + member; });
  return all.shuffle(all, order);
}

Element ChannelWindow::add(Emitter &emitter, Element total, const Index &pixel, const Index &tap,
                           const Index &channel, int64_t member) const {
  Element x = convert(
      loadMember(emitter, total.code(), input, pixel * channels, channel, groupSize, member),
      dtype);
  if (!filter)
    return apply(combiner, total, x);
  Element weight = emitter.at(filter, (tap * groupSize + member) * channels + channel);
  return multiplyAdd(x, convert(weight, dtype), total);
}

std::pair<Index, SmallVector<Index, 4>> locatePixel(Code &code, Index pixel, Dims space) {
  SmallVector<Index, 4> positions(space.size());
  for (auto [position, size] : llvm::zip(llvm::reverse(positions), llvm::reverse(space)))
    std::tie(pixel, position) = code.divideWithRest(pixel, size);
  return {pixel, positions};
}

namespace {
/// Finds the windows that cover a pixel, one spatial axis after another.
struct Overlaps {
  Elements sum(size_t axis, const Index &window, const Index &tap, Element mask, Elements sums) {
    Dims shape = shapeOf(op.getInput());
    size_t rank = positions.size();
    if (axis == rank) {
      Index first = (window * product(shape.slice(1 + rank, rank)) + tap) * shape.back();
      for (auto [total, channel] : llvm::zip_equal(sums, channels)) {
        Element more = total + emitter.at(op.getInput(), first + channel);
        total = mask ? select(mask, more, total) : more;
      }
      return sums;
    }
    Dim windows = shape[1 + axis], taps = shape[1 + rank + axis];
    int64_t stride = op.getStrides()[axis], gap = op.getDilations()[axis];
    const Index &position = positions[axis];
    Index begin = code.max(code.divide(position - (taps - 1) * gap + (stride - 1), stride), 0);
    Index end = code.min(code.divide(position, stride) + 1, windows);
    return code.loop(begin, end, sums, [&](const Index &number, Elements now) {
      Index distance = code.assume(position - number * stride, {0, (taps - 1) * gap});
      auto [step, between] = code.divideWithRest(distance, gap);
      return sum(axis + 1, window * windows + number, tap * taps + step,
                 both(mask, code.isWithin(between, 1)), std::move(now));
    });
  }

  Code &code;
  Emitter &emitter;
  OverlapAddOp op;
  ArrayRef<Index> positions, channels;
};
} // namespace

Elements sumOverlaps(Code &code, Emitter &emitter, OverlapAddOp op, const Index &pixel,
                     ArrayRef<Index> channels) {
  auto [image, positions] =
      locatePixel(code, pixel, shapeOf(op.getResult()).drop_front().drop_back());
  Element zero = code.constant(identityOf(Binary::Add, dtypeOf(op.getInput())));
  Elements zeros;
  for (const Index &channel : channels)
    zeros.push_back(zero.spread(channel.width()));
  return Overlaps{code, emitter, op, positions, channels}.sum(0, image, 0, {}, zeros);
}

} // namespace ingot
