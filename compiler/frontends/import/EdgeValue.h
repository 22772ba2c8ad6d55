// What an edge of a graph carries while the graph is imported.

#ifndef INGOT_COMPILER_FRONTENDS_IMPORT_EDGEVALUE_H
#define INGOT_COMPILER_FRONTENDS_IMPORT_EDGEVALUE_H

#include "compiler/formulas/Complex.h"
#include "compiler/formulas/Sequences.h"

#include <variant>

namespace ingot {

struct Variable;

/// An optional input that is left out, or an optional value that is empty.
struct Omitted {};

/// A value that ingot cannot compute, which is an error only where it is used.
struct Unavailable {
  /// Continues "'node' gives", as in "strings".
  std::string what;
};

/// A `Variable *` is a handle to that variable.
using EdgeValue = std::variant<Omitted, Tensor, Complex, Sequence, Variable *, Unavailable>;
using EdgeValues = llvm::SmallVector<EdgeValue, 1>;

/// "float32[1,784]", "a sequence" and so on, for messages.
std::string describe(const EdgeValue &value);

/// The tensors that a value is made of.
llvm::SmallVector<Tensor *, 2> partsOf(EdgeValue &value);
/// Whether two values differ in no more than the sizes and the elements of their parts.
bool haveSameKind(EdgeValue &one, EdgeValue &other);

} // namespace ingot

#endif
