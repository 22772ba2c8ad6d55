// A tile of a product's result, which one work-group computes.
//
// The group copies a strip of each operand to local memory, and each of its items adds that strip's
// terms to a block of sums in registers. The sums leave through local memory too, so that the code
// which takes them exists once and its stores are coalesced.

#ifndef INGOT_KERNELS_OPENCL_GROUPTILE_H
#define INGOT_KERNELS_OPENCL_GROUPTILE_H

#include "kernels/opencl/Tiling.h"

namespace ingot::opencl {

class GroupTile {
public:
  /// A tile's first element.
  struct Corner {
    Index batch, row, column;
  };
  /// Where a work-item is: its number in its group, and that group's tile and part of the depth.
  struct Place {
    Index item, part;
    Corner corner;
  };
  /// Starts a group for each part of each tile. `rows` are those of the product, or fewer.
  static Place startGroups(Stage &stage, const Operands &product, const Dim &rows,
                           const Tiling &tiling);
  /// The elements of local memory that a tile needs.
  static int64_t roomFor(const Tiling &tiling);

  GroupTile(Stage &stage, const Operands &product, const Tiling &tiling, const Memory &shared,
            const Index &item, const Corner &corner);

  /// An item's sums, before any term.
  Elements zeros() const;
  /// The row of the tile that one of those belongs to.
  Index lineOf(size_t sum) const { return down.placeOf(static_cast<int64_t>(sum) / across.block); }

  /// An operand, by its row or column in the tile and its step in the strip.
  using Source = llvm::function_ref<Element(const Index &place, const Index &step)>;
  /// Adds the terms of one strip. `left`, if given, stands in for the product's left operand.
  Elements addStrip(const Index &strip, const Elements &sums, Source left = nullptr);

  using Visit = llvm::function_ref<void(const Index &row, const Index &column, Element sum)>;
  /// Visits the group's sums by their places in the tile, even those past the product's end.
  void forEachSum(const Elements &sums, Visit visit);
  /// Visits those that the product has, by their places in it.
  void forEachResult(const Elements &sums, Visit visit);

  /// Shares cells out among the group, with those of a line to neighbouring items.
  void forEachCell(int64_t lines, int64_t length,
                   llvm::function_ref<void(const Index &line, const Index &place)> body);

private:
  /// The tile's extent along the rows or the columns, and the strip of the operand that has them.
  struct Side : Tiling::Side {
    /// Where a sum of the item's block lies in the tile.
    Index placeOf(int64_t sum) const;
    /// Where an element of the strip lies in local memory.
    Index cellOf(const Index &place, const Index &step) const;

    Dim size;
    /// Where the tile begins, and the item's number along it.
    Index start, own = 0;
    /// Where the strip begins in local memory.
    int64_t base = 0;
  };

  Element read(const Side &side, const Index &place, const Index &step, Source operand);
  void copyStrip(const Side &side, bool alongDepth, Source source);
  Elements multiplyStrips(const Elements &sums);

  Stage &stage;
  Code &code;
  const Operands &product;
  Memory shared;
  Index item, batch;
  Side down, across;
};

} // namespace ingot::opencl

#endif
