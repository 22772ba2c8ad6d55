#include "compiler/frontends/tflite/Sparsity.h"

#include "compiler/files/Diagnostics.h"

namespace ingot::tflite {
namespace {

/// The file's size does not limit that of a sparse tensor.
constexpr int64_t kMaxDenseBytes = int64_t{1} << 30;

struct Level {
  int64_t size = 0;
  /// In elements of the dense tensor.
  int64_t stride = 0;
  bool isDense = true;
  /// The children of parent `i` have the `indices` from `segments[i]` up to `segments[i + 1]`.
  IntVector segments, indices;
};

} // namespace

static IntVector indicesOf(schema::SparseIndexVector type, const void *table) {
  switch (table ? type : schema::SparseIndexVector::NONE) {
  case schema::SparseIndexVector::Int32Vector:
    return numbersOf(static_cast<const schema::Int32Vector *>(table)->values());
  case schema::SparseIndexVector::Uint16Vector:
    return numbersOf(static_cast<const schema::Uint16Vector *>(table)->values());
  case schema::SparseIndexVector::Uint8Vector:
    return numbersOf(static_cast<const schema::Uint8Vector *>(table)->values());
  default:
    return {};
  }
}

static std::optional<std::vector<Level>> findLevels(const schema::SparsityParameters &sparsity,
                                                    Ints shape) {
  IntVector order = numbersOf(sparsity.traversal_order());
  IntVector blocked = numbersOf(sparsity.block_map());
  int64_t rank = std::ssize(shape), count = rank + std::ssize(blocked);
  if (count > 2 * rank || std::ssize(order) != count ||
      sizeOf(sparsity.dim_metadata()) != order.size() ||
      !std::ranges::is_permutation(order, llvm::to_vector(llvm::seq(count))))
    return std::nullopt;

  // The tensor's own axes, and then those within a block.
  IntVector sizes(shape), strides = rowMajorStrides(shape);
  for (int64_t axis : blocked) {
    size_t level = llvm::find(order, std::ssize(sizes)) - order.begin();
    int64_t block = sparsity.dim_metadata()->Get(level)->dense_size();
    if (axis < 0 || axis >= rank || block <= 0 || sizes[axis] % block != 0)
      return std::nullopt;
    sizes.push_back(block);
    strides.push_back(strides[axis]);
    sizes[axis] /= block;
    strides[axis] *= block;
  }

  std::vector<Level> levels;
  for (auto [level, axis] : llvm::enumerate(order)) {
    const schema::DimensionMetadata &stored = *sparsity.dim_metadata()->Get(level);
    levels.push_back({sizes[axis], strides[axis], stored.format() == schema::DimensionType::DENSE,
                      indicesOf(stored.array_segments_type(), stored.array_segments()),
                      indicesOf(stored.array_indices_type(), stored.array_indices())});
    if (!llvm::is_sorted(levels.back().segments))
      return std::nullopt;
  }
  return levels;
}

/// Copies the leaves below one parent, which starts at `offset` in `dense`. False if the tree is
/// invalid.
static bool copyLeaves(llvm::ArrayRef<Level> levels, int64_t parent, int64_t offset,
                       const Array &values, Array &dense) {
  if (levels.empty()) {
    if (parent >= values.size())
      return false;
    int64_t width = bytesOf(values.dtype());
    llvm::copy(values.bytes().slice(parent * width, width), &dense.bytes()[offset * width]);
    return true;
  }
  const Level &level = levels.front();
  auto copyChild = [&](int64_t child, int64_t index) {
    return index >= 0 && index < level.size &&
           copyLeaves(levels.drop_front(), child, offset + index * level.stride, values, dense);
  };
  if (level.isDense)
    return llvm::all_of(llvm::seq(level.size), [&](int64_t index) {
      return copyChild(parent * level.size + index, index);
    });
  if (parent + 1 >= std::ssize(level.segments) || level.segments[parent] < 0 ||
      level.segments[parent + 1] > std::ssize(level.indices))
    return false;
  return llvm::all_of(llvm::seq(level.segments[parent], level.segments[parent + 1]),
                      [&](int64_t child) { return copyChild(child, level.indices[child]); });
}

llvm::Expected<Array> densify(const Array &values, const schema::SparsityParameters &sparsity,
                              Ints shape) {
  if (product(shape) * bytesOf(values.dtype()) > kMaxDenseBytes)
    return makeError("it is sparse, and would take more than 1 GiB when dense");
  Array dense(values.dtype(), shape);
  if (dense.size() == 0)
    return dense;
  std::optional<std::vector<Level>> levels = findLevels(sparsity, shape);
  if (!levels || !copyLeaves(*levels, 0, 0, values, dense))
    return makeError("its sparse indices do not fit its shape " + toString(shape));
  return dense;
}

} // namespace ingot::tflite
