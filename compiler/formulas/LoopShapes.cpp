#include "compiler/formulas/LoopShapes.h"

#include "compiler/formulas/Room.h"

using namespace mlir;

namespace ingot {

/// A limit on the iterations beyond this is a safeguard, and says nothing of the room that is
/// needed.
constexpr int64_t kMaxLikelyTrips = 1 << 14;

std::optional<size_t> LoopShapes::findSize(size_t position, int64_t axis) const {
  auto found = plan.axes.find({position, axis});
  return found == plan.axes.end() ? std::nullopt : std::optional(found->second);
}

size_t LoopShapes::carry(Tensor initial) {
  Builder &builder = initial.builder();
  size_t position = values.size();
  Shape room(initial.shape());
  for (auto [axis, size] : llvm::enumerate(room)) {
    if (plan.growsEmptyAxes && size == 0 && !findSize(position, axis)) {
      plan.axes[{position, axis}] = plan.sizes.size();
      plan.sizes.emplace_back();
    }
    std::optional<size_t> index = findSize(position, axis);
    if (!index)
      continue;
    if (!sizes.contains(*index)) {
      const ShapePlan::Size &planned = plan.sizes[*index];
      Dim limit = planned.limit.value_or(std::max(builder.maxSize, planned.leastRoom));
      sizes[*index] = {size, larger(limit, size), size,
                       loop.carry(builder.integer(DType::I64, size))};
    }
    size = sizes.at(*index).room;
  }
  values.push_back({initial, {}, {}, loop.carry(withRoom(initial, room)), builder.getLoc()});
  return position;
}

Tensor LoopShapes::get(size_t position, Part part) {
  Tensor buffer = loop.get(values[position].number, part);
  Shape shape(buffer.shape());
  for (auto [axis, wanted] : llvm::enumerate(shape)) {
    std::optional<size_t> index = findSize(position, axis);
    if (!index)
      continue;
    Size &size = sizes.at(*index);
    if (!size.in.contains(part))
      size.in[part] =
          defineSizeBetween(loop.get(size.number, part), plan.sizes[*index].lowest, size.room);
    wanted = size.in.at(part);
  }
  Tensor value = cornerOf(buffer, shape);
  if (part == Part::Body)
    values[position].inBody = value;
  return value;
}

void LoopShapes::set(size_t position, Tensor next) {
  values[position].next = next;
  values[position].location = next.builder().getLoc();
}

/// Gives a size to each axis that turns out to change, and parts the axes that have drifted apart.
bool LoopShapes::regroupAxes() {
  using Key = std::tuple<std::optional<size_t>, Dim, Dim>;
  SmallVector<Key> keys;
  ShapePlan regrouped;
  regrouped.growsEmptyAxes = plan.growsEmptyAxes;
  for (auto [position, value] : llvm::enumerate(values)) {
    for (int64_t axis : llvm::seq(value.initial.rank())) {
      Dim initial = value.initial.dim(axis), next = value.next.dim(axis);
      std::optional<size_t> index = findSize(position, axis);
      if (index)
        sizes.at(*index).next = next;
      else if (initial == next)
        continue;
      Key key = {index, initial, next};
      regrouped.axes[{position, axis}] = llvm::find(keys, key) - keys.begin();
      if (llvm::is_contained(keys, key))
        continue;
      keys.push_back(key);
      regrouped.sizes.push_back({std::max<int64_t>(std::min(initial.lowest(), next.lowest()), 0)});
    }
  }
  if (keys.size() == plan.sizes.size())
    return true;
  plan = std::move(regrouped);
  return false;
}

void LoopShapes::store(const Carried &value) {
  Builder &builder = value.next.builder();
  Tensor buffer = loop.get(value.number, Part::Body);
  for (auto [size, room] : llvm::zip_equal(value.next.shape(), buffer.shape()))
    builder.require(size <= room, "makes a loop's value longer than the " + toString(room) +
                                      " that an axis has room for; raise --max-size");
  auto joined = value.next.value().getDefiningOp<ConcatOp>();
  if (!joined || joined->getOperand(0) != value.inBody.value() ||
      value.next.shape() == buffer.shape()) {
    loop.set(value.number, storeIn(buffer, value.next));
    return;
  }
  // What the body appends to is in the buffer already.
  int64_t axis = joined.getAxisAttr().getInt();
  Tensors starts(buffer.rank(), builder.integer(DType::I64, 0));
  Dim end = value.inBody.dim(axis);
  for (Tensor part : builder.wrap(joined->getOperands().drop_front())) {
    starts[axis] = builder.integer(DType::I64, end);
    buffer = updateSlice(buffer, part, starts);
    end += part.dim(axis);
  }
  loop.set(value.number, buffer);
}

bool LoopShapes::closeBody() {
  if (!regroupAxes())
    return false;
  bool isRight = true;
  for (auto &[index, size] : sizes) {
    ShapePlan::Size &planned = plan.sizes[index];
    if (size.next.lowest() < planned.lowest && planned.lowest > 0) {
      planned.lowest = 0;
      isRight = false;
    } else if (!planned.limit && never(size.next <= size.room)) {
      planned.leastRoom = size.next.highest();
      isRight = false;
    }
  }
  if (!isRight)
    return false;
  for (const Carried &value : values) {
    value.next.builder().setLoc(value.location);
    store(value);
  }
  for (const auto &[index, size] : sizes)
    loop.set(size.number, values.front().next.builder().integer(DType::I64, size.next));
  return true;
}

std::vector<CarriedSize> LoopShapes::carriedSizes() const {
  std::vector<CarriedSize> all;
  for (const auto &[index, size] : sizes)
    for (const auto &[part, defined] : size.in)
      all.push_back({defined, size.number});
  return all;
}

std::optional<Dim> LoopShapes::findLimit(size_t index, const Induction &induction) const {
  const Size &size = sizes.at(index);
  Dim before = size.in.at(Part::Body);
  Shape carried;
  for (const CarriedSize &other : carriedSizes())
    llvm::append_range(carried, namesIn(other.size));
  // A bound that does not rest on the room that this attempt happens to have.
  auto findBound = [&](const Dim &amount) {
    Dim bound = boundBefore(loop.operation(), amount, carried);
    return isValidBefore(loop.operation(), bound) ? std::optional(bound) : std::nullopt;
  };

  if (std::optional<Dim> bound = findBound(size.next))
    return larger(size.initial, *bound);
  if (always(size.next <= before))
    return size.initial;
  const std::optional<Dim> &planned = plan.sizes[index].limit;
  std::optional<Dim> growth = findBound(size.next - before);
  const std::optional<Dim> &trips = induction.maxTrips();
  // It may have a ceiling, like a window that slides once it is full.
  if (!growth && always(size.next <= size.room))
    return planned ? *planned : larger(size.initial, boundBefore(loop.operation(), size.next));
  // Even a body that never runs must be built.
  if (growth && trips && (induction.isExact() || possibly(*trips <= kMaxLikelyTrips)))
    return size.initial + maximum(*growth, 0) * maximum(*trips, 1);
  return std::nullopt;
}

bool LoopShapes::confirm(const Induction &induction) {
  bool isRight = true;
  for (auto &[index, size] : sizes) {
    // A size with no room to move is a number, which hides how the body would change it.
    if (size.in.at(Part::Body).isFixed())
      continue;
    std::optional<Dim> limit = findLimit(index, induction);
    isRight &= std::exchange(plan.sizes[index].limit, limit) == limit;
  }
  for (auto &[index, size] : sizes)
    if (std::optional<Shape> last = induction.finalValue(size.number))
      size.in[Part::After] = last->front();
  return isRight;
}

} // namespace ingot
