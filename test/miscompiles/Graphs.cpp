// What the generator, the comparison and the shrinker share.

#include "test/miscompiles/Miscompiles.h"

#include "mlir/Parser/Parser.h"
#include "llvm/Support/xxhash.h"

#include <random>

using namespace mlir;

namespace ingot {

constexpr llvm::StringLiteral kWholePrefix = "whole";

static unsigned countFeeds(func::FuncOp function) {
  return llvm::count_if(llvm::seq(function.getNumArguments()),
                        [&](unsigned index) { return function.getArgAttr(index, kNameAttr); });
}

Value addFeed(func::FuncOp function, Type type, uint64_t seed, bool whole) {
  OpBuilder builder(function);
  unsigned index = countFeeds(function);
  StringAttr name =
      builder.getStringAttr((whole ? kWholePrefix : "real") + Twine(seed) + "_" + Twine(index));
  std::ignore = function.insertArgument(
      index, type, builder.getDictionaryAttr(NamedAttribute(kNameAttr, name)), function.getLoc());
  return function.getArgument(index);
}

Array elementsOfFeed(StringRef name, DType dtype, Ints shape) {
  return randomElements(llvm::xxh3_64bits(name), name.starts_with(kWholePrefix), dtype, shape);
}

Array randomElements(uint64_t seed, bool whole, DType dtype, Ints shape) {
  std::mt19937_64 random(seed);
  auto draw = [&](int64_t reach) {
    return llvm::map_to_vector(llvm::seq(product(shape)), [&](int64_t) {
      return static_cast<int64_t>(random() % (2 * reach + 1)) - reach;
    });
  };
  if (whole || !isFloat(dtype))
    return Array::fromInts(dtype, shape, draw(dtype == DType::Bool ? 1 : 3));
  constexpr int64_t kSteps = 1 << 22;
  return Array::fromDoubles(dtype, shape, llvm::map_to_vector(draw(kSteps), [](int64_t step) {
                              return 2.0 * static_cast<double>(step) / kSteps;
                            }));
}

void setResults(func::FuncOp function, ValueRange fetches, ValueRange updates) {
  OpBuilder builder(function);
  SmallVector<Value> results(fetches);
  llvm::append_range(results, updates);
  function.front().getTerminator()->setOperands(results);
  function.removeResAttrsAttr();
  function.setType(
      builder.getFunctionType(function.getArgumentTypes(), ValueRange(results).getTypes()));
  for (size_t index : llvm::seq(fetches.size()))
    function.setResultAttr(index, kNameAttr, builder.getStringAttr("y" + Twine(index)));
  for (size_t index : llvm::seq(updates.size()))
    function.setResultAttr(fetches.size() + index, kVariableAttr,
                           function.getArgAttr(countFeeds(function) + index, kVariableAttr));
}

std::string print(ModuleOp module) {
  std::string text;
  llvm::raw_string_ostream os(text);
  module.print(os);
  return text;
}

OwningOpRef<ModuleOp> parse(MLIRContext &context, StringRef graph) {
  context.loadDialect<IngotDialect>();
  return parseSourceString<ModuleOp>(graph, &context);
}

} // namespace ingot
