// The part of a model that the user asks for, in any format.

#ifndef INGOT_COMPILER_FRONTENDS_SELECTION_H
#define INGOT_COMPILER_FRONTENDS_SELECTION_H

#include "dialect/Tensor.h"
#include "dialect/Training.h"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace ingot {

/// Whether an element has `value` in `member`. C++23 has this as `std::ranges::contains`.
template <typename Range, typename Value, typename Member>
bool containsBy(const Range &range, const Value &value, Member member) {
  return llvm::any_of(range, [&](const auto &own) { return std::invoke(member, own) == value; });
}

struct Feed {
  std::string name;
  /// What is not given comes from the graph. What is given must agree with it. A size is a number,
  /// one of the selection's `sizes`, or -1 for a leading `?`.
  std::optional<Shape> shape;
  std::optional<DType> dtype;
  /// The first size of `shape` holds even if the graph declares another.
  bool overridesBatch = false;
  /// `shape` is only that of an example, so an axis that the model names takes that name's size.
  bool isExample = false;
};

/// A feed whose value is fixed at compile time.
struct ConstantFeed {
  std::string name;
  Array value;
  /// `value` is a scalar as it was typed, which takes the feed's element type and fills its shape.
  bool isNumber = false;
  /// The number or the file's path, for a suggested command.
  std::string spelling;
};

/// A result that becomes a feed of the next call. A `*` in both stands for the same text.
struct StatePair {
  std::string feed, fetch;
};

/// Whether the first size is `?`.
inline bool hasBatch(const Feed &feed) {
  return feed.shape && !feed.shape->empty() && feed.shape->front() == -1;
}

/// The part of a model to compile. Names are as the user typed them.
struct Selection {
  /// With several, each becomes a function named by its key, and "KEY:NAME" is a name in one alone.
  std::vector<std::string> signatures;
  std::vector<Feed> feeds;
  std::vector<ConstantFeed> constants;
  std::vector<StatePair> states;
  std::vector<std::string> fetches, init, step;
  /// The tensors whose derivatives by each of `wrt` follow the fetches; empty for none.
  std::string gradientOf, jacobianOf, hessianOf, rowJacobianOf, rowHessianOf;
  std::vector<std::string> wrt;
  std::optional<Training> training;
  /// Derivatives are those of the computation itself, whatever rules the model sets in their place.
  bool ignoresCustomGradients = false;
  /// Variables that the caller sets, which are state even if no node assigns them.
  std::vector<Feed> variables;
  /// The sizes that a call gives, in the order of their flags.
  Shape sizes;
  /// The names that stand for numbers.
  SizeValues fixedSizes;
  /// The room for an axis whose size depends on data and has no bound of its own.
  int64_t maxSize = kDefaultMaxSize;
  /// How many elements a list can gain in a loop whose number of iterations is not known.
  int64_t maxIterations = 1024;

  /// Every name that is looked up in the model. Some may be empty, or be a signature's keys.
  std::vector<std::string> names() const;
  /// Takes the "KEY:" off a name that has one, and gives the key's position in `signatures`.
  std::optional<size_t> takeQualifier(llvm::StringRef &name) const;
};

} // namespace ingot

#endif
