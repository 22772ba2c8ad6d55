// Sums and products in normal form, and taking them apart.

#include "dialect/dim/Polynomial.h"

#include "llvm/ADT/StableHashing.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

using PolynomialInfo = llvm::IntrusiveRefCntPtrInfo<const ingot::dim::Polynomial>;
void PolynomialInfo::retain(const ingot::dim::Polynomial *polynomial) { polynomial->Retain(); }
void PolynomialInfo::release(const ingot::dim::Polynomial *polynomial) { polynomial->Release(); }

namespace ingot {
namespace dim {

int64_t add(int64_t lhs, int64_t rhs) {
  int64_t sum = 0;
  return !llvm::AddOverflow(lhs, rhs, sum) ? sum : lhs < 0 ? -kLargest : kLargest;
}

int64_t multiply(int64_t lhs, int64_t rhs) {
  int64_t product = 0;
  if (llvm::MulOverflow(lhs, rhs, product))
    return (lhs < 0) != (rhs < 0) ? -kLargest : kLargest;
  return product;
}

static uint64_t hashOf(const Polynomial &polynomial) {
  uint64_t hash = polynomial.hash;
  if (hash != 0)
    return hash;
  for (const Term &term : polynomial.terms) {
    hash = llvm::stable_hash_combine(hash, term.coefficient);
    for (const SymbolRef &factor : term.factors)
      hash = llvm::stable_hash_combine(hash, factor->hash);
  }
  return polynomial.hash = hash;
}

/// It is the same in every run, since it decides the order of terms.
static uint64_t hashOf(const Dim &size) {
  return llvm::stable_hash_combine(static_cast<uint64_t>(constantOf(size)),
                                   size.isFixed() ? 0 : hashOf(*Polynomial::of(size)));
}

Symbol::Symbol(Kind kind, Dim lhs, Dim rhs, llvm::StringRef name)
    : kind(kind), first(std::move(lhs)), second(std::move(rhs)), name(name) {
  hash = llvm::stable_hash_combine(static_cast<uint64_t>(kind), hashOf(first), hashOf(second),
                                   llvm::xxh3_64bits(name));
  for (const Dim *part : {&first, &second})
    if (!part->isFixed())
      depth = std::max(depth, termsOf(*part).front().factors.front()->depth + 1);
  isBounded = first.isBounded() && second.isBounded() && second != kUnbounded;
  switch (kind) {
  case Kind::Name:
    lowest = first.value();
    highest = second.highest();
    samples = {lowest, sampleOf(second, 1)};
    break;
  case Kind::Quotient:
    lowest = std::max<int64_t>(first.lowest(), 0) / second.highest();
    highest = first.highest() / std::max<int64_t>(second.lowest(), 1);
    for (size_t sample : {0, 1})
      samples[sample] = sampleOf(first, sample) / sampleOf(second, sample);
    break;
  case Kind::Excess:
    highest = first.highest();
    for (size_t sample : {0, 1})
      samples[sample] = std::max<int64_t>(sampleOf(first, sample), 0);
    break;
  }
}

static bool isSame(const Symbol &a, const Symbol &b) {
  return &a == &b || (a.hash == b.hash && a.kind == b.kind && a.name == b.name &&
                      a.first == b.first && a.second == b.second);
}

static bool comesFirst(const SymbolRef &a, const SymbolRef &b) {
  return a != b && std::tie(a->depth, a->name, a->hash) > std::tie(b->depth, b->name, b->hash);
}

static bool areAlike(const Term &a, const Term &b) {
  return llvm::equal(a.factors, b.factors,
                     [](const SymbolRef &x, const SymbolRef &y) { return isSame(*x, *y); });
}

static bool leads(const Term &a, const Term &b) {
  for (auto [x, y] : llvm::zip(a.factors, b.factors))
    if (!isSame(*x, *y))
      return comesFirst(x, y);
  return a.factors.size() > b.factors.size();
}

llvm::ArrayRef<Term> Polynomial::termsOf(const Dim &size) {
  return size.isFixed() ? llvm::ArrayRef<Term>() : size.polynomial->terms;
}

Dim Polynomial::withConstant(Dim size, int64_t constant) {
  size.constant = constant;
  return size;
}

Dim Polynomial::inOrder(Terms terms, int64_t constant) {
  Dim size = constant;
  if (terms.empty())
    return size;
  auto polynomial = llvm::makeIntrusiveRefCnt<Polynomial>();
  polynomial->terms = std::move(terms);
  size.polynomial = std::move(polynomial);
  return size;
}

Dim Polynomial::sum(Terms terms, int64_t constant) {
  llvm::SmallVector<Term *, 16> order(llvm::make_pointer_range(terms));
  std::ranges::sort(order, [](const Term *a, const Term *b) { return leads(*a, *b); });
  Terms merged;
  merged.reserve(terms.size());
  for (Term *term : order) {
    if (term->factors.empty())
      constant = add(constant, term->coefficient);
    else if (!merged.empty() && areAlike(merged.back(), *term))
      merged.back().coefficient = add(merged.back().coefficient, term->coefficient);
    else
      merged.push_back(std::move(*term));
    if (!merged.empty() && merged.back().coefficient == 0)
      merged.pop_back();
  }
  return inOrder(std::move(merged), constant);
}

/// With the constant as a term that has no factors.
static Terms allTermsOf(const Dim &size) {
  Terms terms(termsOf(size));
  if (constantOf(size) != 0)
    terms.push_back({constantOf(size), {}});
  return terms;
}

/// Divides the term by `symbol`, if that is one of its factors.
static bool removeFactor(Term &term, const Symbol &symbol) {
  auto *found =
      llvm::find_if(term.factors, [&](const SymbolRef &factor) { return isSame(*factor, symbol); });
  if (found == term.factors.end())
    return false;
  term.factors.erase(found);
  return true;
}

const Symbol *soleSymbolOf(const Dim &size) {
  llvm::ArrayRef<Term> terms = termsOf(size);
  bool isSole = terms.size() == 1 && terms[0].coefficient == 1 && terms[0].factors.size() == 1;
  return isSole ? terms[0].factors[0].get() : nullptr;
}

std::pair<Dim, Dim> factorOut(const Dim &size, const Symbol &symbol) {
  Terms with, without;
  for (Term &term : allTermsOf(size))
    (removeFactor(term, symbol) ? with : without).push_back(std::move(term));
  return {Polynomial::sum(std::move(with)), Polynomial::sum(std::move(without))};
}

int64_t commonFactor(const Dim &size, int64_t start) {
  for (const Term &term : termsOf(size))
    start = std::gcd(start, term.coefficient);
  return std::gcd(start, constantOf(size));
}

int64_t sampleOf(const Dim &size, size_t sample) {
  int64_t total = constantOf(size);
  for (const Term &term : termsOf(size)) {
    int64_t value = term.coefficient;
    for (const SymbolRef &factor : term.factors)
      value = multiply(value, factor->samples[sample]);
    total = add(total, value);
  }
  return total;
}

/// `term / divisor`, if nothing is left over.
static std::optional<Term> divideTerm(Term term, const Term &divisor) {
  if (term.coefficient == Polynomial::kNotFound || term.coefficient % divisor.coefficient != 0 ||
      !llvm::all_of(divisor.factors,
                    [&](const SymbolRef &factor) { return removeFactor(term, *factor); }))
    return std::nullopt;
  term.coefficient /= divisor.coefficient;
  return term;
}

} // namespace dim

using namespace dim;

bool Dim::operator==(const Dim &other) const {
  if (constant != other.constant || polynomial == other.polynomial)
    return constant == other.constant;
  return polynomial && other.polynomial &&
         llvm::equal(polynomial->terms, other.polynomial->terms, [](const Term &a, const Term &b) {
           return a.coefficient == b.coefficient && areAlike(a, b);
         });
}

llvm::hash_code hash_value(const Dim &size) { return hashOf(size); }
llvm::hash_code hash_value(const Shape &shape) { return llvm::hash_combine_range(shape); }

/// `size + other * factor`. Schedules do this so often that its shortcuts show in the compile time.
static Dim addMultiple(const Dim &size, const Dim &other, int64_t factor) {
  int64_t constant = add(constantOf(size), multiply(constantOf(other), factor));
  if (other.isFixed() || factor == 0)
    return Polynomial::withConstant(size, constant);
  if (size.isFixed() && factor == 1)
    return Polynomial::withConstant(other, constant);
  if (Polynomial::of(size) == Polynomial::of(other) && factor == -1)
    return constant;
  // Both are in order, so one pass merges them.
  llvm::ArrayRef<Term> left = termsOf(size);
  Terms terms;
  terms.reserve(left.size() + termsOf(other).size());
  for (const Term &term : termsOf(other)) {
    while (!left.empty() && leads(left.front(), term))
      terms.push_back(left.consume_front());
    int64_t coefficient = multiply(term.coefficient, factor);
    if (!left.empty() && areAlike(left.front(), term))
      coefficient = add(coefficient, left.consume_front().coefficient);
    if (coefficient != 0)
      terms.emplace_back(term).coefficient = coefficient;
  }
  llvm::append_range(terms, left);
  return Polynomial::inOrder(std::move(terms), constant);
}

Dim operator*(const Dim &lhs, const Dim &rhs) {
  if (lhs.isFixed() && rhs.isFixed())
    return multiply(constantOf(lhs), constantOf(rhs));
  if (lhs.isFixed() || rhs.isFixed())
    return lhs.isFixed() ? addMultiple(0, rhs, lhs.value()) : addMultiple(0, lhs, rhs.value());
  Terms terms, right = allTermsOf(rhs);
  for (const Term &a : allTermsOf(lhs)) {
    for (const Term &b : right) {
      Term &term = terms.emplace_back(multiply(a.coefficient, b.coefficient));
      std::ranges::merge(a.factors, b.factors, std::back_inserter(term.factors), comesFirst);
    }
  }
  return Polynomial::sum(std::move(terms));
}

Dim operator-(const Dim &size) { return size * -1; }
Dim operator+(const Dim &lhs, const Dim &rhs) { return addMultiple(lhs, rhs, 1); }
Dim operator-(const Dim &lhs, const Dim &rhs) { return addMultiple(lhs, rhs, -1); }

Dim &Dim::operator+=(const Dim &other) { return *this = *this + other; }
Dim &Dim::operator-=(const Dim &other) { return *this = *this - other; }
Dim &Dim::operator*=(const Dim &other) { return *this = *this * other; }
Dim &Dim::operator/=(const Dim &other) { return *this = *this / other; }

Dim product(Dims sizes) {
  Dim total = 1;
  for (const Dim &size : sizes)
    total *= size;
  return total;
}

/// Long division. Each step removes one term and adds only terms that come after it, so it ends.
std::pair<Dim, Dim> splitMultiple(const Dim &size, const Dim &divisor) {
  if (divisor == 0)
    return {0, size};
  Term leading = divisor.isFixed() ? Term{divisor.value()} : termsOf(divisor).front();
  if (size.isFixed()) {
    std::optional<Term> step = divideTerm({size.value()}, leading);
    return step ? std::pair<Dim, Dim>(step->coefficient, 0) : std::pair<Dim, Dim>(0, size);
  }
  if (divisor.isFixed() || (termsOf(divisor).size() == 1 && constantOf(divisor) == 0)) {
    // A single term adds none.
    Terms whole, rest;
    for (Term &term : allTermsOf(size)) {
      std::optional<Term> quotient = divideTerm(term, leading);
      (quotient ? whole : rest).push_back(std::move(quotient ? *quotient : term));
    }
    return {Polynomial::sum(std::move(whole)), Polynomial::sum(std::move(rest))};
  }
  Dim whole, rest, left = size;
  while (left != 0) {
    Term term = left.isFixed() ? Term{left.value()} : termsOf(left).front();
    if (std::optional<Term> quotient = divideTerm(term, leading)) {
      Dim step = Polynomial::sum({*quotient});
      whole += step;
      left -= step * divisor;
    } else {
      Dim step = Polynomial::sum({term});
      rest += step;
      left = left.isFixed() ? 0 : left - step;
    }
  }
  return {whole, rest};
}

} // namespace ingot
