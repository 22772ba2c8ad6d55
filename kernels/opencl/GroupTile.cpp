#include "kernels/opencl/GroupTile.h"

namespace ingot::opencl {

/// The padding keeps items that write along the depth out of each other's banks.
static int64_t pitchOf(const Tiling::Side &side) { return side.extent() + kLocalRun; }

/// The blocks of neighbouring items interleave, in runs.
Index GroupTile::Side::placeOf(int64_t sum) const {
  int64_t run = std::min(block, kLocalRun);
  return own * run + (sum / run * run * items + sum % run);
}

Index GroupTile::Side::cellOf(const Index &place, const Index &step) const {
  return step * pitchOf(*this) + place + base;
}

GroupTile::Place GroupTile::startGroups(Stage &stage, const Operands &product, const Dim &rows,
                                        const Tiling &tiling) {
  Code &code = stage.code;
  Dim down = ceilDiv(rows, tiling.down.extent()),
      across = ceilDiv(product.columns, tiling.across.extent());
  auto [group, item] =
      stage.startGroups(product.batches * tiling.parts * down * across, tiling.groupSize());
  llvm::SmallVector<Index, 4> at =
      code.unflatten(group, {{across, 0}, {down, 0}, {tiling.parts, 0}, {product.batches, 0}});
  return {item,
          at[2],
          {at[3], code.assume(at[1], {0, down - 1}) * tiling.down.extent(),
           code.assume(at[0], {0, across - 1}) * tiling.across.extent()}};
}

int64_t GroupTile::roomFor(const Tiling &tiling) {
  return std::max(kStripSteps * (pitchOf(tiling.down) + pitchOf(tiling.across)),
                  tiling.down.extent() * tiling.across.extent());
}

GroupTile::GroupTile(Stage &stage, const Operands &product, const Tiling &tiling,
                     const Memory &shared, const Index &item, const Corner &corner)
    : stage(stage), code(stage.code), product(product), shared(shared), item(item),
      batch(corner.batch), down{tiling.down, product.rows, corner.row},
      across{tiling.across, product.columns, corner.column} {
  across.base = kStripSteps * pitchOf(down);
  std::tie(down.own, across.own) = code.divideWithRest(item, across.items);
}

Elements GroupTile::zeros() const {
  return Elements(down.block * across.block, code.constant(identityOf(Binary::Add, product.dtype)));
}

void GroupTile::forEachCell(int64_t lines, int64_t length,
                            llvm::function_ref<void(const Index &, const Index &)> body) {
  int64_t count = lines * length;
  code.loop(0, ceilDiv(Dim(count), stage.groupSize), [&](const Index &round) {
    stage.ifBelow(round * stage.groupSize + item, count, [&](const Index &cell) {
      auto [line, place] = code.divideWithRest(cell, length);
      body(line, code.assume(place, {0, length - 1}));
    });
  });
}

/// Places past the operand's end repeat its last one, as their sums are never stored.
Element GroupTile::read(const Side &side, const Index &place, const Index &step, Source operand) {
  Index clamped = code.min(side.start + place, side.size - 1);
  Element zero = code.constant(identityOf(Binary::Add, product.dtype));
  return stage.below(step, product.steps, zero,
                     [&](const Index &k) { return Elements{operand(clamped, k)}; })[0];
}

/// Neighbouring items load along the depth or across it, whichever way the operand runs.
void GroupTile::copyStrip(const Side &side, bool alongDepth, Source source) {
  auto copy = [&](const Index &place, const Index &step) {
    code.store(shared, side.cellOf(place, step), source(place, step));
  };
  if (alongDepth)
    return forEachCell(side.extent(), kStripSteps, copy);
  forEachCell(kStripSteps, side.extent(),
              [&](const Index &step, const Index &place) { copy(place, step); });
}

Elements GroupTile::multiplyStrips(const Elements &sums) {
  int64_t steps = std::min(kStripSteps, product.steps.highest());
  return code.loop(0, steps, sums, [&](const Index &step, Elements now) {
    auto load = [&](const Side &side) {
      return llvm::map_to_vector(llvm::seq(side.block), [&](int64_t sum) {
        return code.load(shared, side.cellOf(side.placeOf(sum), step));
      });
    };
    llvm::SmallVector<Element> lefts = load(down), rights = load(across);
    for (auto [place, sum] : llvm::enumerate(now))
      sum = product.addProduct(lefts[place / rights.size()], rights[place % rights.size()], sum);
    return now;
  });
}

Elements GroupTile::addStrip(const Index &strip, const Elements &sums, Source left) {
  Index first = strip * kStripSteps;
  auto ownLeft = [&](const Index &place, const Index &step) {
    return read(down, place, first + step, [&](const Index &row, const Index &k) {
      return product.left(stage, batch, row, k);
    });
  };
  copyStrip(down, left || product.leftRunsAlongDepth(), left ? left : Source(ownLeft));
  copyStrip(across, product.rightRunsAlongDepth(), [&](const Index &place, const Index &step) {
    return read(across, place, first + step, [&](const Index &column, const Index &k) {
      return product.right(stage, batch, k, column);
    });
  });
  stage.barrier();
  Elements next = multiplyStrips(sums);
  stage.barrier();
  return next;
}

void GroupTile::forEachSum(const Elements &sums, Visit visit) {
  const Element *sum = sums.begin();
  for (int64_t row : llvm::seq(down.block))
    for (int64_t column : llvm::seq(across.block))
      code.store(shared, down.placeOf(row) * across.extent() + across.placeOf(column), *sum++);
  stage.barrier();
  forEachCell(down.extent(), across.extent(), [&](const Index &line, const Index &place) {
    visit(line, place, code.load(shared, line * across.extent() + place));
  });
}

void GroupTile::forEachResult(const Elements &sums, Visit visit) {
  forEachSum(sums, [&](const Index &line, const Index &place, Element sum) {
    stage.ifBelow(across.start + place, across.size, [&](const Index &column) {
      stage.ifBelow(down.start + line, down.size,
                    [&](const Index &row) { visit(row, column, sum); });
    });
  });
}

} // namespace ingot::opencl
