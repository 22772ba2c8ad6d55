#include "passes/state/Layout.h"

#include "dialect/State.h"

using namespace mlir;

namespace ingot {

Shape findSizesBesideState(func::FuncOp function) {
  Shape sizes;
  for (BlockArgument argument : function.getArguments())
    if (!function.getArgAttr(argument.getArgNumber(), kStateAttr))
      llvm::append_range(sizes, shapeOf(argument));
  return namesIn(sizes);
}

static std::vector<StatePiece> findPieces(ModuleOp module) {
  llvm::MapVector<StringRef, StatePiece> pieces;
  for (auto function : module.getOps<func::FuncOp>()) {
    for (BlockArgument argument : function.getArguments())
      if (auto name = function.getArgAttrOfType<StringAttr>(argument.getArgNumber(), kStateAttr))
        pieces[name].uses[function].feed = argument;
    for (auto [index, value] : llvm::enumerate(function.front().getTerminator()->getOperands()))
      if (auto name = function.getResultAttrOfType<StringAttr>(index, kStateAttr))
        pieces[name].uses[function].fetch = value;
  }
  std::vector<StatePiece> list;
  for (auto &[name, piece] : pieces)
    list.emplace_back(std::move(piece)).name = name;
  return list;
}

/// For a fetch that is longer than the feed on a fixed axis: the flags that would let that grow.
static std::string suggestGrowth(const StatePiece &piece, Dims fetch) {
  for (auto [axis, size] : llvm::enumerate(piece.shape)) {
    if (fetch.size() != piece.shape.size() || !size.isFixed() || !always(fetch[axis] > size))
      continue;
    auto sizes = llvm::map_to_vector(piece.shape, [](const Dim &own) { return toString(own); });
    sizes[axis] = "past";
    return "; to let it grow, name the axis and give its capacity: --feed " + piece.name.str() +
           "=" + llvm::join(sizes, ",") + " --size past=0..MAX";
  }
  return "";
}

static LogicalResult findType(StatePiece &piece, Location module) {
  Value first;
  for (auto &[function, use] : piece.uses) {
    if (first && use.feed && use.feed.getType() != first.getType())
      return emitError(module) << "the state '" << piece.name << "' is fed as "
                               << describeType(piece.dtype, piece.shape) << " and as "
                               << describeType(dtypeOf(use.feed), shapeOf(use.feed));
    if (!use.feed)
      continue;
    first = use.feed;
    piece.dtype = dtypeOf(first);
    piece.shape = Shape(shapeOf(first));
  }
  if (!first)
    return emitError(module) << "no function reads the state '" << piece.name << "'";

  auto mayFit = [](const Dim &size, const Dim &next) {
    return !size.isFixed() || possibly(equal(size, next));
  };
  for (auto &[function, use] : piece.uses)
    if (use.fetch && (dtypeOf(use.fetch) != piece.dtype ||
                      !llvm::equal(piece.shape, shapeOf(use.fetch), mayFit)))
      return emitError(use.fetch.getLoc())
             << "is " << describeType(dtypeOf(use.fetch), shapeOf(use.fetch))
             << ", so it cannot become the state '" << piece.name << "', which is "
             << describeType(piece.dtype, piece.shape) << suggestGrowth(piece, shapeOf(use.fetch));
  return success();
}

static VariableOp declare(OpBuilder &builder, Location location, const Twine &name,
                          RankedTensorType type, Attribute element) {
  return VariableOp::create(builder, location, name.str(), type,
                            DenseElementsAttr::get(type, element), /*hidden=*/true);
}

/// The first function that appends decides what the parts are.
static SmallVector<StatePart> chooseParts(StatePiece &piece) {
  SmallVector<StatePart> parts;
  for (auto &[function, use] : piece.uses) {
    if (use.feed && use.fetch)
      use.appends = findAppends(use.feed, use.fetch);
    SmallVector<StatePart> own(llvm::map_range(use.appends, std::mem_fn(&Append::part)));
    if (parts.empty())
      parts = own;
    else if (own != parts)
      use.appends.clear();
  }
  if (parts.empty())
    parts.push_back({Shape(piece.shape.size(), 0), piece.shape});
  return parts;
}

static LogicalResult declareParts(StatePiece &piece, OpBuilder &builder, Location module) {
  for (auto [index, part] : llvm::enumerate(chooseParts(piece))) {
    IntVector room = llvm::map_to_vector<6>(part.sizes, std::mem_fn(&Dim::highest));
    // A view of the longer state must lie within the variable even at sizes that a call refuses.
    for (auto &[function, use] : piece.uses) {
      if (use.appends.empty())
        continue;
      Append &append = use.appends[index];
      int64_t &length = room[append.axis()];
      length = std::max(length, shapeOf(append.concat)[append.concat.getAxis()].highest());
    }
    if (std::optional<std::string> problem = findShapeProblem(Ints(room)))
      return emitError(module) << "at its capacity, the state '" << piece.name << "' " << *problem;
    RankedTensorType type = tensorType(builder.getContext(), piece.dtype, toShape(room));
    piece.parts.emplace_back(part, declare(builder, module,
                                           "ingot/state/" + piece.name + "/" + Twine(index), type,
                                           builder.getZeroAttr(type.getElementType())));
  }
  return success();
}

/// Whether some function gives an axis that has the size `name` another size.
static bool grows(const Dim &name, ArrayRef<StatePiece> pieces) {
  for (const StatePiece &piece : pieces)
    for (const auto &[function, use] : piece.uses)
      for (auto [size, next] : llvm::zip(piece.shape, use.fetch ? shapeOf(use.fetch) : Dims()))
        if (size == name && next != name)
          return true;
  return false;
}

FailureOr<StateLayout> StateLayout::create(ModuleOp module) {
  StateLayout layout{findPieces(module)};
  OpBuilder builder = OpBuilder::atBlockBegin(module.getBody());
  Shape sizes, given;
  for (StatePiece &piece : layout.pieces) {
    if (failed(findType(piece, module.getLoc())) ||
        failed(declareParts(piece, builder, module.getLoc())))
      return failure();
    llvm::append_range(sizes, piece.shape);
  }
  for (auto function : module.getOps<func::FuncOp>())
    llvm::append_range(given, findSizesBesideState(function));

  for (const Dim &size : namesIn(sizes)) {
    StringRef name = size.name();
    bool isGrowing = grows(size, layout.pieces);
    if (isGrowing && size.lowest() > 0)
      return emitError(module.getLoc())
             << "state starts empty, so its size '" << name << "' must start at zero: --size "
             << name << "=0.." << size.highest();
    if (!isGrowing && !llvm::is_contained(given, size))
      return emitError(module.getLoc())
             << "the state's size '" << name << "' never grows, and no other feed gives it; fix "
             << "it with --size " << name << "=N";
    layout.sizes.emplace_back(size, declare(builder, module.getLoc(), "ingot/size/" + name,
                                            tensorType(module.getContext(), DType::I64, {}),
                                            builder.getI64IntegerAttr(isGrowing ? 0 : kUnsetSize)));
  }
  return layout;
}

} // namespace ingot
