// Sizes as text. Without bounds, a formula is also a C expression, given a `max`.

#include "dialect/dim/Polynomial.h"

#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;

namespace ingot {

using namespace dim;

static std::string print(const Dim &size, bool hasBounds);

static std::string printOperand(const Dim &size, bool hasBounds) {
  std::string text = print(size, hasBounds);
  return size.isFixed() || !size.name().empty() ? text : "(" + text + ")";
}

static std::string print(const Symbol &symbol, bool hasBounds, bool isAlone) {
  if (symbol.kind == Symbol::Kind::Excess)
    return "max(" + print(symbol.first, hasBounds) + ", 0)";
  if (symbol.kind == Symbol::Kind::Quotient) {
    std::string text =
        printOperand(symbol.first, hasBounds) + " / " + printOperand(symbol.second, hasBounds);
    return isAlone ? text : "(" + text + ")";
  }
  if (!hasBounds)
    return symbol.name;
  return symbol.name + "<" + print(symbol.first, true) + ".." + print(symbol.second, true) + ">";
}

static std::string print(const Dim &size, bool hasBounds) {
  if (size.isFixed())
    return std::to_string(size.value());
  Terms all(llvm::reverse(termsOf(size))), terms;
  all.push_back({constantOf(size), {}});
  llvm::copy_if(all, std::back_inserter(terms),
                [](const Term &term) { return term.coefficient > 0; });
  llvm::copy_if(all, std::back_inserter(terms),
                [](const Term &term) { return term.coefficient < 0; });

  std::string text;
  for (const Term &term : terms) {
    llvm::SmallVector<std::string> parts;
    if (std::abs(term.coefficient) != 1 || term.factors.empty())
      parts.push_back(std::to_string(std::abs(term.coefficient)));
    bool isAlone = parts.size() + term.factors.size() == 1;
    for (const SymbolRef &factor : llvm::reverse(term.factors))
      parts.push_back(print(*factor, hasBounds, isAlone));
    if (term.coefficient < 0)
      text += text.empty() ? "-" : " - ";
    else if (!text.empty())
      text += " + ";
    text += llvm::join(parts, " * ");
  }
  return text;
}

std::string toString(const Dim &size) { return print(size, false); }

std::string toString(Dims shape) {
  auto sizes = llvm::map_to_vector(shape, [](const Dim &size) -> std::string {
    return size.isFixed() && size.value() < 0 ? "?" : toString(size);
  });
  return "[" + llvm::join(sizes, ",") + "]";
}

std::string toStringWithBounds(Dims sizes) {
  return llvm::join(llvm::map_to_vector(sizes, [](const Dim &size) { return print(size, true); }),
                    ", ");
}

namespace {
/// After an error it reads on, harmlessly, and gives nothing in the end.
class Parser {
public:
  explicit Parser(StringRef text) : text(text) {}

  std::optional<Shape> list() {
    Shape sizes = {sum()};
    while (accept(","))
      sizes.push_back(sum());
    return hasFailed || !text.trim().empty() ? std::nullopt : std::optional(sizes);
  }

private:
  bool accept(StringRef token) {
    text = text.ltrim();
    return !hasFailed && text.consume_front(token);
  }
  void expect(StringRef token) { hasFailed |= !accept(token); }
  Dim sumBefore(StringRef token) {
    Dim size = sum();
    expect(token);
    return size;
  }

  Dim sum() {
    Dim total = accept("-") ? -term() : term();
    while (true) {
      if (accept("+"))
        total += term();
      else if (accept("-"))
        total -= term();
      else
        return total;
    }
  }

  Dim term() {
    Dim total = factor();
    while (true) {
      if (accept("*"))
        total *= factor();
      else if (accept("/"))
        total /= factor();
      else
        return total;
    }
  }

  Dim factor() {
    if (accept("("))
      return sumBefore(")");
    if (accept("max(")) {
      Dim first = sumBefore(",");
      return maximum(first, sumBefore(")"));
    }
    if (uint64_t number = 0; !text.consumeInteger(10, number))
      return number;
    StringRef name =
        text.take_while([](char c) { return llvm::isAlnum(c) || c == '_' || c == '$'; });
    text = text.drop_front(name.size());
    expect("<");
    if (hasFailed)
      return 0;
    Dim lowest = sumBefore(".."), limit = sumBefore(">");
    hasFailed |= name.empty() || !lowest.isFixed() || lowest.value() < 0;
    return hasFailed ? 0 : Dim::named(name, lowest.value(), limit);
  }

  StringRef text;
  bool hasFailed = false;
};
} // namespace

std::optional<Shape> parseSizes(StringRef text) { return Parser(text).list(); }

} // namespace ingot
