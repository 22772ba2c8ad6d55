#include "dialect/Access.h"
#include "dialect/Location.h"
#include "dialect/NodeNames.h"
#include "dialect/Sizes.h"
#include "passes/AlikeKernels.h"
#include "passes/Passes.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/OperationSupport.h"
#include "llvm/ADT/StringSet.h"

#include <unordered_map>

using namespace mlir;

namespace ingot {

#define GEN_PASS_DEF_OUTLINEKERNELS
#include "passes/Passes.h.inc"

static size_t hashOf(Block &body) {
  llvm::hash_code hash = llvm::hash_combine_range(body.getArgumentTypes());
  for (Operation &op : body)
    hash = llvm::hash_combine(
        hash, OperationEquivalence::computeHash(&op, OperationEquivalence::ignoreHashValue,
                                                OperationEquivalence::ignoreHashValue,
                                                OperationEquivalence::IgnoreLocations));
  return hash;
}

/// An identifier for dumps and profilers: the kernel's number and the end of its main node's name.
static std::string nameOf(Block &body, size_t number) {
  auto anchor = llvm::find_if(body, [](Operation &op) { return isAnchor(&op); });
  SmallVector<NodeOrigin> origins =
      originsOf(anchor == body.end() ? body.back().getLoc() : anchor->getLoc());
  std::string name = "k" + std::to_string(number);
  constexpr size_t kMaxLength = 40;
  if (!origins.empty())
    name += "_" + shortName(origins.front().name).take_back(kMaxLength).str();
  std::ranges::replace_if(name, [](char c) { return !llvm::isAlnum(c); }, '_');
  return name;
}

/// Adds to the module's sizes any others that its functions take or define.
static void layOutSizeTable(ModuleOp module) {
  Shape names = sizesOf(module);
  for (auto function : module.getOps<func::FuncOp>())
    if (function.isPublic())
      llvm::append_range(names, givenSizesOf(function));
  llvm::append_range(names, namesDefinedIn(module));
  setSizes(module, namesIn(names));
}

namespace {
struct OutlineKernels : impl::OutlineKernelsBase<OutlineKernels> {
  void runOnOperation() override {
    for (auto symbol : getOperation().getOps<SymbolOpInterface>())
      ownSymbols.insert(symbol.getName());
    SmallVector<FusionOp> fusions;
    getOperation().walk([&](FusionOp fusion) { fusions.push_back(fusion); });
    parameterizeAlike(fusions);
    kernels.clear();
    for (FusionOp fusion : fusions) {
      func::FuncOp kernel = kernelFor(fusion);
      OpBuilder builder(fusion);
      fusion.replaceAllUsesWith(
          func::CallOp::create(builder, fusion.getLoc(), kernel, fusion.getInputs()));
      fusion.erase();
    }
    layOutSizeTable(getOperation());
  }

  func::FuncOp kernelFor(FusionOp fusion) {
    Block &body = *fusion.getBody();
    Operation *yield = body.getTerminator();
    OpBuilder builder(yield);
    func::ReturnOp::create(builder, yield->getLoc(), yield->getOperands());
    yield->erase();

    size_t hash = hashOf(body);
    for (auto &[key, kernel] : llvm::make_range(kernels.equal_range(hash)))
      if (OperationEquivalence::isRegionEquivalentTo(&kernel.getBody(), &fusion.getRegion(),
                                                     OperationEquivalence::IgnoreLocations))
        return kernel;

    std::string name = nameOf(body, kernels.size());
    while (ownSymbols.contains(name))
      name += "_";
    builder.setInsertionPointToEnd(getOperation().getBody());
    auto kernel = func::FuncOp::create(
        builder, fusion.getLoc(), name,
        builder.getFunctionType(fusion.getOperandTypes(), fusion.getResultTypes()));
    kernel.setPrivate();
    kernel->setAttr(kKernelAttr, builder.getUnitAttr());
    kernel.getBody().takeBody(fusion.getRegion());
    kernels.emplace(hash, kernel);
    return kernel;
  }

  std::unordered_multimap<size_t, func::FuncOp> kernels;
  /// Those of the model's variables and functions.
  llvm::StringSet<> ownSymbols;
};
} // namespace

} // namespace ingot
