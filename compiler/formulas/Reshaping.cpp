#include "compiler/formulas/Reshaping.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/DataSizes.h"

namespace ingot {

/// A shape for `x` of which some sizes depend on data. One of those, or one that is -1, follows
/// from the others, so `reshape(x, [n, 4])` needs no new name.
static Shape fedShape(Tensor x, Tensor sizes, llvm::ArrayRef<std::optional<Dim>> known) {
  sizes = completeShape(flattened(sizes), x.builder().integer(DType::I64, x.size()));
  Dim others = 1;
  for (const std::optional<Dim> &size : known)
    others *= size && *size != -1 ? *size : 1;
  // Any size goes with an empty one.
  bool isDetermined = always(others > 0);
  bool isAlone = llvm::count(known, std::nullopt) == 1 && !llvm::is_contained(known, Dim(-1));
  Shape shape;
  for (auto [axis, size] : llvm::enumerate(known)) {
    if (size || (isAlone && isDetermined))
      shape.push_back(size.value_or(-1));
    else if (Tensor fed = sliceAt(sizes, 0, axis); isDetermined && always(x.size() > 0))
      shape.push_back(countedSize(fed, x.size() / others));
    else
      shape.push_back(unlimitedSize(fed, x.size() / others));
  }
  return shape;
}

Tensor reshapeBy(Tensor x, Tensor sizes, SizeFinder &finder) {
  Builder &builder = x.builder();
  builder.fixed(sizes.size(), "the length of its shape");
  if (!require(builder, sizes.size() == 0 || isInteger(sizes.dtype()),
               "needs integers as its shape, not " + nameOf(sizes.dtype())))
    return x;
  auto known = finder.findEach(sizes.value());
  if (!known)
    return builder.fail("would give a tensor of more than " + llvm::Twine(kMaxRank) + " axes");
  Shape shape = llvm::is_contained(*known, std::nullopt)
                    ? fedShape(x, sizes, *known)
                    : finder.find(sizes.value()).value_or(Shape());
  // Beside an empty axis, the open size follows from the axes that are not empty.
  if (llvm::is_contained(shape, 0) && llvm::count(shape, -1) == 1) {
    auto nonEmpty = [](Dims all) {
      return product(llvm::map_to_vector(all, [](const Dim &size) { return maximum(size, 1); }));
    };
    *llvm::find(shape, -1) = nonEmpty(x.shape()) / nonEmpty(shape);
  }
  return reshape(x, shape);
}

Tensor squeezeOnes(Tensor x, bool rankMatters) {
  Shape kept;
  for (const Dim &size : x.shape()) {
    if (always(equal(size, 1)))
      continue;
    kept.push_back(size);
    if (rankMatters)
      x.builder().require(!equal(size, 1), "would give a tensor of fewer axes where " +
                                               toString(size) +
                                               " is 1; name the axes to remove in the model");
  }
  return reshape(x, kept);
}

} // namespace ingot
