// Carries tensors whose shapes change from one iteration to the next, each in a buffer with room.
//
// Which sizes change, and how far, only shows once the body is built. So a frontend builds the loop
// until an attempt leaves the `ShapePlan` as it is. For five rounds of `x = concat(x, row)` from
// a `[1,4]`:
//
//     attempt   x in the body   finds
//     1         [1,4]           that the first size changes
//     2         [1..1024,4]     that it gains one in each of five iterations
//     3         [1..6,4]        nothing new; after the loop x is a [6,4]

#ifndef INGOT_COMPILER_FORMULAS_LOOPSHAPES_H
#define INGOT_COMPILER_FORMULAS_LOOPSHAPES_H

#include "compiler/formulas/Induction.h"
#include "compiler/formulas/Regions.h"

#include <map>

namespace ingot {

struct ShapePlan {
  struct Size {
    int64_t lowest = 0;
    /// Nothing if the loop shows none, so that `--max-size` gives the room.
    std::optional<Dim> limit{};
    /// The room is never less, whatever that flag says.
    int64_t leastRoom = 0;
  };

  /// The sizes that change. Axes that always agree, like those of keys and values, share one.
  std::vector<Size> sizes;
  /// For a value and an axis, the position in `sizes`.
  std::map<std::pair<size_t, int64_t>, size_t> axes;
  /// Takes for granted that an empty axis grows, for a body that cannot be built while it is empty.
  bool growsEmptyAxes = false;
};

/// One attempt.
class LoopShapes {
public:
  using Part = WhileBuilder::Part;

  LoopShapes(WhileBuilder &loop, ShapePlan &plan) : loop(loop), plan(plan) {}

  /// Adds a value, with the builder before the loop, and returns its position.
  size_t carry(Tensor initial);
  /// The loop's own number for a value.
  size_t numberOf(size_t position) const { return values[position].number; }
  /// The builder must be in that part, and in none of its regions. `After` must follow `confirm`.
  Tensor get(size_t position, Part part);
  /// `next` must have the element type and the rank that the value started with.
  void set(size_t position, Tensor next);

  /// Comes after every `set`, at the end of the body. Returns false if it changed the plan.
  bool closeBody();
  std::vector<CarriedSize> carriedSizes() const;
  /// Comes after the loop is finished. Returns false if it changed the plan.
  bool confirm(const Induction &induction);

private:
  struct Size {
    Dim initial, room, next;
    size_t number;
    std::map<Part, Dim> in;
  };
  struct Carried {
    Tensor initial, inBody, next;
    size_t number;
    /// Of the node to blame if it outgrows its room.
    mlir::Location location;
  };

  std::optional<size_t> findSize(size_t position, int64_t axis) const;
  bool regroupAxes();
  void store(const Carried &value);
  std::optional<Dim> findLimit(size_t index, const Induction &induction) const;

  WhileBuilder &loop;
  ShapePlan &plan;
  std::vector<Carried> values;
  /// By position in the plan.
  std::map<size_t, Size> sizes;
};

} // namespace ingot

#endif
