#include "codegen/Identifiers.h"

#include "codegen/Interface.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Format.h"

using namespace llvm;

namespace ingot {
namespace {

/// The keywords of C and C++, and the lower-case macros of compilers and standard headers.
constexpr StringLiteral kReserved =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await "
    "co_return co_yield compl complex concept const const_cast consteval constexpr constinit "
    "continue contract_assert decltype default delete do double dynamic_cast else enum errno "
    "explicit export extern false float for friend goto i386 if imaginary inline int linux long "
    "math_errhandling mutable namespace new noexcept noreturn not not_eq nullptr operator or or_eq "
    "private protected public register reinterpret_cast requires restrict return short signed "
    "sizeof static static_assert static_cast std stderr stdin stdout struct switch template this "
    "thread_local throw true try typedef typeid typename typeof typeof_unqual union unix unsigned "
    "using virtual void volatile while xor xor_eq";

/// What follows `NAME_` in the types and functions that every header has.
constexpr StringLiteral kOwnNames = "argument_shape call call_sized cl_finish cl_tune create "
                                    "destroy instance interface last_error memory_size model "
                                    "read_variable reset sizes write_variable";

} // namespace

bool isReserved(StringRef word) {
  return word.ends_with("_t") || word.starts_with("ingot_") ||
         is_contained(split(kReserved, ' '), word);
}

bool isIdentifier(StringRef text) {
  return !text.empty() && !isDigit(text.front()) &&
         all_of(text, [](char c) { return isAlnum(c) || c == '_'; });
}

std::string toIdentifier(StringRef name) {
  // C++ reserves every name that has two underscores in a row.
  std::string word;
  for (char c : name) {
    if (isAlnum(c))
      word += toLower(c);
    else if (!word.empty() && word.back() != '_')
      word += '_';
  }
  word = StringRef(word).rtrim('_').str();
  if (word.empty())
    return "tensor";
  if (isDigit(word.front()))
    word = "tensor_" + word;
  return isReserved(word) ? word + "_tensor" : word;
}

std::vector<std::string> toExportedNames(const Interface &interface) {
  StringSet<> taken(from_range, split(kOwnNames, ' '));
  std::vector<std::string> names;
  for (const FunctionInfo &function : interface.functions) {
    std::string name = function.name;
    std::ranges::replace_if(name, [](char c) { return !isAlnum(c); }, '_');
    // Each has two twins on OpenCL's buffers.
    while (taken.contains(name) || taken.contains(name + "_cl") ||
           taken.contains(name + "_cl_async"))
      name += "_signature";
    taken.insert(name);
    taken.insert(name + "_cl");
    taken.insert(name + "_cl_async");
    names.push_back(name);
  }
  return names;
}

std::string IdentifierScope::claim(StringRef name) {
  std::string stem = toIdentifier(name), identifier = stem;
  while (!taken.try_emplace(identifier, 1).second)
    identifier = stem + "_" + std::to_string(++taken[stem]);
  return identifier;
}

std::string quote(StringRef text) {
  std::string literal = "\"";
  raw_string_ostream os(literal);
  for (char c : text) {
    // Two question marks could start a trigraph, and a star could start or end a comment.
    if (c == '"' || c == '\\' || c == '?')
      os << '\\' << c;
    else if (c == '*' || !isPrint(c))
      os << format("\\%03o", static_cast<unsigned char>(c));
    else
      os << c;
  }
  return literal + '"';
}

} // namespace ingot
