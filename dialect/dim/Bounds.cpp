// Bounds and proofs.
//
// Intervals alone lose what terms have in common: they cannot see that `2 * (n / 2) <= n`. So the
// deepest symbol is replaced by formulas that bound it, here `n / 2` by `n` over two, and what is
// left cancels. Each replacement is sound, and a budget ends the search.
//
// Multiplied out, a product of lengths such as `min(n, 48)` has too many terms for that. But it is
// a simple formula on either side of 48, so the range of `n` is then cut there.

#include "dialect/dim/Polynomial.h"

#include "llvm/Support/MathExtras.h"

namespace ingot {

using namespace dim;
using Kind = Symbol::Kind;

namespace {

/// The least value if every symbol could vary by itself.
int64_t intervalBound(const Dim &size) {
  int64_t gains = constantOf(size), losses = 0;
  for (const Term &term : termsOf(size)) {
    int64_t value = term.coefficient;
    for (const SymbolRef &factor : term.factors)
      value = multiply(value, term.coefficient > 0 ? factor->lowest : factor->highest);
    (value > 0 ? gains : losses) = add(value > 0 ? gains : losses, value);
  }
  return losses <= -kLargest ? -kLargest : add(gains, losses);
}

int64_t leastSample(const Dim &size) { return std::min(sampleOf(size, 0), sampleOf(size, 1)); }

/// One of the deepest symbols. A maximum that is subtracted goes first, since nothing is lost by
/// trying each of its arms.
const Symbol &nextSymbolOf(const Dim &size) {
  const Symbol &first = *termsOf(size).front().factors.front();
  for (const Term &term : termsOf(size))
    if (const Symbol &symbol = *term.factors.front();
        symbol.depth == first.depth && symbol.kind == Kind::Excess && term.coefficient < 0)
      return symbol;
  return first;
}

/// Replaces each power of a symbol, but not inside other symbols.
Dim replaceAll(const Dim &size, const Symbol &symbol, const Dim &value) {
  auto [slope, rest] = factorOut(size, symbol);
  return slope == 0 ? rest : replaceAll(slope, symbol, value) * value + rest;
}

class BoundSearch {
public:
  /// No value of `size` is less than the result. The search stops once it has reached `goal`.
  int64_t lowerBound(const Dim &size, int64_t goal) {
    goal = std::min(goal, leastSample(size));
    int64_t bound = intervalBound(size);
    if (bound >= goal || size.isFixed() || budget <= 0)
      return bound;
    budget -= std::ssize(termsOf(size));

    // Dividing lets a bound round up further.
    Dim terms = Polynomial::withConstant(size, 0);
    if (int64_t factor = commonFactor(terms); factor > 1 && factor < kUnbounded) {
      Dim part = splitMultiple(terms, factor).first;
      int64_t least =
          lowerBound(part, llvm::divideCeilSigned(add(goal, -constantOf(size)), factor));
      least = multiply(least, factor);
      return least <= -kLargest ? bound : std::max(bound, add(least, constantOf(size)));
    }

    // The size is linear in one factor of each term, so it is least at an end of that factor.
    const Symbol &symbol = nextSymbolOf(size);
    auto [slope, rest] = factorOut(size, symbol);
    if (symbol.kind == Kind::Excess && factorOut(slope, symbol).first != 0) {
      // Replacing one factor at a time would lose that the square of a minimum is a square.
      bound = std::max(bound, std::min(lowerBound(replaceAll(size, symbol, symbol.first), goal),
                                       lowerBound(replaceAll(size, symbol, 0), goal)));
      if (bound >= goal)
        return bound;
    }
    Line line{slope, rest, goal};
    bool rises = isNotNegative(slope), falls = !rises && isNotNegative(-slope);
    int64_t least = falls ? kLargest : atLowEnd(line, symbol);
    if (!rises && least > bound)
      least = std::min(least, atHighEnd(line, symbol));
    bound = std::max(bound, least);
    return bound < 0 && goal >= 0 && isNotNegativeProduct(size, slope) ? 0 : bound;
  }

  bool isNotNegative(const Dim &size) { return leastSample(size) >= 0 && lowerBound(size, 0) >= 0; }

private:
  /// `slope * symbol + rest`
  struct Line {
    Dim slope, rest;
    int64_t goal;
  };

