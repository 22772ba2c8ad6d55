#include "compiler/formulas/Hashes.h"

#include "compiler/formulas/Common.h"

namespace ingot {

/// The longest text of a 64-bit integer, with or without a sign.
constexpr int64_t kMaxLength = 20;

/// A constant that a double cannot hold.
static Tensor word(Builder &builder, uint64_t bits) {
  return builder.integer(DType::U64, static_cast<int64_t>(bits));
}

static Tensor rotateLeft(Tensor x, int bits) { return (x << bits) | (x >> (64 - bits)); }
static Tensor rotateRight(Tensor x, int bits) { return rotateLeft(x, 64 - bits); }

namespace {
/// The text of each integer. Everything is `ui64`, and has a last axis for the characters.
class Decimal {
public:
  explicit Decimal(Tensor integers) {
    Builder &builder = integers.builder();
    IntVector powers;
    for (uint64_t power = 1; std::ssize(powers) < kMaxLength; power *= 10)
      powers.push_back(static_cast<int64_t>(power));
    Tensor tens = builder.integers(DType::U64, powers);

    Tensor x = expandDims(integers, -1), isNegative = x < 0;
    Tensor bits =
        isSigned(x.dtype()) ? bitcast(cast(x, DType::I64), DType::U64) : cast(x, DType::U64);
    Tensor magnitude = select(isNegative, 0 - bits, bits);
    length =
        maximum(sum(cast(magnitude >= tens, DType::U64), -1), 1) + cast(isNegative, DType::U64);
    position = builder.iota(DType::U64, {kMaxLength}, 0);
    Tensor place = length - 1 - minimum(position, length - 1);
    Tensor digits = magnitude / gather(tens, cast(place, DType::I32), 0) % 10 + '0';
    characters = select(isNegative & equal(position, 0), '-', select(position < length, digits, 0));
  }

  /// `count` characters as a little-endian number. Those past the end are zeros.
  Tensor load(Operand start, int count = 8) const {
    // Before the start this wraps around to a large number.
    Tensor offset = position - start;
    return sum(select(offset < count, characters << (offset * 8), 0), -1);
  }

  Tensor length;

private:
  Tensor position, characters;
};
} // namespace

Tensor fingerprintOfDecimal(Tensor integers) {
  Builder &builder = integers.builder();
  Decimal text(integers);
  Tensor k0 = word(builder, 0xc3a5c85c97cb3127), k1 = word(builder, 0xb492b66fbe98f273),
         k2 = word(builder, 0x9ae16a3b2f90404f);
  Tensor length = text.length, factor = k2 + 2 * length;
  auto stir = [](Tensor x) { return x ^ (x >> 47); };
  auto mix = [&](Tensor u, Tensor v) {
    return stir((v ^ stir((u ^ v) * factor)) * factor) * factor;
  };

  // The function has a case for each range of lengths.
  Tensor front = text.load(0.0, 1) + (text.load(length >> 1, 1) << 8);
  Tensor back = length + (text.load(length - 1, 1) << 2);
  Tensor upTo3 = stir((front * k2) ^ (back * k0)) * k2;

  Tensor upTo7 = mix(length + (text.load(0.0, 4) << 3), text.load(length - 4, 4));

  Tensor first = text.load(0.0), last = text.load(length - 8);
  Tensor upTo16 = mix(rotateRight(last, 37) * factor + first + k2,
                      (rotateRight(first + k2, 25) + last) * factor);

  Tensor head = first * k1, second = text.load(8), tail = last * factor;
  Tensor upTo32 =
      mix(rotateRight(head + second, 43) + rotateRight(tail, 30) + text.load(length - 16) * k2,
          head + rotateRight(second + k2, 18) + tail);

  return squeeze(
      select(length <= 7, select(length <= 3, upTo3, upTo7), select(length <= 16, upTo16, upTo32)),
      -1);
}

using SipState = std::array<Tensor, 4>;

static SipState sipRounds(SipState v, int count) {
  auto addRotateXor = [](Tensor &total, Tensor &term, int bits) {
    total = total + term;
    term = rotateLeft(term, bits) ^ total;
  };
  for (int round = 0; round < count; ++round) {
    addRotateXor(v[0], v[1], 13);
    v[0] = rotateLeft(v[0], 32);
    addRotateXor(v[2], v[3], 16);
    addRotateXor(v[0], v[3], 21);
    addRotateXor(v[2], v[1], 17);
    v[2] = rotateLeft(v[2], 32);
  }
  return v;
}

Tensor sipHashOfDecimal(Tensor integers, uint64_t keyLow, uint64_t keyHigh) {
  Builder &builder = integers.builder();
  Decimal text(integers);
  SipState v = {
      word(builder, keyLow ^ 0x736f6d6570736575), word(builder, keyHigh ^ 0x646f72616e646f6d),
      word(builder, keyLow ^ 0x6c7967656e657261), word(builder, keyHigh ^ 0x7465646279746573)};
  // The last block is the first that is not full, and ends in the length.
  for (int start = 0; start <= kMaxLength; start += 8) {
    Tensor block = text.load(start) | select(text.length < start + 8, text.length << 56, 0);
    SipState next = sipRounds({v[0], v[1], v[2], v[3] ^ block}, 2);
    next[0] = next[0] ^ block;
    for (auto [lane, absorbed] : llvm::zip(v, next))
      lane = select(text.length >= start, absorbed, lane);
  }
  v = sipRounds({v[0], v[1], v[2] ^ 0xff, v[3]}, 4);
  return squeeze(v[0] ^ v[1] ^ v[2] ^ v[3], -1);
}

} // namespace ingot
