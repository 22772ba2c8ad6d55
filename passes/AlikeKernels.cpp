#include "passes/AlikeKernels.h"

#include "dialect/Sizes.h"
#include "dialect/Tensor.h"
#include "dialect/Widening.h"

#include "llvm/ADT/MapVector.h"

#include <map>
#include <set>

using namespace mlir;

namespace ingot {

/// A few kernels compile quickly, and each is a little faster for knowing its numbers.
constexpr size_t kMinAlike = 16;

/// Identifies IR by the addresses of its names, types and attributes, which are unique.
using Key = std::vector<uintptr_t>;

static uintptr_t addressOf(auto unique) {
  return reinterpret_cast<uintptr_t>(unique.getAsOpaquePointer());
}

/// The attribute of an op that an input could replace, or null.
static Attribute numbersOf(Operation &op) {
  if (auto constant = dyn_cast<ConstantOp>(op))
    return constant.getValue();
  auto slice = dyn_cast<SliceOp>(op);
  bool isBlock = slice && hasFixedSizes(slice) &&
                 llvm::all_of(slice.getSteps(), [](int64_t step) { return step == 1; });
  return isBlock ? slice.getStartsAttr() : Attribute();
}

/// All but those numbers.
static Key structureOf(Block &body) {
  Key key;
  DenseMap<Value, size_t> places;
  auto define = [&](ValueRange values) {
    for (Value value : values) {
      places[value] = key.size();
      key.push_back(addressOf(value.getType()));
    }
  };
  define(body.getArguments());
  for (Operation &op : body) {
    key.push_back(addressOf(op.getName()));
    key.push_back(numbersOf(op) ? 0 : addressOf(op.getAttrDictionary()));
    for (Value operand : op.getOperands())
      key.push_back(places.at(operand));
    define(op.getResults());
  }
  return key;
}

static Key allNumbersOf(FusionOp fusion) {
  Key numbers;
  for (Operation &op : *fusion.getBody())
    numbers.push_back(addressOf(numbersOf(op)));
  return numbers;
}

static Value addInput(FusionOp fusion, Tensor value) {
  fusion.getInputsMutable().append(value.value());
  return fusion.getBody()->addArgument(value.value().getType(), fusion.getLoc());
}

static void makeInput(FusionOp fusion, Operation *op) {
  Builder outside(fusion), inside(op);
  Value replacement;
  if (auto slice = dyn_cast<SliceOp>(op)) {
    Tensors starts;
    for (auto [start, size, whole] :
         llvm::zip_equal(slice.getStarts(), shapeOf(slice), shapeOf(slice.getInput())))
      starts.push_back(size == whole
                           ? inside.integer(DType::I64, 0)
                           : inside.wrap(addInput(fusion, outside.integer(DType::I64, start))));
    replacement = dynamicSlice(inside.wrap(slice.getInput()), starts, shapeOf(slice)).value();
  } else {
    replacement = addInput(fusion, outside.wrap(outside.clone(*op)->getResult(0)));
  }
  op->getResult(0).replaceAllUsesWith(replacement);
  op->erase();
}

static void parameterize(ArrayRef<FusionOp> alike) {
  SmallVector<Key> numbers = llvm::map_to_vector(alike, allNumbersOf);
  if (std::set(numbers.begin(), numbers.end()).size() < kMinAlike)
    return;
  auto varying = llvm::filter_to_vector(llvm::seq(numbers.front().size()), [&](size_t place) {
    return llvm::any_of(numbers, [&](const Key &own) { return own[place] != numbers[0][place]; });
  });
  for (FusionOp fusion : alike) {
    SmallVector<Operation *> ops(llvm::make_pointer_range(*fusion.getBody()));
    for (size_t place : varying)
      makeInput(fusion, ops[place]);
  }
}

void parameterizeAlike(ArrayRef<FusionOp> fusions) {
  // The schedules of products and of narrow numbers are chosen by what they know of their operands.
  auto isTuned = [](Operation &op) { return isContraction(&op) || decodes(&op); };
  llvm::MapVector<Key, SmallVector<FusionOp>, std::map<Key, unsigned>> groups;
  for (FusionOp fusion : fusions)
    if (llvm::none_of(*fusion.getBody(), isTuned))
      groups[structureOf(*fusion.getBody())].push_back(fusion);
  for (ArrayRef<FusionOp> alike : llvm::make_second_range(groups))
    parameterize(alike);
}

} // namespace ingot
