#include "compiler/formulas/Precision.h"
#include "passes/Passes.h"

namespace ingot {

#define GEN_PASS_DEF_AVOIDDOUBLES
#include "passes/Passes.h.inc"

namespace {
struct AvoidDoubles : impl::AvoidDoublesBase<AvoidDoubles> {
  void runOnOperation() override {
    getOperation().walk([](SelectOp choice) {
      if (!choice->hasAttr(kPrefersDoublesAttr))
        return;
      choice.replaceAllUsesWith(choice.getIfFalse());
      choice.erase();
    });
  }
};
} // namespace

} // namespace ingot
