#include "passes/layout/Order.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace ingot::layout {

Order::Order(llvm::ArrayRef<Factor> factors) {
  Factors kept(factors);
  llvm::erase_if(kept, [](const Factor &factor) { return factor.size == 1; });
  IntVector places = llvm::to_vector<6>(llvm::seq(std::ssize(kept)));
  llvm::sort(places, [&](int64_t a, int64_t b) {
    return std::pair(kept[a].axis, kept[a].position) < std::pair(kept[b].axis, kept[b].position);
  });

  IntVector starts;
  for (auto [index, place] : llvm::enumerate(places)) {
    if (index == 0 || place != places[index - 1] + 1) {
      starts.push_back(place);
      sizes.push_back(1);
    }
    sizes.back() *= kept[place].size;
  }
  if (sizes.size() == 1)
    sizes.clear();
  llvm::append_range(permutation, llvm::seq(std::ssize(sizes)));
  llvm::sort(permutation, [&](int64_t a, int64_t b) { return starts[a] < starts[b]; });
}

Dim Order::runLength() const {
  return permutation.back() == std::ssize(sizes) - 1 ? sizes.back() : 1;
}

/// Nothing unless it is exact, and fit for the size of an axis.
static std::optional<Dim> quotientOf(const Dim &size, const Dim &divisor) {
  auto [quotient, rest] = splitMultiple(size, divisor);
  return rest == 0 && always(quotient >= 0) ? std::optional(quotient) : std::nullopt;
}

std::optional<Factors> Order::split(Dims shape) const {
  Shape uncut = isRowMajor() ? Shape{product(shape)} : sizes;
  llvm::SmallVector<Factors> parts(uncut.size());
  size_t part = 0;
  int64_t position = 0;
  for (int64_t axis : llvm::seq(std::ssize(shape))) {
    for (Dim rest = shape[axis]; rest != 1;) {
      if (part == uncut.size())
        return std::nullopt;
      Dim size = divides(rest, uncut[part]) ? rest : uncut[part];
      std::optional<Dim> ofAxis = quotientOf(rest, size), ofPart = quotientOf(uncut[part], size);
      if (!ofAxis || !ofPart)
        return std::nullopt;
      parts[part].push_back({axis, position++, size});
      rest = *ofAxis;
      uncut[part] = *ofPart;
      part += *ofPart == 1 ? 1 : 0;
    }
  }
  if (isRowMajor())
    return parts.front();
  Factors factors;
  for (int64_t index : permutation)
    factors.append(parts[index]);
  return factors;
}

std::optional<Order> Order::relativeTo(const Order &base) const {
  if (base.isRowMajor())
    return *this;
  if (isRowMajor())
    return base.inverse();
  std::optional<Factors> factors = split(base.sizes);
  if (!factors)
    return std::nullopt;
  llvm::SmallVector<int64_t> places = mlir::invertPermutationVector(base.permutation);
  for (Factor &factor : *factors)
    factor.axis = places[factor.axis];
  Order relative(*factors);
  return findShapeProblem(relative.sizes) ? std::nullopt : std::optional(relative);
}

Order Order::inverse() const {
  Order inverted;
  inverted.sizes.append(mlir::applyPermutation(Dims(sizes), permutation));
  inverted.permutation.append(mlir::invertPermutationVector(permutation));
  return inverted;
}

Tensor Order::store(Tensor x) const {
  return isRowMajor() ? x : transpose(reshape(x, sizes), permutation);
}

Tensor Order::convert(Tensor memory, const Order &wanted) const {
  std::optional<Order> direct = wanted.relativeTo(*this);
  return direct ? direct->store(memory) : wanted.store(inverse().store(memory));
}

} // namespace ingot::layout
