#include "dialect/Sizes.h"
#include "dialect/Widening.h"
#include "passes/DeadCode.h"
#include "test/miscompiles/Miscompiles.h"

using namespace mlir;

namespace ingot {

namespace {
/// The ways to make a graph smaller at one of its values.
enum class Edit : uint8_t { FetchOnlyThis, ReplaceByFeed, ReplaceByOperand };
} // namespace

static void dropUnusedFeeds(func::FuncOp function) {
  BitVector unused;
  for (BlockArgument argument : function.getArguments()) {
    auto name = function.getArgAttrOfType<StringAttr>(argument.getArgNumber(), kNameAttr);
    unused.push_back(argument.use_empty() && name && !name.getValue().starts_with(kSizeFeedPrefix));
  }
  std::ignore = function.eraseArguments(unused);
}

static void dropUnusedSizes(func::FuncOp function) {
  Shape used;
  function.walk([&](Operation *op) { llvm::append_range(used, namesIn(op)); });
  function.walk([&](DefineSizeOp definition) {
    if (!llvm::is_contained(used, definition.getSize()))
      definition.erase();
  });
}

static void apply(Edit edit, func::FuncOp function, OpResult value, uint64_t seed) {
  Operation *op = value.getOwner();
  if (edit == Edit::FetchOnlyThis && op->getParentOp() == function) {
    setResults(function, value, {});
  } else if (edit == Edit::ReplaceByFeed && !isa<ConstantOp>(op)) {
    Builder builder(op);
    bool isLevels = function->getParentOp()->hasAttr(kExactAttr) && isInteger(dtypeOf(value)) &&
                    isNarrow(dtypeOf(value));
    value.replaceAllUsesWith(addFeed(builder, function, dtypeOf(value), shapeOf(value), seed,
                                     isLevels ? Fill::Levels : Fill::Whole)
                                 .value());
  } else if (edit == Edit::ReplaceByOperand) {
    for (Value operand : op->getOperands())
      if (operand.getType() == value.getType())
        value.replaceAllUsesWith(operand);
  }
}

/// The graph after an edit at the value with that position, counted from the end, and how many ops
/// it lost. Nothing if there is no such value.
static std::optional<std::pair<std::string, int64_t>> edited(StringRef graph, Edit edit,
                                                             size_t position) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  OwningOpRef<ModuleOp> module = parse(context, graph);
  if (!module)
    return std::nullopt;
  func::FuncOp function = functionOf(*module);
  eraseDeadCode(*module);
  SmallVector<OpResult> values;
  function.walk([&](Operation *op) {
    if (!isa<PredicateOp>(op))
      llvm::append_range(values, op->getOpResults());
  });
  if (position >= values.size())
    return std::nullopt;
  auto countOps = [&] {
    int64_t count = 0;
    function.walk([&](Operation *) { ++count; });
    return count;
  };
  int64_t before = countOps();
  apply(edit, function, values.rbegin()[position], before);
  eraseDeadCode(*module);
  dropUnusedSizes(function);
  eraseDeadCode(*module);
  dropUnusedFeeds(function);
  return std::pair(print(*module), before - countOps());
}

/// The graph with the first of its calls that fails by itself, if any does.
static std::string withOneCall(StringRef graph, function_ref<bool(StringRef)> fails) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  OwningOpRef<ModuleOp> module = parse(context, graph);
  for (const SizeValues &call : callsOf(*module)) {
    setCalls(*module, call);
    if (fails(print(*module)))
      return print(*module);
  }
  return graph.str();
}

std::string shrink(std::string graph, function_ref<bool(StringRef)> fails) {
  graph = withOneCall(graph, fails);
  for (Edit edit : {Edit::FetchOnlyThis, Edit::ReplaceByFeed, Edit::ReplaceByOperand}) {
    for (size_t position = 0; auto smaller = edited(graph, edit, position);) {
      if (smaller->second > 0 && fails(smaller->first))
        graph = smaller->first;
      else
        ++position;
    }
  }
  return graph;
}

} // namespace ingot
