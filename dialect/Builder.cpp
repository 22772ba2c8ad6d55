// The builder's own ops: constants, effects and control flow.

#include "dialect/Location.h"
#include "dialect/Sizes.h"
#include "dialect/Tensor.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace ingot {

SmallVector<Value> valuesOf(ArrayRef<Tensor> tensors) {
  return llvm::map_to_vector(tensors, [](Tensor tensor) { return tensor.value(); });
}

/// The quoted name of the node that defines a size, if that is in scope.
static std::string findSourceOf(StringRef size, Builder &builder) {
  for (Block *block = builder.getBlock(); block && block->getParentOp();
       block = block->getParentOp()->getBlock())
    for (auto definition : block->getOps<DefineSizeOp>())
      if (definition.getSize().name() == size)
        for (const NodeOrigin &node : originsOf(definition.getLoc()))
          return "'" + node.name.str() + "'";
  return "";
}

/// A made-up name such as `$0` tells users nothing, so it becomes `<size from 'Where'>`.
static std::string withSizesExplained(const Twine &message, Builder &builder) {
  std::string text = message.str();
  for (size_t at = 0; (at = text.find(kDataSizePrefix, at)) != std::string::npos; ++at) {
    size_t length = 1 + StringRef(text).drop_front(at + 1).take_while(llvm::isDigit).size();
    if (std::string node = findSourceOf(text.substr(at, length), builder); !node.empty()) {
      std::string words = "<size from " + node + ">";
      text.replace(at, length, words);
      at += words.size() - 1;
    }
  }
  return text;
}

Tensor Builder::fail(const Twine &message) {
  if (!std::exchange(hasFailed, true))
    mlir::emitError(getLoc(), withSizesExplained(message, *this));
  return wrap(Value());
}

Tensors Builder::wrap(ValueRange values) {
  return llvm::map_to_vector<4>(values, [&](Value value) { return wrap(value); });
}

Type Builder::findType(DType dtype, Dims shape) {
  if (std::optional<std::string> problem = findShapeProblem(shape))
    fail("would give a tensor that " + *problem);
  Shape valid = llvm::map_to_vector<6>(shape, [&](const Dim &size) { return notNegative(size); });
  return hasFailed ? nullptr : tensorType(getContext(), dtype, valid);
}

Tensor Builder::infer(Operation *op) {
  assert(!llvm::is_contained(op->getOperands(), Value()) && "an invalid tensor outlived its error");
  RankedTensorType type = llvm::cast<TensorOp>(op).inferType();
  if (!type) {
    hasFailed = true;
    op->erase();
    return wrap(Value());
  }
  op->getResult(0).setType(type);
  return wrap(op->getResult(0));
}

Tensor Builder::constant(const Array &array) {
  return make<ConstantOp>(array.dtype(), toShape(array.shape()), toAttribute(getContext(), array));
}

Tensor Builder::scalar(DType dtype, double value) {
  return constant(Array::fromDoubles(dtype, {}, value));
}

Tensor Builder::integer(DType dtype, const Dim &value) {
  return value.isFixed() ? constant(Array::fromInts(dtype, {}, value.value()))
                         : make<SizeOp>(dtype, {}, value);
}

Tensor Builder::integers(DType dtype, Ints values) {
  return constant(Array::fromInts(dtype, std::ssize(values), values));
}

Tensor Builder::sizes(DType dtype, Dims values) {
  if (areFixed(values))
    return integers(dtype, valuesOf(values));
  auto toVector = [&](const Dim &value) { return reshape(integer(dtype, value), {1}); };
  return concat(llvm::map_to_vector(values, toVector), 0);
}

Tensor Builder::full(DType dtype, Dims shape, double value) {
  return broadcast(scalar(dtype, value), shape);
}

Tensor Builder::iota(DType dtype, Dims shape, int64_t axis) {
  return make<IotaOp>(dtype, shape, axis < 0 ? axis + std::ssize(shape) : axis);
}

void Builder::check(Tensor condition, const Twine &message) {
  if (condition.dtype() != DType::Bool)
    fail("needs a boolean condition, not " + nameOf(condition.dtype()));
  if (Tensor all = reduceAll(Binary::And, condition); !hasFailed)
    CheckOp::create(*this, all.value(), withSizesExplained(message, *this));
}

