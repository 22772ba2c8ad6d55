// The innermost loops of a matrix product: one tile of sums, kept in registers along the depth.

#ifndef INGOT_KERNELS_CPU_MICROKERNEL_H
#define INGOT_KERNELS_CPU_MICROKERNEL_H

#include "kernels/cpu/Dot.h"
#include "kernels/cpu/Kernel.h"

namespace ingot::cpu {

/// Each step loads a few vectors of the right operand and broadcasts a few elements of the left.
/// Where the columns would fill half a vector or less, a step takes a group of neighbouring depths
/// instead, side by side in the lanes.
///
/// Where a dot instruction takes several narrow integers in a lane, those count as one element
/// here, in the depth and in every position.
class Microkernel {
public:
  /// The right operand's rows are `pitch` elements apart.
  Microkernel(Kernel &kernel, mlir::Operation *product, const Dim &columns, const Dim &pitch);

  enum Side : uint8_t { kLeft, kRight };
  /// Has a float operand read from `scratch`, in rows that are `rowPitch` apart. Each depth is then
  /// a part.
  void readFromScratch(Side side, const Memory &scratch, int64_t rowPitch);

  /// The parts that the depth can be cut into, and the depth of each.
  Dim parts() const {
    return loops.size() > 1 ? loops.back() : divides(group, run) ? run / group : 1;
  }
  Dim partDepth() const { return depth / parts(); }

  struct Tile {
    /// Where the first row of each operand starts.
    Index left, right;
    int64_t rows, columns;
    /// The parts of the depth to sum.
    Index firstPart, endPart;
    /// Is called once in each step, with its depth.
    llvm::function_ref<void(const Index &)> prefetch = nullptr;
  };
  /// The sums row by row, each row as `Kernel::vectors` cuts it.
  Elements sum(const Tile &tile);

private:
  Elements sumLevel(const Tile &tile, size_t level, const Index &k, Elements sums);
  Elements sumRun(const Tile &tile, const Index &first, Elements sums);
  void step(const Tile &tile, const Index &k, int64_t count, llvm::MutableArrayRef<Element> sums);
  Element load(Side side, const Index &start, int64_t count);
  Element loadGroup(Side side, const Index &start, int64_t count, Ints order);
  Element addProducts(Element sums, Element left, Element right) const;
  Element addGroup(Element sums) const;
  Elements joinScalars(const Tile &tile, llvm::ArrayRef<Element> scalars) const;
  void chooseGroup(int64_t runs, int64_t length);
  int64_t registersOf(const Tile &tile) const;

  Kernel &kernel;
  Code &code;
  mlir::Value lhs, rhs;
  std::array<std::optional<Memory>, 2> staged;
  std::optional<Dot> dot;
  /// The sums in a register.
  int64_t lanes;
  /// The operands' numbers in one element.
  int64_t unit;
  Element zero;
  Dim depth, pitch, leftPitch;
  /// The loops along the depth, from the innermost outwards, and the size of the first.
  Shape loops;
  Dim run;
  /// A vector holds `group` depths for each of `width` columns.
  int64_t group = 1, width = 0;
};

} // namespace ingot::cpu

#endif
