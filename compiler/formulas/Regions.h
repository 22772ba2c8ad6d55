// Builds `scf.if` and `scf.while` when what they give is only found out on the way: a variable that
// a branch turns out to write, or a list whose shape comes from its first write.

#ifndef INGOT_COMPILER_FORMULAS_REGIONS_H
#define INGOT_COMPILER_FORMULAS_REGIONS_H

#include "compiler/formulas/Room.h"
#include "dialect/SizeFinder.h"

namespace ingot {

/// After an error the op stays incomplete, as with `Builder::conditional`.
class IfBuilder {
public:
  /// `condition` is a boolean with one element.
  IfBuilder(Tensor condition, SizeFinder &finder);

  mlir::Operation *operation() const { return draft; }

  /// Moves the builder to the end of a branch.
  void enter(bool side);
  /// Moves the builder to just before the conditional.
  void leave() { builder.setInsertionPoint(draft); }
  /// Has `finish` set `result` to the value from the branch that ran. The two must have one element
  /// type and one rank. Where their sizes differ, the result has a size that depends on data.
  void join(Tensor ifFalse, Tensor ifTrue, Tensor &result);
  /// The same for a value of one branch, at which nothing looks when the other one ran.
  void escape(bool side, Tensor &value);
  /// Moves the builder to after the conditional.
  void finish();
  /// In place of `finish`: leaves the ops of one branch where the conditional was.
  void inlineBranch(bool side);

private:
  /// A size in the false branch and in the true one.
  using SizePair = std::pair<Dim, Dim>;
  struct JoinedSize {
    SizePair sides;
    size_t number;
    Dim after{};
  };
  struct Joined {
    Tensor *result;
    size_t number;
    llvm::SmallVector<SizePair, 0> shape;
    /// For integers that may be sizes themselves.
    llvm::SmallVector<std::optional<SizePair>, 0> elements;
  };

  bool isCommon(const SizePair &sides) const;
  Dim roomFor(const SizePair &sides) const;
  /// Returns the number of the result.
  size_t yield(llvm::function_ref<Tensor(bool side)> make);
  /// The size after the conditional, if it has one.
  std::optional<Dim> findSize(const SizePair &sides) const;

  Builder &builder;
  SizeFinder &finder;
  mlir::scf::IfOp draft;
  std::array<llvm::SmallVector<mlir::Value>, 2> yields;
  std::vector<JoinedSize> sizes;
  std::vector<Joined> results;
};

/// Gives a loop of the same form as `Builder::loop`.
class WhileBuilder {
public:
  enum class Part : uint8_t { Before, Header, Body, After };

  explicit WhileBuilder(Builder &builder);

  mlir::Operation *operation() const { return op; }

  /// Moves the builder to the end of the header or the body, or to just before the loop.
  void enter(Part part);
  /// Adds a carried value, and returns its number. Unless it is `set`, it stays as it is.
  size_t carry(Tensor initial);
  /// A carried value as it is in the header, in the body, or after `finish`.
  Tensor get(size_t number, Part part) const;
  void set(size_t number, Tensor next) { nexts[number] = next.value(); }
  /// Moves the builder to after the loop.
  mlir::scf::WhileOp finish(Tensor condition);
  /// Removes the loop, finished or not, and moves the builder to where it was.
  void erase();

private:
  Builder &builder;
  mlir::scf::WhileOp op;
  llvm::SmallVector<mlir::Value> initials, nexts;
};

} // namespace ingot

#endif
