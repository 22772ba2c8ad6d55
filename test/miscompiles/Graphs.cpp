// What the generator, the comparison and the shrinker share.

#include "dialect/Sizes.h"
#include "test/miscompiles/Miscompiles.h"
#include "test/support/Dice.h"

#include "mlir/Parser/Parser.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/xxhash.h"

#include <random>

using namespace mlir;

namespace ingot {

/// What the name of a feed starts with, for each `Fill`.
constexpr std::array<StringRef, 3> kFillNames = {"real", "whole", "levels"};

static unsigned countFeeds(func::FuncOp function) {
  return llvm::count_if(llvm::seq(function.getNumArguments()),
                        [&](unsigned index) { return function.getArgAttr(index, kNameAttr); });
}

static Value insertFeed(func::FuncOp function, DType dtype, Dims shape, const Twine &prefix) {
  OpBuilder builder(function);
  unsigned index = countFeeds(function);
  NamedAttribute name(kNameAttr, builder.getStringAttr(prefix + "_" + Twine(index)));
  std::ignore = function.insertArgument(index, tensorType(builder.getContext(), dtype, shape),
                                        builder.getDictionaryAttr(name), function.getLoc());
  return function.getArgument(index);
}

Tensor addFeed(Builder &builder, func::FuncOp function, DType dtype, Dims shape, uint64_t seed,
               Fill fill) {
  Shape given = sizesOf(function->getParentOfType<ModuleOp>());
  Shape room = llvm::map_to_vector<6>(shape, [&](const Dim &size) {
    return llvm::is_contained(given, size) ? size : Dim(size.highest());
  });
  Value feed =
      insertFeed(function, dtype, room, kFillNames[llvm::to_underlying(fill)] + Twine(seed));
  return slice(builder.wrap(feed), Shape(shape.size(), 0), shape);
}

void addSizeFeed(func::FuncOp function, const Dim &size) {
  insertFeed(function, DType::I8, size, kSizeFeedPrefix);
}

IntVector highestOf(Dims shape) {
  return llvm::map_to_vector<6>(shape, std::mem_fn(&Dim::highest));
}

void setCalls(ModuleOp module, ArrayRef<SizeValues> calls) {
  OpBuilder builder(module);
  SmallVector<Attribute> all;
  for (const SizeValues &call : calls) {
    NamedAttrList entries;
    for (const auto &[name, value] : call)
      entries.set(name, builder.getI64IntegerAttr(value));
    all.push_back(builder.getDictionaryAttr(entries));
  }
  module->setAttr(kCallsAttr, builder.getArrayAttr(all));
}

std::vector<SizeValues> callsOf(ModuleOp module) {
  std::vector<SizeValues> calls;
  for (auto entries : module->getAttrOfType<ArrayAttr>(kCallsAttr).getAsRange<DictionaryAttr>()) {
    SizeValues &call = calls.emplace_back();
    for (NamedAttribute entry : entries)
      call[entry.getName()] = cast<IntegerAttr>(entry.getValue()).getInt();
  }
  return calls;
}

SmallVector<Array> feedsOf(func::FuncOp function, const SizeValues &call) {
  SmallVector<Array> feeds;
  for (BlockArgument feed : function.getArguments().take_front(countFeeds(function))) {
    StringRef name = function.getArgAttrOfType<StringAttr>(feed.getArgNumber(), kNameAttr);
    const auto *found = llvm::find(kFillNames, name.take_while(llvm::isAlpha));
    Fill fill =
        found == kFillNames.end() ? Fill::Whole : static_cast<Fill>(found - kFillNames.begin());
    feeds.push_back(randomElements(llvm::xxh3_64bits(name) + call.lookup(kDataKey), fill,
                                   dtypeOf(feed), evaluate(shapeOf(feed), call)));
  }
  return feeds;
}

Array randomLevels(uint64_t seed, DType dtype, Ints shape, int64_t bits) {
  Dice dice(seed);
  int64_t low = isSigned(dtype) ? llvm::minIntN(bits) : 0, high = low + (1 << bits) - 1;
  int64_t kind = dice.between(0, 7);
  return Array::fromInts(dtype, shape, llvm::map_to_vector(llvm::seq(product(shape)), [&](int64_t) {
                           return kind > 2 ? dice.between(low, high)
                                  : kind == 0 || (kind == 2 && dice.oneIn(2)) ? low
                                                                              : high;
                         }));
}

Array randomElements(uint64_t seed, Fill fill, DType dtype, Ints shape) {
  if (fill == Fill::Levels)
    return randomLevels(seed, dtype, shape, 8 * bytesOf(dtype));
  std::mt19937_64 random(seed);
  auto draw = [&](int64_t reach) {
    return llvm::map_to_vector(llvm::seq(product(shape)), [&](int64_t) {
      return static_cast<int64_t>(random() % (2 * reach + 1)) - reach;
    });
  };
  if (fill == Fill::Whole || !isFloat(dtype))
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

std::string abridge(StringRef graph) {
  auto replaceAll = [](std::string &text, StringRef pattern, StringRef replacement) {
    for (llvm::Regex regex(pattern); regex.match(text);)
      text = regex.sub(replacement, text);
  };
  std::string result;
  for (StringRef line : llvm::split(graph.split("{-#").first.trim(), '\n')) {
    std::string text = line.str();
    if (!line.starts_with("module") && !line.contains("define_size")) {
      replaceAll(text, R"(<[0-9]+\.\.[^<>]*>)", "");
      replaceAll(text, R"re(#ingot\.sizes<"([^"]*)">)re", "[\\1]");
      replaceAll(text, R"(tensor<[?0-9x]*x([a-z]+[0-9]+), (\[[^]]*\])>)", R"(\1\2)");
      replaceAll(text, R"(dense<[^>]{40,}>)", "dense<...>");
    }
    result += text + "\n";
  }
  return result;
}

} // namespace ingot
