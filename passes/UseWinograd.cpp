#include "dialect/Access.h"
#include "dialect/Winograd.h"
#include "kernels/cpu/Tile.h"
#include "kernels/opencl/Costs.h"
#include "passes/ControlFlow.h"
#include "passes/Passes.h"
#include "passes/Replace.h"
#include "passes/Sensitivity.h"

#include "llvm/ADT/MapVector.h"

#include <cmath>

using mlir::Value;

namespace ingot {

#define GEN_PASS_DEF_USEWINOGRAD
#include "passes/Passes.h.inc"

/// What one core reads from main memory, where a large model's weights are.
constexpr double kWeightBytesPerCycle = 4;
/// Rounding errors grow, so a near tie goes to the direct form.
constexpr double kMinGain = 1.25;
/// The transformed filters may add half of a model's weights, or this much to a small model.
constexpr int64_t kFreeGrowthBytes = 4 << 20;

static bool isEligible(ConvOp op) {
  Window window = op.getWindow();
  return dtypeOf(op.getInput()) == DType::F32 && op.getGroups() == 1 &&
         op.getFilter().getDefiningOp<ConstantOp>() &&
         window.sizes == IntVector(2, Winograd::kTaps) && product(window.strides) == 1 &&
         product(window.dilations) == 1 && always(product(shapeOf(op.getResult()).slice(1, 2)) > 0);
}

static Dim countTiles(Dims result, int64_t tile) {
  return result[0] * ceilDiv(result[1], tile) * ceilDiv(result[2], tile);
}

/// At the largest sizes. A tile of one is the direct convolution.
static double cyclesWith(const Target &target, ConvOp op, int64_t tile) {
  Dims result = shapeOf(op.getResult());
  int64_t in = shapeOf(op.getInput()).back().value(), out = result.back().value(),
          lanes = lanesOf(target, DType::F32);
  int64_t tiles = countTiles(result, tile).highest(), span = Winograd::spanOf(tile),
          depth = span * span * in;
  double sums =
      chooseTile(target, DType::F32, tiles, tiles, out).cycles * static_cast<double>(depth);
  double weights = static_cast<double>(depth * out * bytesOf(DType::F32)) / kWeightBytesPerCycle;
  // Each transformed vector is computed, stored, and loaded again from the outer caches. Those of
  // the input are masked for its padding as well.
  constexpr int64_t kInputCycles = 10, kOutputCycles = 5;
  int64_t perPoint = llvm::divideCeilSigned(in, lanes) * kInputCycles +
                     llvm::divideCeilSigned(out, lanes) * kOutputCycles;
  int64_t transforms = tile == 1 ? 0 : tiles * span * span * perPoint;
  return std::max(sums, weights) + static_cast<double>(transforms);
}

/// Likewise on a GPU, in the time of a multiply-add. There the transformed tiles go through global
/// memory, and each transform is a launch.
static double gpuCostWith(ConvOp op, int64_t tile) {
  Dims result = shapeOf(op.getResult());
  auto in = static_cast<double>(shapeOf(op.getInput()).back().value()),
       out = static_cast<double>(result.back().value()),
       tiles = static_cast<double>(countTiles(result, tile).highest()),
       points = static_cast<double>(Winograd::spanOf(tile) * Winograd::spanOf(tile));
  double elementCost = opencl::kByteCost * sizeof(float);
  double products = points * in * out * std::max(tiles, elementCost);
  double transforms = opencl::kLaunchCost * 2 + 2 * tiles * points * (in + out) * elementCost;
  return products + (tile == 1 ? 0 : transforms);
}

static double costWith(const Target &target, ConvOp op, int64_t tile) {
  return opencl::isForGpus(target) ? gpuCostWith(op, tile) : cyclesWith(target, op, tile);
}

/// The fastest tile up to `largest`, unless the direct form is about as fast.
static int64_t chooseTileSize(const Target &target, ConvOp op, int64_t largest) {
  int64_t tile = costWith(target, op, 2) <= costWith(target, op, 4) ? 2 : 4;
  tile = std::min(tile, largest);
  return costWith(target, op, tile) * kMinGain <= costWith(target, op, 1) ? tile : 1;
}

static int64_t filterBytes(ConvOp op, int64_t tile) {
  int64_t span = Winograd::spanOf(tile);
  return bytesOf(op.getFilter()).value() / (Winograd::kTaps * Winograd::kTaps) * span * span;
}

using TileSizes = llvm::MapVector<ConvOp, int64_t>;

/// Takes smaller tiles where a byte buys least time, until the weights have grown little enough.
static void limitGrowth(const Target &target, mlir::ModuleOp module, TileSizes &tiles) {
  int64_t weights = 0, growth = 0;
  module.walk([&](ConstantOp op) { weights += bytesOf(op.getResult()).highest(); });
  for (auto [op, tile] : tiles)
    growth += filterBytes(op, tile) - filterBytes(op, 1);
  auto worthOf = [&](const std::pair<ConvOp, int64_t> &choice) -> double {
    auto [op, tile] = choice;
    if (tile == 1)
      return INFINITY;
    int64_t smaller = chooseTileSize(target, op, tile / 2);
    return (costWith(target, op, smaller) - costWith(target, op, tile)) /
           static_cast<double>(filterBytes(op, tile) - filterBytes(op, smaller));
  };
  auto worths = llvm::map_to_vector(tiles, worthOf);
  while (growth > std::max(weights / 2, kFreeGrowthBytes)) {
    double *least = llvm::min_element(worths);
    auto &choice = tiles.begin()[least - worths.begin()];
    auto &[op, tile] = choice;
    growth -= filterBytes(op, tile);
    tile = chooseTileSize(target, op, tile / 2);
    growth += filterBytes(op, tile);
    *least = worthOf(choice);
  }
}

/// The functions' arguments, and all that is computed from them without a product.
static llvm::DenseSet<Value> findRawInputs(mlir::ModuleOp module) {
  llvm::SmallVector<Value> worklist;
  for (auto function : module.getOps<mlir::func::FuncOp>())
    llvm::append_range(worklist, function.getArguments());
  llvm::DenseSet<Value> raw;
  while (!worklist.empty()) {
    Value value = worklist.pop_back_val();
    if (!raw.insert(value).second)
      continue;
    for (mlir::OpOperand &use : value.getUses()) {
      if (isControl(use.getOwner()))
        llvm::append_range(worklist, forwardedTo(use));
      else if (!isContraction(use.getOwner()))
        llvm::append_range(worklist, use.getOwner()->getResults());
    }
  }
  return raw;
}

static bool hasFiniteFilter(ConvOp op) {
  Array filter = toArray(op.getFilter().getDefiningOp<ConstantOp>().getValue());
  return llvm::all_of(filter.elements<float>(), [](float weight) { return std::isfinite(weight); });
}

/// `[span * span, in, out]`, rounded once.
static Array transformFilter(const Array &filter, int64_t tile) {
  constexpr int64_t kTaps = Winograd::kTaps;
  Winograd::Matrix matrix = Winograd(tile).filter;
  int64_t span = Winograd::spanOf(tile), plane = filter.size() / (kTaps * kTaps);
  Array result(DType::F32, {span * span, filter.shape()[2], filter.shape()[3]});
  const float *source = filter.elements<float>().data();
  for (int64_t point : llvm::seq(span * span)) {
    std::array<double, kTaps * kTaps> weights{};
    for (auto [tap, weight] : llvm::enumerate(weights))
      weight = matrix[point / span][tap / kTaps] * matrix[point % span][tap % kTaps];
    float *target = result.elements<float>().data() + point * plane;
    for (int64_t index = 0; index < plane; ++index) {
      double sum = 0;
#pragma unroll
      for (int64_t tap = 0; tap < kTaps * kTaps; ++tap)
        sum += weights[tap] * source[tap * plane + index];
      target[index] = static_cast<float>(sum);
    }
  }
  return result;
}

static Tensor rewrite(ConvOp op, int64_t tile, Builder &builder) {
  Dims shape = shapeOf(op.getResult());
  int64_t span = Winograd::spanOf(tile);
  Window window = op.getWindow();
  window.sizes = {span, span};
  window.strides = {tile, tile};
  for (int64_t axis : {0, 1})
    window.high[axis] += ceilDiv(shape[axis + 1], tile) * tile - shape[axis + 1];

  Tensor x = builder.wrap(op.getInput());
  Tensor tiles = reshape(windows(x, window), {countTiles(shape, tile), span, span, x.dim(-1)});
  Array filter = toArray(op.getFilter().getDefiningOp<ConstantOp>().getValue());
  // A tile's points are written together, and an even count could put them all in one cache set.
  // The op leaves the spare room unspecified.
  Shape planes = {span * span, tiles.dim(0) / 2 * 2 + 1, x.dim(-1)};
  Tensor transformed =
      sliceAxis(builder.make<WinogradInputOp>(DType::F32, planes, tiles), 1, 0, tiles.dim(0));
  Tensor products = matmul(transformed, builder.constant(transformFilter(filter, tile)));
  return builder.make<WinogradOutputOp>(DType::F32, shape, products, tile);
}

namespace {
struct UseWinograd : impl::UseWinogradBase<UseWinograd> {
  using Base::Base;

