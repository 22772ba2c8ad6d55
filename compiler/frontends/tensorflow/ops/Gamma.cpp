// The logarithm of the gamma function, its derivatives and the zeta function.

#include "compiler/formulas/Gamma.h"
#include "compiler/formulas/Conditions.h"
#include "compiler/frontends/tensorflow/ops/Formulas.h"
#include "compiler/frontends/tensorflow/ops/Table.h"

namespace ingot {

template <Tensor (*Function)(Tensor, Tensor)>
static Tensor ofTwo(Node &node) {
  auto [x, y] = withCommonSizes(node.input(0), node.input(1));
  return cast(Function(widened(x), widened(y)), x.dtype());
}

void addGamma(Table &table) {
  table.add("Lgamma", [](Node &node) {
    return cast(logGamma(widened(node.input(0))), node.input(0).dtype());
  });
  table.add("Digamma", [](Node &node) {
    return cast(digamma(widened(node.input(0))), node.input(0).dtype());
  });
  table.add("Polygamma", ofTwo<polygamma>);
  table.add("Zeta", ofTwo<zeta>);
}

} // namespace ingot
