#include "passes/Passes.h"

namespace ingot {

#define GEN_PASS_DEF_KEEPNARROW
#define GEN_PASS_DEF_USEINTEGERS
#define GEN_PASS_DEF_PACKINTEGERS
#define GEN_PASS_DEF_PACKNIBBLES
#include "passes/Passes.h.inc"

namespace {
struct KeepNarrow : impl::KeepNarrowBase<KeepNarrow> {
  void runOnOperation() override { signalPassFailure(); }
};
struct UseIntegers : impl::UseIntegersBase<UseIntegers> {
  void runOnOperation() override { signalPassFailure(); }
};
struct PackIntegers : impl::PackIntegersBase<PackIntegers> {
  void runOnOperation() override { signalPassFailure(); }
};
struct PackNibbles : impl::PackNibblesBase<PackNibbles> {
  void runOnOperation() override { signalPassFailure(); }
};
} // namespace

} // namespace ingot
