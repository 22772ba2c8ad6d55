// What a `Dim` is made of: a polynomial with integer coefficients, in symbols that are never
// negative. A quotient or a maximum is a symbol of its own, so sums and products have one normal
// form, and comparing formulas is comparing terms.

#ifndef INGOT_DIALECT_DIM_POLYNOMIAL_H
#define INGOT_DIALECT_DIM_POLYNOMIAL_H

#include "dialect/Dim.h"

#include <array>
#include <atomic>
#include <limits>

namespace ingot::dim {

/// Arithmetic saturates at this and at its negative.
constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();
/// The limit of `Dim::unbounded`: far past any size that a graph could compare it with.
constexpr int64_t kUnbounded = int64_t{1} << 48;

struct Symbol : llvm::ThreadSafeRefCountedBase<Symbol> {
  enum class Kind : uint8_t {
    /// From the number `first` up to `second`.
    Name,
    /// `first / second`
    Quotient,
    /// `max(first, 0)`, from which every other maximum and minimum follows.
    Excess,
  };

  Symbol(Kind kind, Dim first, Dim second, llvm::StringRef name = "");

  Kind kind;
  Dim first, second;
  std::string name;

  int64_t lowest = 0, highest = 0;
  /// Its values where all names are at their lowest, and where all are at their limits.
  std::array<int64_t, 2> samples{};
  /// Greater than that of any symbol in `first` and `second`.
  unsigned depth = 0;
  uint64_t hash = 0;
  bool isBounded = true;
};

using SymbolRef = llvm::IntrusiveRefCntPtr<const Symbol>;

struct Term {
  int64_t coefficient;
  /// The deepest first. A power repeats its symbol.
  llvm::SmallVector<SymbolRef, 2> factors;
};
using Terms = llvm::SmallVector<Term, 2>;

/// The terms of a size, bar its constant.
struct Polynomial : llvm::ThreadSafeRefCountedBase<Polynomial> {
  /// In lexicographic order, so the first factor of the first term is the deepest symbol of all.
  static llvm::ArrayRef<Term> termsOf(const Dim &size);
  static int64_t constantOf(const Dim &size) { return size.constant; }
  static const Polynomial *of(const Dim &size) { return size.polynomial.get(); }
  /// Sorts the terms and adds up those that are alike. One may have no factors.
  static Dim sum(Terms terms, int64_t constant = 0);
  /// The same for terms that are in order, none of which is zero, a number, or like another.
  static Dim inOrder(Terms terms, int64_t constant);
  static Dim withConstant(Dim size, int64_t constant);

  static constexpr int64_t kNotFound = std::numeric_limits<int64_t>::min();

  Terms terms;
  /// Found when they are first wanted.
  mutable std::atomic<uint64_t> hash = 0;
  mutable std::atomic<int64_t> lowest = kNotFound, highest = kNotFound;
};

inline llvm::ArrayRef<Term> termsOf(const Dim &size) { return Polynomial::termsOf(size); }
inline int64_t constantOf(const Dim &size) { return Polynomial::constantOf(size); }
inline Dim toDim(SymbolRef symbol) { return Polynomial::inOrder({{1, {std::move(symbol)}}}, 0); }

/// The symbol, if that and a constant are all there is to the size.
const Symbol *soleSymbolOf(const Dim &size);
/// `first` and `second` such that `size` is `first * symbol + second`, and `second` lacks `symbol`.
std::pair<Dim, Dim> factorOut(const Dim &size, const Symbol &symbol);
/// The greatest common divisor of `start` and all coefficients, the constant among them.
int64_t commonFactor(const Dim &size, int64_t start = 0);
int64_t sampleOf(const Dim &size, size_t sample);

int64_t add(int64_t lhs, int64_t rhs);
int64_t multiply(int64_t lhs, int64_t rhs);

} // namespace ingot::dim

#endif
