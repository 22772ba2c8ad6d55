#include "compiler/formulas/Colours.h"

#include "compiler/formulas/Common.h"

namespace ingot {

using Channels = std::array<Tensor, 3>;

static Channels channelsOf(Tensor x) {
  require(x.builder(), equal(x.dim(-1), 3), "needs three channels, not " + toString(x.shape()));
  return {sliceAxis(x, -1, 0, 1), sliceAxis(x, -1, 1, 1), sliceAxis(x, -1, 2, 1)};
}

static Channels toHsv(Channels rgb) {
  auto [r, g, b] = rgb;
  Tensor value = maximum(r, maximum(g, b)), range = value - minimum(r, minimum(g, b));
  Tensor unit = select(range > 0, range, 1);
  Tensor sixths = select(equal(r, value), (g - b) / unit,
                         select(equal(g, value), (b - r) / unit + 2, (r - g) / unit + 4));
  Tensor saturation = select(value > 0, range / select(value > 0, value, 1), 0);
  return {select(sixths < 0, sixths + 6, sixths) / 6, saturation, value};
}

static Tensor fromHsv(Channels hsv) {
  auto [hue, saturation, value] = hsv;
  Tensor sixths = hue * 6;
  Tensor pure = concat({abs(sixths - 3) - 1, 2 - abs(sixths - 2), 2 - abs(sixths - 4)}, -1);
  return (1 - saturation + saturation * clamp(pure, 0, 1)) * value;
}

Tensor rgbToHsv(Tensor x) { return concat(toHsv(channelsOf(x)), -1); }

Tensor hsvToRgb(Tensor x) { return fromHsv(channelsOf(x)); }

Tensor adjustHue(Tensor x, Tensor delta) {
  Tensor low = reduce(Binary::Min, x, -1), high = reduce(Binary::Max, x, -1);
  Tensor hue = toHsv(channelsOf(x))[0] + cast(delta, x.dtype());
  return low + fromHsv({hue - floor(hue), x.scalar(1), high - low});
}

Tensor adjustSaturation(Tensor x, Tensor factor) {
  auto [hue, saturation, value] = toHsv(channelsOf(x));
  return fromHsv({hue, clamp(saturation * cast(factor, hue.dtype()), 0, 1), value});
}

} // namespace ingot
