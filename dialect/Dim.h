// The size of an axis: a number, or a formula in sizes that are known only at run time.
//
//     Dim height = Dim::named("height", 6, 37);
//     Dim half = ceilDiv(height, 2);          // (height + 1) / 2, from 3 to 19
//     Dim pixels = half * 8 * half;           // 8 * ((height + 1) / 2) * ((height + 1) / 2)
//     pixels / half == 8 * half;              // true: formulas are kept in a normal form
//     always(2 * half >= height);             // true: proved from the bounds
//     always(2 * half <= height);             // false, and so is `never`
//
// `==` asks whether two sizes are the same formula, so `size != 1` does not mean that the size is
// never 1. The other comparisons give a `Condition`, which is no `bool`: ask whether it holds
// `always` or `possibly`, or have `Builder::require` check it at run time.

#ifndef INGOT_DIALECT_DIM_H
#define INGOT_DIALECT_DIM_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/IntrusiveRefCntPtr.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringMap.h"

#include <concepts>
#include <optional>
#include <string>

namespace ingot::dim {
struct Polynomial;
} // namespace ingot::dim

template <>
struct llvm::IntrusiveRefCntPtrInfo<const ingot::dim::Polynomial> {
  static void retain(const ingot::dim::Polynomial *polynomial);
  static void release(const ingot::dim::Polynomial *polynomial);
};

namespace ingot {

/// The values of named sizes.
using SizeValues = llvm::StringMap<int64_t>;

class Dim {
public:
  Dim() = default;
  template <std::integral T>
    requires(!std::same_as<T, bool>)
  Dim(T number) : constant(static_cast<int64_t>(number)) {}

  /// A size from `lowest`, which is not negative, up to and including `limit`.
  static Dim named(llvm::StringRef name, int64_t lowest, const Dim &limit);
  /// A positive size of which nothing more is known, such as that of a `?` batch.
  static Dim unbounded(llvm::StringRef name);

  bool isFixed() const { return !polynomial; }
  /// The number that a fixed size is. To refuse other sizes with a message, use `Builder::fixed`.
  int64_t value() const;
  /// No value is less, and none is greater.
  int64_t lowest() const;
  int64_t highest() const;
  /// False if it follows from an `unbounded` size.
  bool isBounded() const;

  /// Empty unless the formula is just one name.
  llvm::StringRef name() const;
  /// A size that is at least as large, and follows from the named sizes `known` alone.
  Dim boundIn(llvm::ArrayRef<Dim> known) const;
  /// The formula with each named size replaced.
  Dim substitute(llvm::function_ref<Dim(const Dim &)> replace) const;
  /// `values` must have each name in the formula.
  int64_t evaluate(const SizeValues &values) const;

  struct Operation;
  /// The last step in computing the size. Whatever turns sizes into code recurses on this.
  Operation lastOperation() const;

  bool operator==(const Dim &other) const;
  Dim &operator+=(const Dim &other);
  Dim &operator-=(const Dim &other);
  Dim &operator*=(const Dim &other);
  Dim &operator/=(const Dim &other);

private:
  friend struct dim::Polynomial;

  int64_t constant = 0;
  /// The other terms; null if there are none.
  llvm::IntrusiveRefCntPtr<const dim::Polynomial> polynomial;
};

struct Dim::Operation {
  /// `Divide` has a dividend that is never negative, and a positive divisor.
  enum Kind : uint8_t { Number, Name, Add, Multiply, Divide, Maximum };

  Kind kind;
  /// Of a number or a name, both are the size itself.
  Dim lhs, rhs;
};

using Shape = llvm::SmallVector<Dim, 6>;
/// Sizes or offsets, passed by reference.
using Dims = llvm::ArrayRef<Dim>;

// Numbers saturate instead of overflowing.
Dim operator+(const Dim &lhs, const Dim &rhs);
Dim operator-(const Dim &lhs, const Dim &rhs);
Dim operator-(const Dim &size);
Dim operator*(const Dim &lhs, const Dim &rhs);
/// Rounds down. A divisor of zero counts as one, and one that is not fixed must not be negative.
Dim operator/(const Dim &dividend, const Dim &divisor);
Dim operator%(const Dim &dividend, const Dim &divisor);
Dim ceilDiv(const Dim &dividend, const Dim &divisor);
Dim minimum(const Dim &lhs, const Dim &rhs);
Dim maximum(const Dim &lhs, const Dim &rhs);
Dim product(Dims sizes);

/// Splits a size into `divisor * first + second`, taking into `first` the terms that allow it.
std::pair<Dim, Dim> splitMultiple(const Dim &size, const Dim &divisor);
/// Whether the formulas show that `divisor` leaves no remainder.
inline bool divides(const Dim &divisor, const Dim &size) {
  return splitMultiple(size, divisor).second == 0;
}

/// A statement about sizes, which may hold for some of their values and not for others.
class Condition {
public:
  template <std::same_as<bool> T>
  Condition(T holds) : margin(holds ? 0 : -1) {}
  static Condition isNotNegative(Dim size);

  /// Negative exactly where the condition does not hold.
  const Dim &slack() const { return margin; }
  /// 1 where it holds and 0 elsewhere.
  Dim indicator() const;

private:
  Dim margin;
};

Condition operator<=(const Dim &lhs, const Dim &rhs);
Condition operator<(const Dim &lhs, const Dim &rhs);
inline Condition operator>=(const Dim &lhs, const Dim &rhs) { return rhs <= lhs; }
inline Condition operator>(const Dim &lhs, const Dim &rhs) { return rhs < lhs; }
Condition equal(const Dim &lhs, const Dim &rhs);
Condition operator!(const Condition &condition);
Condition operator&(const Condition &lhs, const Condition &rhs);
Condition operator|(const Condition &lhs, const Condition &rhs);

/// Whether there is a proof. Some true conditions have none, so false only means "unknown".
bool always(const Condition &condition);
inline bool never(const Condition &condition) { return always(!condition); }
inline bool possibly(const Condition &condition) { return !never(condition); }

bool areFixed(Dims sizes);
/// The named sizes in the formulas, each once.
Shape namesIn(Dims sizes);

/// "2 * length + 1"
std::string toString(const Dim &size);
/// "[length,784]", with "?" for a negative number.
std::string toString(Dims shape);
/// With the bounds of each name, as dumps have it: "2 * length<1..512> + 1, 784".
std::string toStringWithBounds(Dims sizes);
/// Reads that back.
std::optional<Shape> parseSizes(llvm::StringRef text);

llvm::hash_code hash_value(const Dim &size);    // NOLINT(readability-identifier-naming)
llvm::hash_code hash_value(const Shape &shape); // NOLINT(readability-identifier-naming)

} // namespace ingot

#endif
