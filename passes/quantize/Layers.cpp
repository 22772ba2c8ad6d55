#include "passes/quantize/Layers.h"

#include "dialect/Evaluator.h"
#include "dialect/Location.h"
#include "dialect/NodeNames.h"
#include "dialect/Strided.h"

#include "llvm/ADT/SetVector.h"

using llvm::StringRef;
using mlir::Operation;
using mlir::Value;

namespace ingot {

/// Fewer weights take less room than the code that would widen them.
constexpr int64_t kMinWeights = 128;
/// With shorter sums the scales would take as much room as the weights.
constexpr int64_t kMinDepth = 4;
/// Shorter rows are those of lookup tables, such as boxes or colours, and not of embeddings.
constexpr int64_t kMinTableWidth = 8;

static StringRef nodeNameOf(Operation *op) {
  llvm::SmallVector<NodeOrigin> origins = originsOf(op->getLoc());
  return origins.empty() ? op->getName().stripDialect() : shortName(origins.front().name);
}

/// Whether it gives the numbers of its first operand, in the same or another float type.
static bool keepsNumbers(Operation *op) {
  if (auto widening = mlir::dyn_cast<DequantizeOp>(op))
    return isFloat(dtypeOf(widening.getInput())) && splatOf(widening.getScale()) == 1.0 &&
           splatOf(widening.getZero()) == 0.0;
  return forwardsValue(op) || (mlir::isa<CastOp>(op) && isFloat(dtypeOf(op->getOperand(0))));
}

static bool isFixedView(Operation *op) {
  return mlir::isa<ViewOp>(op) && !op->hasTrait<trait::Generator>() && canEvaluate(op);
}

/// Whether it moves only whole blocks of the last `axes` axes.
static bool keepsLastAxes(Operation *op, int64_t axes) {
  Value from = op->getOperand(0), to = op->getResult(0);
  if (auto gather = mlir::dyn_cast<GatherOp>(op))
    return std::cmp_less(gather.getAxis(), rankOf(from) - axes);
  return mlir::isa<ReshapeOp, BroadcastOp, DynamicSliceOp>(op) && rankOf(from) >= axes &&
         shapeOf(from).take_back(axes) == shapeOf(to).take_back(axes);
}

static int64_t countKeptAxes(const Layer &layer) {
  return layer.kind == Layer::Kind::Table         ? 1
         : layer.kind == Layer::Kind::Convolution ? rankOf(layer.op->getOperand(1))
                                                  : 2;
}

static bool isDifferentiatedBy(Value value) {
  return llvm::any_of(value.getUsers(),
                      [](Operation *user) { return user->hasTrait<trait::Request>(); });
}

/// The ops from a constant of floats to `weights`, both included; none if there is no such path.
static llvm::SmallVector<Operation *> findPathTo(Value weights) {
  llvm::SmallVector<Operation *> path;
  while (Operation *op = weights.getDefiningOp()) {
    if (!isFloat(dtypeOf(weights)) || isDifferentiatedBy(weights))
      break;
    path.insert(path.begin(), op);
    if (mlir::isa<ConstantOp>(op))
      return path;
    if (!keepsNumbers(op) && !mlir::isa<ViewOp, GatherOp, DynamicSliceOp>(op))
      break;
    weights = op->getOperand(0);
  }
  return {};
}

/// Whether copies of the rows multiply something, as the sines of rotary positions do in each head.
static bool givesFactors(Value rows, bool isRepeated = false) {
  return llvm::any_of(rows.getUsers(), [&](Operation *user) {
    if (auto op = mlir::dyn_cast<BinaryOp>(user))
      return isRepeated && op.getFunction() == Binary::Mul;
    return (mlir::isa<ViewOp, ConcatOp>(user) || keepsNumbers(user)) &&
           givesFactors(user->getResult(0), isRepeated || mlir::isa<BroadcastOp>(user));
  });
}

static std::optional<Layer> findLayer(Operation *op, Layer::Kind kind) {
  bool isTable = kind == Layer::Kind::Table;
  Layer layer{op, kind, nodeNameOf(op).str()};
  llvm::SmallVector<Operation *> path = findPathTo(layer.weights());
  if (path.empty() || sizeOf(op->getResult(0)) == 0)
    return std::nullopt;
  if (isTable)
    path.push_back(op);
  layer.stored = path.front()->getResult(0);
  for (Operation *step : llvm::drop_begin(path)) {
    if (keepsNumbers(step))
      continue;
    if (layer.picks.empty() && isFixedView(step))
      layer.stored = step->getResult(0);
    else if (kind != Layer::Kind::Convolution && keepsLastAxes(step, countKeptAxes(layer)))
      layer.picks.push_back(step);
    else
      return std::nullopt;
  }
  if (sizeOf(layer.stored).value() < kMinWeights ||
      layer.matrixShape()[1] < (isTable ? kMinTableWidth : kMinDepth) ||
      (isTable && givesFactors(op->getResult(0))))
    return std::nullopt;
  return layer;
}

std::vector<Layer> findLayers(mlir::ModuleOp module) {
  std::vector<Layer> layers;
  llvm::DenseSet<Operation *> picks;
  module.walk([&](Operation *op) {
    std::optional<Layer> layer;
    if (mlir::isa<MatMulOp>(op))
      layer = findLayer(op, findPathTo(op->getOperand(1)).empty() ? Layer::Kind::LeftProduct
                                                                  : Layer::Kind::Product);
    else if (mlir::isa<ConvOp, GatherOp>(op))
      layer = findLayer(op, mlir::isa<ConvOp>(op) ? Layer::Kind::Convolution : Layer::Kind::Table);
    if (!layer)
      return;
    picks.insert_range(llvm::ArrayRef(layer->picks).drop_back(layer->input() ? 0 : 1));
    layers.push_back(std::move(*layer));
  });
  // A gather that chooses the weights of another layer, as among experts, is a part of that.
  llvm::erase_if(layers, [&](const Layer &layer) { return picks.contains(layer.op); });
  return layers;
}

llvm::SmallVector<StringRef> findNodesWithOwnTables(mlir::ModuleOp module) {
  llvm::DenseSet<mlir::Location> tabulating;
  llvm::SetVector<StringRef> names;
  module.walk([&](Operation *op) {
    if (auto constant = mlir::dyn_cast<ConstantOp>(op);
        constant && isFloat(dtypeOf(constant)) && sizeOf(constant).value() >= kMinWeights)
      tabulating.insert(op->getLoc());
    else if (mlir::isa<MatMulOp, ConvOp, GatherOp>(op) && tabulating.contains(op->getLoc()))
      names.insert(nodeNameOf(op));
  });
  return names.takeVector();
}

Value Layer::input() const {
  return kind == Kind::Table ? Value() : op->getOperand(kind == Kind::LeftProduct ? 1 : 0);
}

Value Layer::weights() const {
  return op->getOperand(kind == Kind::Table || kind == Kind::LeftProduct ? 0 : 1);
}

bool Layer::isDepthwise() const {
  auto conv = mlir::dyn_cast<ConvOp>(op);
  return conv && conv.getGroups() > 1 && shapeOf(conv.getFilter()).end()[-2] == 1;
}

IntVector Layer::matrixShape() const {
  Ints shape = fixedShapeOf(stored), matrix = shape.take_back(countKeptAxes(*this));
  int64_t matrices = product(shape.drop_back(matrix.size()));
  if (kind == Kind::Product || kind == Kind::Convolution)
    return {matrices, product(matrix.drop_back()), matrix.back()};
  return {matrices, matrix.back(), product(matrix.drop_back())};
}

static Array toFloat32(const Array &array) {
  if (array.dtype() == DType::F32)
    return array;
  Array floats(DType::F32, array.shape());
  withElementType(array.dtype(), [&]<typename T>(T) {
    llvm::transform(array.elements<T>(), floats.elements<float>().begin(),
                    [](T element) { return static_cast<float>(element); });
  });
  return floats;
}

static Array read(Value stored) {
  Operation *op = stored.getDefiningOp();
  if (auto constant = mlir::dyn_cast<ConstantOp>(op))
    return toFloat32(toArray(constant.getValue()));
  Array operand = read(op->getOperand(0));
  if (keepsNumbers(op))
    return operand;
  ViewLayout layout = mlir::cast<ViewOp>(op).getLayout();
  return extract(operand, {layout.offset.value(), valuesOf(layout.strides)}, fixedShapeOf(stored));
}

Array Layer::readWeights() const {
  Array weights = read(stored);
  if (kind != Kind::LeftProduct)
    return weights;
  IntVector shape(weights.shape()), strides = rowMajorStrides(shape);
  std::swap(shape.end()[-2], shape.back());
  std::swap(strides.end()[-2], strides.back());
  return extract(weights, {0, strides}, shape);
}

uint64_t checksumOf(const Array &weights) {
  return llvm::sum_of(weights.elements<uint32_t>(), uint64_t{0});
}

std::string Layer::key(const Array &weights) const {
  return name + "#" + llvm::utohexstr(checksumOf(weights));
}

Tensor Layer::pick(Tensor whole) const {
  Builder &builder = whole.builder();
  int64_t kept = countKeptAxes(*this);
  for (Operation *step : picks) {
    Shape shape(shapeOf(step->getResult(0)).drop_back(kept));
    llvm::append_range(shape, whole.shape().take_back(kept));
    Operation *copy = builder.clone(*step);
    copy->setOperand(0, whole.value());
    copy->getResult(0).setType(tensorType(builder.getContext(), whole.dtype(), shape));
    whole = builder.wrap(copy->getResult(0));
  }
  return whole;
}

Tensor Layer::apply(Tensor input, Tensor weights) const {
  if (kind == Kind::Table)
    return weights;
  if (kind == Kind::Convolution)
    return conv(input, weights, mlir::cast<ConvOp>(op).getWindow());
  Tensor result = derive<MatMulOp>(input, input, weights);
  return kind == Kind::LeftProduct ? transposed(result) : result;
}

} // namespace ingot
