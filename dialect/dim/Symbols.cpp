// The operations that make symbols, and those that look inside them.

#include "dialect/dim/Polynomial.h"

#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/MathExtras.h"

namespace ingot {

using namespace dim;
using Kind = Symbol::Kind;

static Dim makeSymbol(Kind kind, const Dim &first, const Dim &second, llvm::StringRef name = "") {
  return toDim(llvm::makeIntrusiveRefCnt<Symbol>(kind, first, second, name));
}

Dim Dim::named(llvm::StringRef name, int64_t lowest, const Dim &limit) {
  assert(lowest >= 0 && "a size is never negative");
  Dim reach = maximum(limit, lowest);
  return reach == lowest ? reach : makeSymbol(Kind::Name, lowest, reach, name);
}

Dim Dim::unbounded(llvm::StringRef name) { return named(name, 1, kUnbounded); }

int64_t Dim::value() const {
  if (!isFixed())
    llvm::reportFatalInternalError("the size " + llvm::Twine(toString(*this)) + " is no number");
  return constant;
}

llvm::StringRef Dim::name() const {
  const Symbol *symbol = constant == 0 ? soleSymbolOf(*this) : nullptr;
  return symbol ? llvm::StringRef(symbol->name) : "";
}

bool Dim::isBounded() const {
  return llvm::all_of(termsOf(*this), [](const Term &term) {
    return llvm::all_of(term.factors, [](const SymbolRef &factor) { return factor->isBounded; });
  });
}

//===------------------------------------------------------------------------------------------===//
// Maxima
//===------------------------------------------------------------------------------------------===//

/// `max(size, 0)`
static Dim excessOf(const Dim &size) {
  if (always(size >= 0))
    return size;
  if (always(size <= 0))
    return 0;
  if (termsOf(size).front().coefficient < 0)
    return size + excessOf(-size);
  if (int64_t factor = commonFactor(size); factor > 1)
    return factor * excessOf(size / factor);
  // Cropping twice is cropping once.
  if (const Symbol *inner = soleSymbolOf(size); inner && inner->kind == Kind::Excess)
    return excessOf(inner->first + constantOf(size));
  return makeSymbol(Kind::Excess, size, 0);
}

Dim maximum(const Dim &lhs, const Dim &rhs) {
  if (lhs.isFixed() && rhs.isFixed())
    return std::max(lhs.value(), rhs.value());
  // Comparing first keeps a number such as INT64_MAX out of the arithmetic.
  if (lhs.lowest() >= rhs.highest() || rhs.lowest() >= lhs.highest())
    return lhs.lowest() >= rhs.highest() ? lhs : rhs;
  return rhs + excessOf(lhs - rhs);
}

Dim minimum(const Dim &lhs, const Dim &rhs) {
  if (lhs.lowest() >= rhs.highest() || rhs.lowest() >= lhs.highest())
    return lhs.lowest() >= rhs.highest() ? rhs : lhs;
  return lhs - excessOf(lhs - rhs);
}

//===------------------------------------------------------------------------------------------===//
// Quotients
//===------------------------------------------------------------------------------------------===//

static std::optional<int64_t> findFixedQuotient(const Dim &size, int64_t divisor) {
  int64_t least = llvm::divideFloorSigned(size.lowest(), divisor);
  bool isFixed = least == llvm::divideFloorSigned(size.highest(), divisor);
  return isFixed ? std::optional(least) : std::nullopt;
}

/// Every coefficient of `rest`, and its constant, is in `[0, divisor)`.
static Dim divideRest(const Dim &rest, int64_t divisor) {
  if (std::optional<int64_t> fixed = findFixedQuotient(rest, divisor))
    return *fixed;
  if (int64_t factor = commonFactor(Polynomial::withConstant(rest, 0), divisor); factor > 1)
    return rest / factor / (divisor / factor);
  if (const Symbol *inner = soleSymbolOf(rest); inner && inner->kind == Kind::Excess)
    return excessOf((inner->first + constantOf(rest)) / divisor);
  for (const Term &term : termsOf(rest)) {
    const SymbolRef &inner = term.factors.front();
    if (term.coefficient != 1 || term.factors.size() != 1)
      continue;
    // Halving twice is quartering.
    if (inner->kind == Kind::Quotient && inner->second.isFixed() &&
        multiply(inner->second.value(), divisor) < kUnbounded)
      return (inner->first + inner->second * (rest - toDim(inner))) / (inner->second * divisor);
    // SAME padding is clamped at zero only where the stride would skip those elements anyway.
    if (inner->kind == Kind::Excess)
      if (Dim whole = rest - toDim(inner) + inner->first;
          divides(divisor, whole) && always(inner->first > -divisor))
        return whole / divisor;
  }
  return makeSymbol(Kind::Quotient, rest, divisor);
}

static Dim divideByNumber(const Dim &size, int64_t divisor) {
  if (divisor <= 1)
    return divisor < 0 ? divideByNumber(-size, multiply(divisor, -1)) : size;
  if (std::optional<int64_t> fixed = findFixedQuotient(size, divisor))
    return *fixed;
  Terms multiples(termsOf(size));
  for (Term &term : multiples)
    term.coefficient = llvm::divideFloorSigned(term.coefficient, divisor);
  Dim whole =
      Polynomial::sum(std::move(multiples), llvm::divideFloorSigned(constantOf(size), divisor));
  return whole + divideRest(size - whole * divisor, divisor);
}

Dim operator/(const Dim &dividend, const Dim &divisor) {
  if (dividend.isFixed() && divisor.isFixed() && divisor.value() > 0)
    return llvm::divideFloorSigned(dividend.value(), divisor.value());
  if (divisor.isFixed())
    return divideByNumber(dividend, divisor.value());
  if (auto [whole, rest] = splitMultiple(dividend, divisor); rest == 0)
    return whole;
  Dim positive = maximum(divisor, 1);
  if (positive.isFixed())
    return dividend / positive;
  Dim shift = always(dividend >= 0) ? 0 : std::max<int64_t>(-dividend.lowest(), 0);
  Dim shifted = maximum(dividend + shift * positive, 0);
  if (auto [whole, rest] = splitMultiple(shifted, positive); rest == 0)
    return whole - shift;
  return (always(shifted < positive) ? 0 : makeSymbol(Kind::Quotient, shifted, positive)) - shift;
}

Dim operator%(const Dim &dividend, const Dim &divisor) {
  return dividend - dividend / divisor * divisor;
}

Dim ceilDiv(const Dim &dividend, const Dim &divisor) {
  if (divisor.isFixed() && (dividend.isFixed() || divisor.value() < 0))
    return -(-dividend / divisor);
  if (auto [whole, rest] = splitMultiple(dividend, divisor); rest == 0)
    return whole;
  return (dividend + maximum(divisor, 1) - 1) / divisor;
}

//===------------------------------------------------------------------------------------------===//
// Looking inside
//===------------------------------------------------------------------------------------------===//

Dim::Operation Dim::lastOperation() const {
  llvm::ArrayRef<Term> terms = termsOf(*this);
  if (terms.empty())
    return {Operation::Number, *this, *this};
  if (constant != 0)
    return {Operation::Add, *this - constant, constant};
  if (terms.size() > 1)
    return {Operation::Add, Polynomial::sum(Terms(terms.drop_front())),
            Polynomial::sum({terms[0]})};
  Term term = terms.front();
  if (int64_t coefficient = std::exchange(term.coefficient, 1); coefficient != 1)
    return {Operation::Multiply, Polynomial::sum({term}), coefficient};
  SymbolRef last = term.factors.pop_back_val();
  if (!term.factors.empty())
    return {Operation::Multiply, Polynomial::sum({term}), toDim(last)};
  if (last->kind == Kind::Name)
    return {Operation::Name, *this, *this};
  return {last->kind == Kind::Quotient ? Operation::Divide : Operation::Maximum, last->first,
          last->second};
}

Dim Dim::substitute(llvm::function_ref<Dim(const Dim &)> replace) const {
  auto [kind, lhs, rhs] = lastOperation();
  if (kind == Operation::Number || kind == Operation::Name)
    return kind == Operation::Name ? replace(lhs) : lhs;
  Dim a = lhs.substitute(replace), b = rhs.substitute(replace);
  switch (kind) {
  case Operation::Add:
    return a + b;
  case Operation::Multiply:
    return a * b;
  case Operation::Divide:
    return a / b;
  default:
    return maximum(a, b);
  }
}

int64_t Dim::evaluate(const SizeValues &values) const {
  return substitute([&](const Dim &size) -> Dim { return values.at(size.name()); }).value();
}

bool areFixed(Dims sizes) { return llvm::all_of(sizes, std::mem_fn(&Dim::isFixed)); }

Shape namesIn(Dims sizes) {
  Shape names;
  llvm::SmallVector<const Symbol *> seen;
  for (Shape pending(llvm::reverse(sizes)); !pending.empty();) {
    Dim size = pending.pop_back_val();
    for (const Term &term : llvm::reverse(termsOf(size))) {
      for (const SymbolRef &factor : llvm::reverse(term.factors)) {
        if (llvm::is_contained(seen, factor.get()))
          continue;
        seen.push_back(factor.get());
        if (factor->kind != Kind::Name)
          pending.append({factor->second, factor->first});
        else if (Dim name = toDim(factor); !llvm::is_contained(names, name))
          names.push_back(name);
      }
    }
  }
  return names;
}

} // namespace ingot