void Builder::print(ArrayRef<Tensor> inputs, const Twine &message, int64_t limit) {
  if (!hasFailed)
    PrintOp::create(*this, valuesOf(inputs), message.str(), limit);
}

void Builder::require(const Condition &condition, const Twine &message) {
  if (hasFailed || always(condition))
    return;
  if (never(condition))
    fail(message);
  else
    RequireOp::create(*this, condition.slack(), withSizesExplained(message, *this));
}

int64_t Builder::fixed(const Dim &size, const Twine &what) {
  if (size.isFixed())
    return size.value();
  Dim cause = namesIn(size).front();
  std::string advice =
      dependsOnData(cause) ? "depends on data"
      : cause.isBounded()
          ? "is " + toString(size) + "; fix it with --size " + toString(cause) + "=N"
          : "follows the batch; give the feeds a fixed first size in place of '?'";
  fail("needs " + what + " at compile time, but that " + advice);
  return 1;
}

IntVector Builder::fixed(Dims sizes, const Twine &what) {
  return llvm::map_to_vector<6>(sizes, [&](const Dim &size) { return fixed(size, what); });
}

Dim Builder::notNegative(const Dim &size) {
  if (always(size >= 0))
    return size;
  require(size >= 0, "would give a tensor that has a negative size" +
                         (size.isFixed() ? "" : ": " + toString(size)));
  return maximum(size, 0);
}

Dim Builder::defineSize(Tensor value, const Dim &limit) {
  int64_t &count = getContext()->getLoadedDialect<IngotDialect>()->definedSizes;
  Dim size = Dim::named(kDataSizePrefix + std::to_string(count++), 0, limit);
  Tensor clamped = maximum(minimum(ingot::cast(reshape(value, {}), DType::I64), limit), 0);
  if (hasFailed)
    return 1;
  if (!size.isFixed())
    DefineSizeOp::create(*this, size, clamped.value());
  return size;
}

Dim Builder::defineSize(Tensor value) {
  value = ingot::cast(value, DType::I64);
  check(value >= 0, "would give a tensor that has a negative size");
  check(value <= Dim(maxSize), "needs a size of more than " + Twine(maxSize) +
                                   ", which is all that there is room for; raise --max-size");
  return defineSize(value, maxSize);
}

Value Builder::predicate(Tensor condition) {
  if (condition.dtype() != DType::Bool || condition.size() != 1)
    fail("needs one boolean as its condition, not " + nameOf(condition.dtype()) +
         toString(condition.shape()));
  return hasFailed ? Value() : PredicateOp::create(*this, condition.value());
}

/// Reports `problem` unless the two lists have the same types.
static void requireSameTypes(Builder &builder, ArrayRef<Tensor> first, ArrayRef<Tensor> second,
                             StringRef problem) {
  if (first.size() != second.size())
    builder.fail(problem + " " + Twine(first.size()) + " and " + Twine(second.size()) + " values");
  for (auto [one, other] : llvm::zip(first, second))
    if (one.dtype() != other.dtype() || one.shape() != other.shape())
      builder.fail(problem + " " + nameOf(one.dtype()) + toString(one.shape()) + " and " +
                   nameOf(other.dtype()) + toString(other.shape()));
}

/// Builds into a new block of `region`, and comes back to where the builder was.
template <typename Build>
static auto buildIn(Builder &builder, Region &region, TypeRange arguments, Build build) {
  OpBuilder::InsertionGuard guard(builder);
  Location location = builder.getLoc();
  Block *block = builder.createBlock(&region, {}, arguments,
                                     SmallVector<Location>(arguments.size(), location));
  auto built = build(builder.wrap(block->getArguments()));
  builder.setLoc(location);
  return built;
}

// The regions are built inside their op from the start, so that whatever they define is attached
// to the function. After an error the op stays incomplete; such IR is only fit to be discarded.

