#include "dialect/Scalars.h"

#include <array>
#include <cmath>
#include <limits>

namespace ingot {

void widen(const Array &array, int64_t start, llvm::MutableArrayRef<Scalar> scalars) {
  withElementType(array.dtype(), [&]<typename T>(T) {
    const T *element = array.elements<T>().data() + start;
    for (Scalar &scalar : scalars) {
      if constexpr (std::is_integral_v<T>)
        scalar.whole = static_cast<int64_t>(*element++);
      else
        scalar.real = static_cast<double>(*element++);
    }
  });
}

template <typename T>
static T fromReal(double x) {
  if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
    using Wide = std::conditional_t<sizeof(T) < sizeof(int32_t), int32_t, T>;
    using Limits = std::numeric_limits<Wide>;
    if (x <= static_cast<double>(Limits::min()))
      return static_cast<T>(Limits::min());
    if (x >= static_cast<double>(Limits::max()))
      return static_cast<T>(Limits::max());
    return std::isnan(x) ? 0 : static_cast<T>(static_cast<Wide>(x));
  } else {
    return static_cast<T>(x);
  }
}

void narrow(llvm::ArrayRef<Scalar> scalars, DType source, const Array &array, int64_t start) {
  withElementType(array.dtype(), [&]<typename T>(T) {
    T *element = array.elements<T>().data() + start;
    for (Scalar scalar : scalars) {
      if (isFloat(source))
        *element++ = fromReal<T>(scalar.real);
      else if (source == DType::U64)
        *element++ = static_cast<T>(static_cast<uint64_t>(scalar.whole));
      else
        *element++ = static_cast<T>(scalar.whole);
    }
  });
}

double roundToWhole(double x, Ties ties) {
  if (ties == Ties::Up)
    return std::floor(x) + (x - std::floor(x) >= 0.5 ? 1 : 0);
  return ties == Ties::ToEven ? std::nearbyint(x) : std::round(x);
}

static double applyToReal(Unary function, double x) {
  switch (function) {
  case Unary::Neg:
    return -x;
  case Unary::Abs:
    return std::fabs(x);
  case Unary::Sign:
    return x == 0 || std::isnan(x) ? x : std::copysign(1.0, x);
  case Unary::Floor:
    return std::floor(x);
  case Unary::Ceil:
    return std::ceil(x);
  case Unary::Round:
    return std::nearbyint(x);
  case Unary::Sqrt:
    return std::sqrt(x);
  case Unary::Rsqrt:
    return 1 / std::sqrt(x);
  case Unary::Exp:
    return std::exp(x);
  case Unary::Expm1:
    return std::expm1(x);
  case Unary::Log:
    return std::log(x);
  case Unary::Log1p:
    return std::log1p(x);
  case Unary::Sin:
    return std::sin(x);
  case Unary::Cos:
    return std::cos(x);
  case Unary::Tan:
    return std::tan(x);
  case Unary::Asin:
    return std::asin(x);
  case Unary::Acos:
    return std::acos(x);
  case Unary::Atan:
    return std::atan(x);
  case Unary::Sinh:
    return std::sinh(x);
  case Unary::Cosh:
    return std::cosh(x);
  case Unary::Tanh:
    return std::tanh(x);
  case Unary::Asinh:
    return std::asinh(x);
  case Unary::Acosh:
    return std::acosh(x);
  case Unary::Atanh:
    return std::atanh(x);
  case Unary::Sigmoid:
    return 1 / (1 + std::exp(-x));
  case Unary::Erf:
    return std::erf(x);
  case Unary::Erfc:
    return std::erfc(x);
  case Unary::Not:
    break;
  }
  llvm_unreachable("not a function of floats");
}

static int64_t applyToWhole(Unary function, DType dtype, int64_t x) {
  bool negative = isSigned(dtype) && x < 0;
  auto negated = static_cast<int64_t>(-static_cast<uint64_t>(x));
  switch (function) {
  case Unary::Neg:
    return negated;
  case Unary::Abs:
    return negative ? negated : x;
  case Unary::Sign:
    return negative ? -1 : static_cast<int64_t>(x != 0);
  case Unary::Not:
    return dtype == DType::Bool ? x ^ 1 : ~x;
  default:
    llvm_unreachable("not a function of integers");
  }
}

Scalar apply(Unary function, DType dtype, Scalar x) {
  return isFloat(dtype) ? Scalar{.real = applyToReal(function, x.real)}
                        : Scalar{.whole = applyToWhole(function, dtype, x.whole)};
}

/// IEEE's `maximum`: NaN wins, and zero is larger than minus zero.
static double larger(double a, double b) {
  return std::isnan(a) || a > b || (a == b && std::signbit(b)) ? a : b;
}

static double applyToReals(Binary function, double a, double b) {
  switch (function) {
  case Binary::Add:
    return a + b;
  case Binary::Sub:
    return a - b;
  case Binary::Mul:
    return a * b;
  case Binary::Div:
    return a / b;
  case Binary::Rem:
    return std::fmod(a, b);
  case Binary::Pow:
    return std::pow(a, b);
  case Binary::Max:
    return larger(a, b);
  case Binary::Min:
    return -larger(-a, -b);
  case Binary::Atan2:
    return std::atan2(a, b);
  default:
    llvm_unreachable("not a function of floats");
  }
}

