// Takes the values of variables into a conditional or a loop, and out of it again.

#ifndef INGOT_COMPILER_FRONTENDS_IMPORT_REGIONVARIABLES_H
#define INGOT_COMPILER_FRONTENDS_IMPORT_REGIONVARIABLES_H

#include "compiler/formulas/Regions.h"
#include "compiler/frontends/import/FunctionBuilder.h"

namespace ingot {

class BranchVariables {
public:
  explicit BranchVariables(Definitions &outer);

  Definitions &in(bool side) { return sides[side]; }

  /// Finishes the conditional, with a further result for each variable that a branch writes.
  void finish(IfBuilder &op, const Builder &builder);
  /// In place of `finish`, where a branch takes the conditional's place.
  void keep(bool side);

private:
  Definitions &outer;
  std::array<Definitions, 2> sides;
};

class LoopVariables {
public:
  using Part = WhileBuilder::Part;

  LoopVariables(WhileBuilder &op, Definitions &outer) : op(op), outer(outer) {}

  /// The loop's number for the variable, which it carries from now on.
  size_t carry(Variable &variable);
  /// For the header or the body. A variable that is not carried is read from outside, unless
  /// `mayChange` holds for it.
  Definitions in(Part part, std::function<bool(const Variable &)> mayChange = nullptr);
  /// Hands what the body wrote to the next iteration.
  void closeBody(const Definitions &body);
  /// Comes after the loop is finished.
  void leave();

private:
  WhileBuilder &op;
  Definitions &outer;
  llvm::MapVector<Variable *, size_t> numbers;
};

} // namespace ingot

#endif
