#include "passes/rows/Algebra.h"

using llvm::ArrayRef;

namespace ingot::rows {

/// An index is its row's or is dropped, so more cases than a few prove nothing.
constexpr size_t kMaxCases = 4;

Algebra::Algebra(const Facts &facts, Dims extents) : facts(facts) {
  Shape sizes(extents);
  sizes.push_back(facts.batch);
  for (const Dim &size : sizes)
    for (const Dim &name : namesIn(size))
      if (name.lowest() == 0 && divides(name, size))
        positiveSizes[name.name()] = Dim::named(name.name(), 1, name.highest());
  ownRow = anyBelow(facts.batch, /*isLocal=*/false);
}

Dim Algebra::withPositiveSizes(const Dim &formula) const {
  if (positiveSizes.empty())
    return formula;
  return formula.substitute([&](const Dim &name) {
    auto found = positiveSizes.find(name.name());
    return found == positiveSizes.end() ? name : found->second;
  });
}

Dim Algebra::anyBelow(const Dim &count, bool isLocal) {
  Dim name = Dim::named("#" + std::to_string(madeNames++), 0, withPositiveSizes(count) - 1);
  if (!isLocal)
    globalNames.push_back(name);
  return name;
}

bool Algebra::holds(const Condition &condition) const {
  return always(withPositiveSizes(condition.slack()) >= 0);
}

bool Algebra::isAtMost(const std::optional<Dim> &lhs, const std::optional<Dim> &rhs) const {
  return lhs && rhs && holds(*lhs <= *rhs);
}

bool Algebra::isLocal(const Dim &formula) const {
  return llvm::none_of(namesIn(formula), [&](const Dim &name) {
    return facts.countsRows(name) || llvm::is_contained(globalNames, name);
  });
}

bool Algebra::isLocal(ArrayRef<Element> cases) const {
  return llvm::all_of(cases, [&](const Element &one) { return one.isLocal && isLocal(one.base); });
}

std::pair<Dim, Dim> Algebra::divide(const Dim &dividend, const Dim &divisor) const {
  auto [quotient, rest] = splitMultiple(dividend, divisor);
  // A position that counts back from the end of a row has one divisor too many in `quotient`.
  for (int64_t borrowed : {0, 1})
    if (Dim left = rest + borrowed * divisor; holds(left >= 0) && holds(left < divisor))
      return {quotient - borrowed, left};
  return {quotient + rest / divisor, rest % divisor};
}

std::optional<Dim> Algebra::toFormula(const Element &element) {
  if (!element.low || !element.high)
    return std::nullopt;
  return element.base + *element.low + anyBelow(*element.high - *element.low + 1, element.isLocal);
}

std::optional<Dim> Algebra::placeInRow(const Dim &position, const Dim &inner) const {
  auto [line, within] = divide(position, inner);
  auto [outer, offset] = splitMultiple(line - ownRow, facts.batch);
  return offset == 0 ? std::optional(outer * inner + within) : std::nullopt;
}

template <typename Combine>
static std::optional<Dim> both(const std::optional<Dim> &a, const std::optional<Dim> &b,
                               Combine combine) {
  return a && b ? std::optional<Dim>(combine(*a, *b)) : std::nullopt;
}

static Dim smaller(const Dim &a, const Dim &b) { return minimum(a, b); }
static Dim larger(const Dim &a, const Dim &b) { return maximum(a, b); }

static Element negated(const Element &x) {
  return {-x.base, both(0, x.high, std::minus()), both(0, x.low, std::minus()), x.isLocal};
}

/// The same element, with the difference of the bases moved into the remainder.
static Element rebased(const Element &x, const Dim &base) {
  return {base, both(x.least(), base, std::minus()), both(x.most(), base, std::minus()), x.isLocal};
}

static Element added(const Element &a, const Element &b) {
  return {a.base + b.base, both(a.low, b.low, std::plus()), both(a.high, b.high, std::plus())};
}

/// Data that is large enough to wrap around has no bounds afterwards.
static Element wrapped(Element x) {
  if (!x.low || !x.high || !llvm::isInt<32>(x.low->lowest()) || !llvm::isInt<32>(x.high->highest()))
    x.low = x.high = std::nullopt;
  return x;
}

Element Algebra::multiply(const Element &lhs, const Element &rhs) {
  if (lhs.isExact() && !rhs.isExact())
    return multiply(rhs, lhs);
  if (rhs.isExact() && isLocal(rhs.base) && holds(rhs.base >= 0))
    return {lhs.base * rhs.base, both(lhs.low, rhs.base, std::multiplies()),
            both(lhs.high, rhs.base, std::multiplies())};
  std::optional<Dim> formula = both(toFormula(lhs), toFormula(rhs), std::multiplies());
  return formula ? Element{*formula} : Element::unknown(isLocal({lhs, rhs}));
}

Element Algebra::divide(const Element &lhs, const Element &rhs, bool wantsRemainder) {
  Element result = Element::unknown(isLocal({lhs, rhs}));
  if (!rhs.isExact() || !holds(rhs.base > 0))
    return result;
  // The op rounds towards zero.
  bool roundsDown = isAtMost(0, lhs.least());
  if (std::optional<Dim> dividend = roundsDown ? toFormula(lhs) : std::nullopt) {
    auto [quotient, remainder] = divide(*dividend, rhs.base);
    return {wantsRemainder ? remainder : quotient};
  }
  if (wantsRemainder) {
    result.low = roundsDown ? 0 : 1 - rhs.base;
    result.high = rhs.base - 1;
  }
  return result;
}

Element Algebra::lesser(const Element &lhs, const Element &rhs) const {
  if (isAtMost(lhs.most(), rhs.least()))
    return lhs;
  if (isAtMost(rhs.most(), lhs.least()))
    return rhs;
  Element other = rebased(rhs, lhs.base);
  std::optional<Dim> high = both(lhs.high, other.high, smaller);
  if (!high)
    high = lhs.high ? lhs.high : other.high;
  return {lhs.base, both(lhs.low, other.low, smaller), high, isLocal(lhs.base - rhs.base)};
}

Element Algebra::apply(Binary function, const Element &lhs, const Element &rhs) {
  switch (function) {
  case Binary::Add:
    return wrapped(added(lhs, rhs));
  case Binary::Sub:
    return wrapped(added(lhs, negated(rhs)));
  case Binary::Mul:
    return wrapped(multiply(lhs, rhs));
  case Binary::Div:
  case Binary::Rem:
    return divide(lhs, rhs, function == Binary::Rem);
  case Binary::Min:
    return lesser(lhs, rhs);
  case Binary::Max:
    return negated(lesser(negated(lhs), negated(rhs)));
  default:
    return Element::unknown(isLocal({lhs, rhs}));
  }
}

Cases Algebra::apply(Binary function, const Cases &lhs, const Cases &rhs) {
  Cases results;
  for (const Element &a : lhs) {
    for (const Element &b : rhs) {
      results.push_back(apply(function, a, b));
      results.back().isLocal &= a.isLocal && b.isLocal;
    }
  }
  return merge(results);
}

Cases Algebra::compare(Comparison relation, const Cases &lhs, const Cases &rhs) const {
  using enum Comparison;
  Cases results;
  for (const Element &a : lhs) {
    for (const Element &b : rhs) {
      Element gap = added(a, negated(b));
      std::array<std::pair<bool, bool>, 3> outcomes = {
          {{!isAtMost(0, gap.least()), relation == Lt || relation == Le || relation == Ne},
           {!isAtMost(1, gap.least()) && !isAtMost(gap.most(), -1),
            relation == Le || relation == Eq || relation == Ge},
           {!isAtMost(gap.most(), 0), relation == Gt || relation == Ge || relation == Ne}}};
      bool mayHold = llvm::is_contained(outcomes, std::pair(true, true));
      bool mayFail = llvm::is_contained(outcomes, std::pair(true, false));
      results.push_back(mayHold && mayFail ? Element{0, 0, 1, isLocal(gap.base)}
                                           : Element{mayHold ? 1 : 0});
      results.back().isLocal &= a.isLocal && b.isLocal;
    }
  }
  return merge(results);
}

Cases Algebra::merge(const Cases &cases) const {
  Cases merged;
  for (const Element &next : cases) {
    auto *near =
        llvm::find_if(merged, [&](const Element &one) { return isLocal(one.base - next.base); });
    if (near == merged.end()) {
      merged.push_back(next);
      continue;
    }
    Element other = rebased(next, near->base);
    *near = {near->base, both(near->low, other.low, smaller), both(near->high, other.high, larger),
             near->isLocal && next.isLocal};
  }
  if (merged.size() > kMaxCases)
    return {Element::unknown(false)};
  for (Element &one : merged)
    if (one.low && one.low == one.high)
      one = {one.base + *one.low, 0, 0, one.isLocal || merged.size() == 1};
  return merged;
}

} // namespace ingot::rows
