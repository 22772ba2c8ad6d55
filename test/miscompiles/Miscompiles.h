// Looks for miscompiles: makes random graphs, runs each in several ways, and shrinks any on which
// they disagree. A graph is the text of a module with a function `run`, and lists the calls to
// make. The elements of its feeds follow from their names, so that the text alone repeats a
// failure.

#ifndef INGOT_TEST_MISCOMPILES_MISCOMPILES_H
#define INGOT_TEST_MISCOMPILES_MISCOMPILES_H

#include "dialect/Interpreter.h"
#include "dialect/Tensor.h"

#include "mlir/IR/BuiltinOps.h"

namespace ingot {

/// On the module: for each call, a dictionary of the named sizes and of `kDataKey`.
constexpr llvm::StringLiteral kCallsAttr = "search.calls";
/// On the module, if floats must match exactly too.
constexpr llvm::StringLiteral kExactAttr = "search.exact";
/// A number that varies the feeds' elements from call to call.
constexpr llvm::StringLiteral kDataKey = "data";
/// The feeds whose names start so are there only to give a size.
constexpr llvm::StringLiteral kSizeFeedPrefix = "size";

/// It is a fatal error if the builder refuses the graph. Some seeds give a quantised network
/// anyway.
std::string generateGraph(uint64_t seed, bool isQuantized);

/// What a feed or a constant holds.
enum class Fill : uint8_t {
  Real,
  /// Small integers, whatever the type.
  Whole,
  /// Any number of an integer type.
  Levels,
};

/// Adds a feed to `function`. No feed can have a formula in its shape, so one that would is cut
/// from a larger one.
Tensor addFeed(Builder &builder, mlir::func::FuncOp function, DType dtype, Dims shape,
               uint64_t seed, Fill fill);
/// Adds the feed that gives a named size.
void addSizeFeed(mlir::func::FuncOp function, const Dim &size);
Array randomElements(uint64_t seed, Fill fill, DType dtype, Ints shape);
/// Integers of so many bits. For some seeds they are all at the ends of that range, or at one.
Array randomLevels(uint64_t seed, DType dtype, Ints shape, int64_t bits);
IntVector highestOf(Dims shape);

void setCalls(mlir::ModuleOp module, llvm::ArrayRef<SizeValues> calls);
std::vector<SizeValues> callsOf(mlir::ModuleOp module);
/// The feeds of one of those calls.
llvm::SmallVector<Array> feedsOf(mlir::func::FuncOp function, const SizeValues &call);

/// Makes `function` give `fetches`, and then the new values of the variables that it reads.
void setResults(mlir::func::FuncOp function, mlir::ValueRange fetches, mlir::ValueRange updates);

std::string print(mlir::ModuleOp module);
mlir::OwningOpRef<mlir::ModuleOp> parse(mlir::MLIRContext &context, llvm::StringRef graph);
inline mlir::func::FuncOp functionOf(mlir::ModuleOp module) {
  return *module.getOps<mlir::func::FuncOp>().begin();
}
/// The graph for a person: with short types, such as `f32[n + 1, 8]`, and without its weights.
std::string abridge(llvm::StringRef graph);

/// Replaces the function by the ops that one call of it runs: every size is a number, loops are
/// unrolled and branches are taken. So the oracle needs nothing that computes with formulas.
void trace(mlir::ModuleOp module, const SizeValues &sizes, llvm::ArrayRef<Array> feeds,
           const VariableValues &variables);

/// Makes each op of a trace compute in float64, and round its inexact elements a little up or down,
/// differently in each `trial`. Exact ones, such as sums of small integers, stay as they are.
void disturbRounding(mlir::ModuleOp module, int64_t trial);

/// A way to run a graph.
struct Variant {
  llvm::StringRef name;
  /// Interprets the optimised graph if false.
  bool native = true;
  bool fused = true;
  /// Empty for this machine's.
  llvm::StringRef cpu;
  Device device = Device::Host;
  /// For another platform.
  llvm::StringRef triple, runner;
  /// Where the compiler writes its stages, if anywhere.
  std::string dumpDirectory;
};

/// The position of the first variant that does not give the oracle's results, or in native code not
/// the same bits on one thread and on three. `variants.size()` if the oracle itself fails.
std::optional<size_t> findFault(llvm::StringRef graph, llvm::ArrayRef<Variant> variants,
                                bool explain);

/// What `work` returns in a child process, which must be small and not negative; nothing if that
/// crashes, or is still running after `seconds`, unless that is zero.
std::optional<int> runInChild(unsigned seconds, llvm::function_ref<int()> work);

/// A smaller graph that still `fails`.
std::string shrink(std::string graph, llvm::function_ref<bool(llvm::StringRef)> fails);

} // namespace ingot

#endif