  void runOnOperation() override {
    mlir::FailureOr<Target> target = Target::of(getOperation());
    if (mlir::failed(target))
      return signalPassFailure();
    // The transformed filters and tiles take several times the memory.
    if (target->isMicrocontroller())
      return;
    // Every choice is made first, while the analyses still describe the module.
    TileSizes tiles = chooseConvolutions(*target);
    auto rewriteIfChosen = [&](ConvOp op, Builder &builder) {
      return tiles.lookup(op) > 1 ? rewrite(op, tiles.lookup(op), builder) : Tensor();
    };
    if (mlir::failed(replaceEach<ConvOp>(getOperation(), rewriteIfChosen)))
      signalPassFailure();
  }

  TileSizes chooseConvolutions(const Target &target) {
    Sensitivity sensitivity(getOperation(), Sensitivity::Error::Neighbours);
    llvm::DenseSet<Value> raw = findRawInputs(getOperation());
    auto findObstacle = [&](ConvOp op) -> std::string {
      if (mlir::Operation *cause = sensitivity.causeOf(op))
        return "it is in front of " + describeCause(cause);
      if (raw.contains(op.getInput()))
        return "its input comes straight from a feed";
      return hasFiniteFilter(op) ? "" : "its filter is not finite";
    };

    TileSizes tiles;
    getOperation().walk([&](ConvOp op) {
      int64_t tile = isEligible(op) ? chooseTileSize(target, op, 4) : 1;
      if (tile == 1)
        return;
      if (std::string obstacle = findObstacle(op); obstacle.empty())
        tiles[op] = tile;
      else if (remarks)
        emitRemark(op.getLoc()) << "stays a direct convolution: " << obstacle;
    });
    limitGrowth(target, getOperation(), tiles);
    for (auto [op, tile] : tiles) {
      if (remarks && tile > 1)
        emitRemark(op.getLoc()) << "uses Winograd's method, in tiles of " << tile << "x" << tile;
      else if (remarks)
        emitRemark(op.getLoc()) << "stays a direct convolution: the weights would grow too much";
    }
    return tiles;
  }
};
} // namespace

} // namespace ingot