  /// Whether the size has a factor in common with its slope, and neither part is negative.
  bool isNotNegativeProduct(const Dim &size, const Dim &slope) {
    if (slope.isFixed())
      return false;
    Dim factor = splitMultiple(slope, commonFactor(slope)).first;
    auto [other, left] = splitMultiple(size, factor);
    return left == 0 && ((isNotNegative(factor) && isNotNegative(other)) ||
                         (isNotNegative(-factor) && isNotNegative(-other)));
  }

  /// A bound on the line at `numerator / denominator`.
  int64_t at(const Line &line, const Dim &numerator, int64_t denominator = 1) {
    int64_t goal = add(multiply(add(line.goal, -1), denominator), 1);
    int64_t bound = lowerBound(line.slope * numerator + line.rest * denominator, goal);
    return bound <= -kLargest ? bound : llvm::divideCeilSigned(bound, denominator);
  }

  /// The same for a positive formula as the denominator, which helps only if it cancels.
  int64_t atQuotient(const Line &line, const Dim &numerator, const Dim &denominator) {
    if (denominator.isFixed())
      return at(line, numerator, denominator.value());
    auto [slope, left] = splitMultiple(line.slope, denominator);
    return left == 0 ? at({slope, line.rest, line.goal}, numerator) : -kLargest;
  }

  /// `max(x, 0)` is at least any fraction of `x`. This takes the one that cancels `x` in the rest,
  /// which shows that `2 * max(x, 0) - x` is not negative.
  int64_t betweenArms(const Line &line, const Dim &x) {
    int64_t scale = std::abs(termsOf(x).front().coefficient);
    Dim share = splitMultiple(line.rest * -scale, x).first, spare = line.slope * scale - share;
    if (share != 0 && spare != 0 && isNotNegative(share) && isNotNegative(spare))
      return at({share, line.rest, line.goal}, x, scale);
    return -kLargest;
  }

  /// Falls back on a number, where a formula has not reached the goal.
  int64_t orAt(int64_t bound, const Line &line, int64_t number) {
    return bound >= line.goal ? bound : std::max(bound, at(line, number));
  }

  int64_t atLowEnd(const Line &line, const Symbol &symbol) {
    int64_t bound = -kLargest;
    if (symbol.kind == Kind::Excess)
      bound = at(line, symbol.first);
    else if (symbol.kind == Kind::Quotient)
      bound = atQuotient(line, symbol.first - symbol.second + 1, symbol.second);
    bound = orAt(bound, line, symbol.lowest);
    if (symbol.kind == Kind::Excess && bound < line.goal)
      bound = std::max(bound, betweenArms(line, symbol.first));
    if (symbol.kind == Kind::Excess && bound < line.goal)
      bound = std::max(bound, at(line, symbol.first, 2));
    return bound;
  }

  int64_t atHighEnd(const Line &line, const Symbol &symbol) {
    int64_t bound = -kLargest;
    if (symbol.kind == Kind::Excess)
      bound = std::min(at(line, symbol.first), at(line, 0));
    else if (symbol.kind == Kind::Quotient && divides(symbol.second, line.slope))
      bound = atQuotient(line, symbol.first, symbol.second);
    else if (symbol.kind == Kind::Quotient)
      bound = at(line, symbol.first, std::max<int64_t>(symbol.second.lowest(), 1));
    else if (!symbol.second.isFixed())
      bound = at(line, symbol.second);
    return orAt(bound, line, symbol.highest);
  }

