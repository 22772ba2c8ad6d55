#include "test/miscompiles/Generator.h"

#include "dialect/Sizes.h"
#include "passes/DeadCode.h"

using llvm::ArrayRef;
using mlir::Value;

namespace ingot {

/// These keep the interpreter quick. Large graphs reach the kernels that block for the cache, and
/// huge ones, which only move elements, the positions whose terms overflow 32 bits.
constexpr int64_t kMaxSmallSize = 40000, kMaxLargeSize = 300000, kMaxHugeSize = 1500000;
/// In characters. Reshapes multiply formulas out, so they could grow without end.
constexpr size_t kMaxShapeLength = 200;

GraphGenerator::GraphGenerator(mlir::ModuleOp module, uint64_t seed, bool isQuantized)
    : Dice(seed), seed(seed), isQuantized(isQuantized), whole(isQuantized || seed % 2 == 0),
      large(seed % 3 == 0), huge(!isQuantized && seed % 9 == 1),
      hasSizes(isQuantized ? seed % 5 < 2 : seed % 5 != 0), maxSize(huge    ? kMaxHugeSize
                                                                    : large ? kMaxLargeSize
                                                                            : kMaxSmallSize),
      module(module), builder(module.getLoc(), module.getContext()) {
  builder.setInsertionPointToEnd(module.getBody());
  function = mlir::func::FuncOp::create(builder, "run", builder.getFunctionType({}, {}));
  builder.setInsertionPointToEnd(function.addEntryBlock());
  builder.setInsertionPoint(mlir::func::ReturnOp::create(builder));
}

bool GraphGenerator::generate() {
  if (isQuantized) {
    // Each call has its own chance of feeds that are all extreme.
    constexpr int64_t kCalls = 3;
    module->setAttr(kExactAttr, builder.getUnitAttr());
    if (hasSizes)
      nameSizes();
    chooseCalls(kCalls);
    if (Tensors fetches = growQuantized(); !builder.failed())
      setResults(function, valuesOf(fetches), {});
    return !builder.failed();
  }

  Tensors variables;
  for (int64_t index : llvm::seq(oneIn(3) ? between(1, 2) : 0))
    variables.push_back(variable("v" + std::to_string(index)));
  pool = variables;
  if (hasSizes)
    nameSizes();
  chooseCalls(variables.empty() ? 1 : 2);
  pool.push_back(feed(DType::F32, huge ? hugeShape() : anyShape()));
  grow(huge ? between(1, 3) : between(2, large ? 6 : 12));

  Tensors fetches = {pool.back()}, updates;
  for (Tensor x : ArrayRef(pool).drop_back())
    if (x.value().use_empty() ? !oneIn(4) : oneIn(8))
      fetches.push_back(x);
  Tensor loss = asFloat(pool.back());
  if (oneIn(3))
    fetches.append(gradient(loss * partner(loss), {pool.front(), pick()}));
  for (Tensor x : variables) {
    Tensor step = !whole && oneIn(2) ? gradient(loss, x).front() : partner(x);
    updates.push_back(oneIn(4) ? broadcast(step, x.shape()) : x - step);
    updates.back() = oneIn(2) && whole ? updates.back() : squash(updates.back());
  }
  if (!builder.failed())
    setResults(function, valuesOf(fetches), valuesOf(updates));
  return !builder.failed();
}

//===------------------------------------------------------------------------------------------===//
// Sizes
//===------------------------------------------------------------------------------------------===//

void GraphGenerator::nameSizes() {
  static constexpr std::array kNames = {"n", "m", "k"};
  for (const char *name : ArrayRef(kNames).take_front(oneOf({1, 2, 2, 3}))) {
    int64_t highest = std::max<int64_t>(anyNumber(), between(2, 12));
    int64_t lowest = oneOf<int64_t>({0, 0, 0, 1, 1, between(1, highest - 1)});
    addSizeFeed(function, names.emplace_back(Dim::named(name, lowest, highest)));
  }
  setSizes(module, names);
}

/// Both bounds come among them, in any order, so that a call also meets what a larger one has left.
void GraphGenerator::chooseCalls(int64_t leastCount) {
  constexpr int64_t kCallsWithSizes = 5;
  std::vector<SizeValues> calls(hasSizes ? kCallsWithSizes : leastCount);
  for (auto [index, call] : llvm::enumerate(calls)) {
    call[kDataKey] = static_cast<int64_t>(index);
    for (const Dim &name : names) {
      int64_t lowest = name.lowest(), highest = name.highest();
      int64_t near = std::min(highest, lowest + between(1, 3)), any = between(lowest, highest);
      call[name.name()] = std::array{lowest, highest, near, oneIn(2) ? any : near,
                                     oneOf({lowest, near, any, any})}[index];
    }
  }
  llvm::shuffle(calls.begin(), calls.end(), random);
  setCalls(module, calls);
}

int64_t GraphGenerator::anyNumber() {
  if (oneIn(60))
    return 0;
  if (large && !oneIn(3))
    return oneOf({16, 28, 40, 64, 96, 127, 200, 257, 520, 1100, 4099});
  return oneIn(2) ? between(1, 5) : oneOf({7, 8, 9, 15, 16, 17, 24, 31, 32, 33, 48, 65, 130});
}

Dim GraphGenerator::anySize() {
  if (names.empty() || oneIn(2))
    return anyNumber();
  Dim name = oneIn(3) ? names.back() : anyOf(names);
  if (!oneIn(5))
    return name;
  return oneOf<Dim>({name + between(1, 3), 2 * name, name + anyOf(names), anyPartOf(*this, name)});
}

Shape GraphGenerator::anyShape() {
  Shape shape;
  for (int64_t rank = oneOf({0, 1, 2, 2, 2, 3, 3, 4, 4, 5}); rank > 0; --rank)
    shape.push_back(anySize());
  bool lacksNames = !names.empty() && areFixed(shape);
  return isTooLarge(shape) || lacksNames ? anyShape() : shape;
}

Shape GraphGenerator::hugeShape() {
  Shape free(Dims(names).take_front(2)), shape = compositeShape(*this, maxSize / extentOf(free));
  llvm::append_range(shape, free);
  return refactor(*this, shape, between(2, 5));
}

int64_t GraphGenerator::extentOf(Dims shape) {
  Dim extent = 1;
  for (const Dim &size : shape)
    extent *= std::max<int64_t>(size.highest(), 1);
  return extent.value();
}

bool GraphGenerator::isTooLarge(Dims shape) const {
  return extentOf(shape) > maxSize || toString(shape).size() > kMaxShapeLength;
}

//===------------------------------------------------------------------------------------------===//
// Operands
//===------------------------------------------------------------------------------------------===//

Tensor GraphGenerator::feed(DType dtype, Dims shape) {
  return addFeed(builder, function, dtype, shape, seed, fill());
}

Tensor GraphGenerator::leaf(DType dtype, Dims shape) {
  if (areFixed(shape) ? oneIn(2) : !oneIn(4))
    return feed(dtype, shape);
  Tensor all = builder.constant(randomElements(random(), fill(), dtype, highestOf(shape)));
  return slice(all, Shape(shape.size(), 0), shape);
}

Tensor GraphGenerator::variable(const std::string &name) {
  mlir::ElementsAttr value = toAttribute(
      builder.getContext(), randomElements(random(), fill(), DType::F32, valuesOf(anyShape())));
  mlir::OpBuilder outside(function);
  VariableOp::create(outside, function.getLoc(), name,
                     mlir::cast<mlir::RankedTensorType>(value.getType()), value);
  mlir::NamedAttribute reads(kVariableAttr, mlir::SymbolRefAttr::get(builder.getContext(), name));
  std::ignore = function.insertArgument(function.getNumArguments(), value.getType(),
                                        builder.getDictionaryAttr(reads), function.getLoc());
  return builder.wrap(function.getArguments().back());
}

Tensor GraphGenerator::exactly(DType dtype, Dims shape) {
  auto fitting = llvm::filter_to_vector(
      pool, [&](Tensor x) { return x.size() == product(shape) && x.dtype() == dtype; });
  if (!fitting.empty() && !oneIn(4))
    return reshape(anyOf(fitting), shape);
  if (shape.size() < 2 || !oneIn(5))
    return leaf(dtype, shape);
  Shape swapped(shape);
  std::swap(swapped.back(), swapped.end()[-2]);
  return transposed(leaf(dtype, swapped));
}

Tensor GraphGenerator::partner(Tensor x) {
  if (oneIn(8))
    return x.scalar(static_cast<double>(between(isUnsigned(x.dtype()) ? 0 : -1, 2)));
  Shape shape(x.shape());
  if (oneIn(2)) {
    shape.erase(shape.begin(), shape.begin() + between(0, x.rank()));
    for (Dim &size : shape)
      size = oneIn(4) ? 1 : size;
  }
  return exactly(x.dtype(), shape);
}

Tensor GraphGenerator::squash(Tensor x) {
  if (whole)
    x = minimum(maximum(x, isUnsigned(x.dtype()) ? 0 : -3), 4);
  else
    x = oneIn(2) ? tanh(x) : x * rsqrt(1 + x * x);
  knownBits[x.value()] = kFeedBits;
  return x;
}

double GraphGenerator::bitsOf(Value value) {
  mlir::Operation *op = value.getDefiningOp();
  if (auto known = knownBits.find(value); known != knownBits.end())
    return known->second;
  if (!op || !mlir::isa<TensorOp>(op))
    return kFeedBits;
  auto binary = mlir::dyn_cast<BinaryOp>(op);
  bool multiplies =
      mlir::isa<MatMulOp, ConvOp>(op) || (binary && binary.getFunction() == Binary::Mul);
  double bits = multiplies ? 0 : kFeedBits;
  for (Value operand : op->getOperands())
    bits = multiplies ? bits + bitsOf(operand) : std::max(bits, bitsOf(operand));
  if (mlir::isa<MatMulOp, ConvOp, ReduceOp, ScanOp, PoolOp, ScatterOp, IotaOp, SizeOp>(op))
    bits += kMaxBits / 2;
  return knownBits[value] = bits + (binary ? 0.5 : 0);
}

//===------------------------------------------------------------------------------------------===//
// Growth
//===------------------------------------------------------------------------------------------===//

void GraphGenerator::grow(int64_t steps) {
  for (; steps > 0 && !builder.failed(); --steps) {
    Step step = oneOf<Step>(
        {&GraphGenerator::pointwise, &GraphGenerator::pointwise, &GraphGenerator::pointwise,
         &GraphGenerator::retype, &GraphGenerator::view, &GraphGenerator::view,
         &GraphGenerator::view, &GraphGenerator::join, &GraphGenerator::index,
         &GraphGenerator::combine, &GraphGenerator::combine, &GraphGenerator::multiply,
         &GraphGenerator::multiply, &GraphGenerator::convolve, &GraphGenerator::control,
         &GraphGenerator::derive, &GraphGenerator::inHalf, &GraphGenerator::irregular});
    if (hasSizes && oneIn(8))
      step =
          oneOf<Step>({&GraphGenerator::useSize, &GraphGenerator::filter, &GraphGenerator::filter});
    if (large && oneIn(3))
      step = oneOf<Step>({&GraphGenerator::multiply, &GraphGenerator::convolve});
    if (seed % 7 < 2 && oneIn(3))
      step = &GraphGenerator::channelsFirst;
    if (huge)
      step = oneOf<Step>({&GraphGenerator::view, &GraphGenerator::join, &GraphGenerator::index,
                          &GraphGenerator::combine});
    Tensor result = (this->*step)(huge ? chainOfViews(*this, pick()) : pick());
    while (!isTooLarge(result.shape()) && bitsOf(result.value()) < 2 * kMaxBits && oneIn(3))
      result = pointwise(result);
    if (!isTooLarge(result.shape()))
      pool.push_back(bitsOf(result.value()) > kMaxBits ? squash(result) : result);
  }
}

Tensors GraphGenerator::growRegion(ArrayRef<Tensor> inputs, ArrayRef<Tensor> likes) {
  size_t outer = pool.size(), outerNames = names.size();
  llvm::append_range(pool, inputs);
  ++depth;
  grow(between(1, 3));
  Tensors results;
  for (Tensor like : likes) {
    Tensor result = exactly(like.dtype(), like.shape());
    if (Tensor last = pool.back(); !oneIn(3) && last.size() != 0 && like.size() != 0) {
      Tensor largest = finite(Binary::Max, reduceAll(Binary::Max, asFloat(last)), last);
      result = result + cast(largest, like.dtype());
    }
    results.push_back(bitsOf(result.value()) > kFeedBits ? squash(result) : result);
  }
  --depth;
  pool.truncate(outer);
  names.truncate(outerNames);
  return results;
}

std::string generateGraph(uint64_t seed, bool isQuantized) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  context.loadDialect<IngotDialect>();
  mlir::OwningOpRef<mlir::ModuleOp> module =
      mlir::ModuleOp::create(mlir::UnknownLoc::get(&context));
  if (!GraphGenerator(*module, seed, isQuantized || seed % 11 < 2).generate())
    llvm::reportFatalUsageError("the builder has refused a graph");
  // What came out too large was left unused.
  eraseDeadCode(*module);
  return print(*module);
}

} // namespace ingot