Tensors Builder::conditional(Tensor condition, function_ref<Tensors()> ifTrue,
                             function_ref<Tensors()> ifFalse) {
  Value test = predicate(condition);
  if (hasFailed)
    return {};
  auto draft = scf::IfOp::create(*this, TypeRange(), test, false, false);
  Tensors first = buildIn(*this, draft.getThenRegion(), {}, [&](auto) { return ifTrue(); });
  Tensors second = buildIn(*this, draft.getElseRegion(), {}, [&](auto) { return ifFalse(); });
  requireSameTypes(*this, first, second, "needs branches that agree, but they give");
  if (hasFailed)
    return Tensors(first.size(), wrap(Value()));

  auto op = scf::IfOp::create(*this, ValueRange(valuesOf(first)).getTypes(), test, false, false);
  for (auto [index, results] : llvm::enumerate(std::array{first, second})) {
    op->getRegion(index).takeBody(draft->getRegion(index));
    OpBuilder atEnd = OpBuilder::atBlockEnd(&op->getRegion(index).front());
    scf::YieldOp::create(atEnd, getLoc(), valuesOf(results));
  }
  draft.erase();
  return wrap(op.getResults());
}

Tensors Builder::loop(ArrayRef<Tensor> initial, function_ref<Tensor(ArrayRef<Tensor>)> condition,
                      function_ref<Tensors(ArrayRef<Tensor>)> body) {
  if (hasFailed)
    return Tensors(initial.size(), wrap(Value()));
  SmallVector<Value> operands = valuesOf(initial);
  SmallVector<Type> types(ValueRange(operands).getTypes());
  auto op = scf::WhileOp::create(*this, types, operands);
  Tensor test = buildIn(*this, op.getBefore(), types, condition);
  Tensors next = buildIn(*this, op.getAfter(), types, body);
  requireSameTypes(*this, initial, next, "must carry the same type around its loop, but has");

  InsertionGuard guard(*this);
  setInsertionPointToEnd(op.getBeforeBody());
  Value more = predicate(test);
  if (hasFailed)
    return Tensors(initial.size(), wrap(Value()));
  scf::ConditionOp::create(*this, more, op.getBeforeArguments());
  setInsertionPointToEnd(op.getAfterBody());
  scf::YieldOp::create(*this, valuesOf(next));
  return wrap(op.getResults());
}

/// Makes each value that a block takes from outside its region a new argument, and returns those
/// values.
static SmallVector<Value> isolate(Block &block) {
  SmallVector<Value> captures;
  DenseMap<Value, Value> arguments;
  block.walk([&](Operation *op) {
    for (OpOperand &use : op->getOpOperands()) {
      if (block.getParent()->isAncestor(use.get().getParentRegion()))
        continue;
      Value &argument = arguments[use.get()];
      if (!argument) {
        argument = block.addArgument(use.get().getType(), use.get().getLoc());
        captures.push_back(use.get());
      }
      use.set(argument);
    }
  });
  return captures;
}

Tensors customGradient(ArrayRef<Tensor> values, ArrayRef<Tensor> inputs,
                       function_ref<Tensors(ArrayRef<Tensor>)> rule) {
  Builder &builder = values.front().builder();
  Tensors invalid(values.size(), builder.wrap(Value()));
  if (builder.failed())
    return invalid;
  SmallVector<Value> operands = valuesOf(values);
  SmallVector<Type> types(ValueRange(operands).getTypes());
  auto op = CustomGradientOp::create(builder, types, operands, ValueRange(), ValueRange());
  Tensors gradients = buildIn(builder, op.getRule(), types, rule), reached, given;
  for (auto [input, gradient] : llvm::zip(inputs, gradients)) {
    if (gradient) {
      reached.push_back(input);
      given.push_back(gradient);
    }
  }
  requireSameTypes(builder, reached, given, "needs gradients like its inputs, but has");
  if (builder.failed()) {
    op.erase();
    return invalid;
  }
  OpBuilder atEnd = OpBuilder::atBlockEnd(op.getBody());
  YieldOp::create(atEnd, op.getLoc(), valuesOf(given));
  op.getInputsMutable().assign(valuesOf(reached));
  op.getCapturesMutable().assign(isolate(*op.getBody()));
  return builder.wrap(op.getResults());
}

} // namespace ingot