  /// In terms visited: a few milliseconds. The formulas of real models take a small part of it.
  int64_t budget = 2000;
};

/// The name that the size follows from alone, if the size never falls as that grows.
const Symbol *findRisingName(const Dim &size) {
  llvm::ArrayRef<Term> terms = termsOf(size);
  if (terms.size() != 1 || terms[0].coefficient < 0 || terms[0].factors.size() != 1)
    return nullptr;
  const Symbol &symbol = *terms[0].factors[0];
  if (symbol.kind == Kind::Name)
    return &symbol;
  return symbol.kind == Kind::Quotient && symbol.second.isFixed() ? findRisingName(symbol.first)
                                                                  : nullptr;
}

/// A maximum anywhere in the size that has one arm up to some value of a name, and the other after.
const Symbol *findKink(const Dim &size) {
  for (const Term &term : termsOf(size)) {
    for (const SymbolRef &factor : term.factors) {
      if (factor->kind == Kind::Excess && findRisingName(factor->first))
        return factor.get();
      if (const Symbol *inner = findKink(factor->first))
        return inner;
    }
  }
  return nullptr;
}

/// A lower bound from the two sides of a kink, if the size is a product that has one.
int64_t boundBySides(const Dim &size) {
  bool isProduct =
      llvm::any_of(termsOf(size), [](const Term &term) { return term.factors.size() > 1; });
  const Symbol *kink = isProduct ? findKink(size) : nullptr;
  if (!kink)
    return -kLargest;
  const Symbol &symbol = *findRisingName(kink->first);
  auto values = llvm::seq(symbol.lowest, symbol.highest + 1);
  int64_t cut = *llvm::partition_point(values, [&](int64_t value) {
    return kink->first.substitute([&](const Dim &) { return value; }).value() <= 0;
  });
  if (cut == symbol.lowest || cut > symbol.highest)
    return -kLargest;
  auto boundWithin = [&](int64_t lowest, int64_t highest) {
    Dim whole = toDim(&symbol), part = Dim::named(symbol.name, lowest, highest);
    return size.substitute([&](const Dim &name) { return name == whole ? part : name; }).lowest();
  };
  return std::min(boundWithin(symbol.lowest, cut - 1), boundWithin(cut, symbol.highest));
}

/// No value of `size` is less than the result, which need not be better than `goal`.
int64_t findLowerBound(const Dim &size, int64_t goal) {
  int64_t bound = BoundSearch().lowerBound(size, goal);
  return bound >= std::min(goal, leastSample(size)) ? bound : std::max(bound, boundBySides(size));
}

/// The lower bound of `sign` times the terms of a size, which `cache` keeps.
int64_t boundOfTerms(const Dim &size, int64_t sign, std::atomic<int64_t> &cache) {
  if (cache == Polynomial::kNotFound)
    cache = findLowerBound(Polynomial::withConstant(size, 0) * sign, kLargest);
  return cache;
}

} // namespace

int64_t Dim::lowest() const {
  return isFixed() ? constant : add(constant, boundOfTerms(*this, 1, polynomial->lowest));
}

int64_t Dim::highest() const {
  return isFixed() ? constant : add(constant, -boundOfTerms(*this, -1, polynomial->highest));
}

static Dim boundOf(const Symbol &symbol, Dims known) {
  if (symbol.kind == Kind::Name)
    return symbol.second.boundIn(known);
  Dim first = symbol.first.boundIn(known);
  return symbol.kind == Kind::Excess ? maximum(first, 0) : first / symbol.second.lowest();
}

Dim Dim::boundIn(Dims known) const {
  auto isKnown = [&](const Dim &name) { return llvm::is_contained(known, name); };
  for (const Term &term : termsOf(*this)) {
    for (const SymbolRef &factor : term.factors) {
      if (llvm::all_of(namesIn(toDim(factor)), isKnown))
        continue;
      auto [slope, rest] = factorOut(*this, *factor);
      if (!always(slope >= 0) && !always(slope <= 0))
        return highest();
      Dim end = always(slope >= 0) ? boundOf(*factor, known) : factor->lowest;
      return minimum((slope * end + rest).boundIn(known), highest());
    }
  }
  return *this;
}

//===------------------------------------------------------------------------------------------===//
// Conditions
//===------------------------------------------------------------------------------------------===//

Condition Condition::isNotNegative(Dim size) {
  Condition condition = true;
  condition.margin = std::move(size);
  return condition;
}

Dim Condition::indicator() const { return minimum(maximum(margin + 1, 0), 1); }

bool always(const Condition &condition) {
  const Dim &slack = condition.slack();
  if (slack.isFixed())
    return slack.value() >= 0;
  return leastSample(slack) >= 0 && findLowerBound(slack, 0) >= 0;
}

Condition operator<=(const Dim &lhs, const Dim &rhs) {
  if (lhs.isFixed() && rhs.isFixed())
    return lhs.value() <= rhs.value();
  return Condition::isNotNegative(rhs - lhs);
}

Condition operator<(const Dim &lhs, const Dim &rhs) { return !(rhs <= lhs); }
Condition equal(const Dim &lhs, const Dim &rhs) { return (lhs <= rhs) & (rhs <= lhs); }

Condition operator!(const Condition &condition) {
  return Condition::isNotNegative(-1 - condition.slack());
}

Condition operator&(const Condition &lhs, const Condition &rhs) {
  if (always(lhs) || never(rhs))
    return rhs;
  if (always(rhs) || never(lhs))
    return lhs;
  return Condition::isNotNegative(minimum(lhs.slack(), rhs.slack()));
}

Condition operator|(const Condition &lhs, const Condition &rhs) { return !((!lhs) & (!rhs)); }

} // namespace ingot