static uint64_t power(uint64_t base, uint64_t exponent) {
  uint64_t result = 1;
  for (; exponent != 0; exponent /= 2, base *= base)
    result *= exponent % 2 == 1 ? base : 1;
  return result;
}

static uint64_t quotient(DType dtype, uint64_t a, uint64_t divisor) {
  if (!isSigned(dtype))
    return a / divisor;
  auto by = static_cast<int64_t>(divisor);
  return by == -1 ? -a : static_cast<int64_t>(a) / by;
}

/// Unsigned, so that it wraps.
static uint64_t applyToWholes(Binary function, DType dtype, uint64_t a, uint64_t b) {
  auto less = [&](uint64_t x, uint64_t y) {
    return isSigned(dtype) ? static_cast<int64_t>(x) < static_cast<int64_t>(y) : x < y;
  };
  uint64_t divisor = b == 0 ? 1 : b, natural = less(b, 0) ? 0 : b;
  auto shift = [&] { return std::min<uint64_t>(natural, bytesOf(dtype) * 8 - 1); };
  switch (function) {
  case Binary::Add:
    return a + b;
  case Binary::Sub:
    return a - b;
  case Binary::Mul:
    return a * b;
  case Binary::Div:
    return quotient(dtype, a, divisor);
  case Binary::Rem:
    return a - quotient(dtype, a, divisor) * divisor;
  case Binary::Pow:
    return power(a, natural);
  case Binary::Max:
    return less(a, b) ? b : a;
  case Binary::Min:
    return less(a, b) ? a : b;
  case Binary::And:
    return a & b;
  case Binary::Or:
    return a | b;
  case Binary::Xor:
    return a ^ b;
  case Binary::Shl:
    return a << shift();
  case Binary::Shr:
    return isSigned(dtype) ? static_cast<int64_t>(a) >> shift() : a >> shift();
  case Binary::Atan2:
    break;
  }
  llvm_unreachable("not a function of integers");
}

Scalar apply(Binary function, DType dtype, Scalar lhs, Scalar rhs) {
  if (isFloat(dtype))
    return {.real = applyToReals(function, lhs.real, rhs.real)};
  return {.whole = static_cast<int64_t>(applyToWholes(function, dtype, lhs.whole, rhs.whole))};
}

Scalar apply(Activation function, double alpha, DType dtype, Scalar x) {
  auto bound = [&](Binary side, Scalar value, int limit) {
    return apply(side, dtype, value,
                 isFloat(dtype) ? Scalar{.real = 1.0 * limit} : Scalar{.whole = limit});
  };
  switch (function) {
  case Activation::Relu:
    return bound(Binary::Max, x, 0);
  case Activation::Relu6:
    return bound(Binary::Min, bound(Binary::Max, x, 0), 6);
  case Activation::LeakyRelu:
    return {.real = x.real > 0 ? x.real : x.real * alpha};
  case Activation::Elu:
    return {.real = x.real < 0 ? std::expm1(x.real) : x.real};
  case Activation::Selu:
    return {.real = kSeluScale * (x.real < 0 ? kSeluAlpha * std::expm1(x.real) : x.real)};
  case Activation::Softplus:
    return {.real = larger(x.real, 0) + std::log1p(std::exp(-std::fabs(x.real)))};
  }
  llvm_unreachable("unknown activation");
}

bool holds(Comparison relation, DType dtype, Scalar lhs, Scalar rhs) {
  std::partial_ordering order = std::partial_ordering::unordered;
  if (isFloat(dtype))
    order = lhs.real <=> rhs.real;
  else if (isSigned(dtype))
    order = lhs.whole <=> rhs.whole;
  else
    order = static_cast<uint64_t>(lhs.whole) <=> static_cast<uint64_t>(rhs.whole);
  switch (relation) {
  case Comparison::Eq:
    return std::is_eq(order);
  case Comparison::Ne:
    return std::is_neq(order);
  case Comparison::Lt:
    return std::is_lt(order);
  case Comparison::Le:
    return std::is_lteq(order);
  case Comparison::Gt:
    return std::is_gt(order);
  case Comparison::Ge:
    return std::is_gteq(order);
  }
  llvm_unreachable("unknown relation");
}

uint32_t philoxWord(uint64_t key, uint64_t counterLow, uint64_t counterHigh, uint64_t word) {
  constexpr int kRounds = 10;
  constexpr std::array<uint64_t, 2> kMultipliers = {0xD2511F53, 0xCD9E8D57};
  constexpr std::array<uint32_t, 2> kKeySteps = {0x9E3779B9, 0xBB67AE85};
  std::array<uint32_t, 2> keys = {llvm::Lo_32(key), llvm::Hi_32(key)};
  std::array<uint32_t, 4> block = {llvm::Lo_32(counterLow), llvm::Hi_32(counterLow),
                                   llvm::Lo_32(counterHigh), llvm::Hi_32(counterHigh)};
  for (int round = 0; round < kRounds; ++round) {
    uint64_t first = kMultipliers[0] * block[0], second = kMultipliers[1] * block[2];
    block = {llvm::Hi_32(second) ^ block[1] ^ keys[0], llvm::Lo_32(second),
             llvm::Hi_32(first) ^ block[3] ^ keys[1], llvm::Lo_32(first)};
    keys = {keys[0] + kKeySteps[0], keys[1] + kKeySteps[1]};
  }
  return block[word % block.size()];
}

} // namespace ingot
