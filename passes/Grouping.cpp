// One sweep from the end of the block to its start. An op joins its users' kernel if they all want
// its elements at the same positions, and otherwise starts a kernel of its own. So nothing is
// computed twice, no kernel can depend on itself, and the time is linear in the graph.

#include "passes/Grouping.h"

#include "dialect/Access.h"
#include "dialect/Widening.h"

#include "mlir/IR/Builders.h"
#include "llvm/ADT/MapVector.h"

#include <deque>

using namespace mlir;

namespace ingot {

/// These bound the pointers that a kernel must keep, and its passes.
constexpr size_t kMaxInputs = 24, kMaxResults = 6, kMaxReductions = 6;

namespace {
struct Kernel;

/// How often a kernel wants each element of a value.
enum class Demand : uint8_t {
  /// At most once.
  Once,
  /// Many times, so it should only be moved, not computed.
  Repeatedly,
  /// In the inner loop of a product or a window, a vector at a time: a load, which may be widened.
  InVectors,
  /// In the inner loop of a product, an element at a time, so it must be a plain load.
  AtStrides,
  /// As memory, which may be widened.
  Packed,
  /// As memory.
  Stored,
};

/// The positions at which a kernel wants a value. Equal accesses are the same object.
struct Access {
  Kernel *kernel;
  Demand demand;
  /// If it is once for each run of this many elements of the kernel's results.
  Dim rowLength;
};

struct Kernel {
  Group ops;
  int64_t position;
  /// Where the results are wanted.
  Access *aligned = nullptr;
  /// In a kernel of row reductions: at every element of the rows, and once a row.
  Access *elements = nullptr, *rows = nullptr;
  Dim rowLength;
  /// Until there is a reduction: the accesses that are once a row, for rows of various lengths.
  SmallVector<Access *, 2> byRowLength;
  /// It may not have joined yet.
  Operation *anchor = nullptr;
  llvm::DenseSet<Value> inputs;
  size_t results = 1, reductions = 0;
  bool isSealed = false;
};

class Grouper {
public:
  Grouper(Block &block, ArrayRef<Epilogue> epilogues, bool fuse,
          const llvm::DenseSet<Operation *> &sealed)
      : block(block), fuse(fuse), sealed(sealed) {
    for (auto [index, op] : llvm::enumerate(block)) {
      positions[&op] = static_cast<int64_t>(index);
      if (updatesInPlace(&op))
        overwrites[withoutReshapes(op.getOperand(0))] = positions[&op];
    }
    for (const Epilogue &epilogue : epilogues)
      endedBy[epilogue.last()] = &epilogue;
  }

  std::vector<Group> run();

private:
  using Uses = llvm::MapVector<Access *, SmallVector<OpOperand *>>;

  Uses usesOf(Operation *op) const;
  void placeCopies(Operation *op);
  void place(Operation *op);
  Access *hostAmong(Operation *op, const Uses &uses) const;
  bool canJoin(Operation *op, Access *access) const;
  bool canAnchor(Operation *op, Access *access) const;
  bool wouldOutliveUpdate(Operation *op, const Kernel &kernel) const;
  void start(Operation *op);
  void join(Operation *op, Access *access);
  Access *operandAccess(OpOperand &operand, Access *access);
  Access *broadcastAccess(BroadcastOp op, Access *access);
  Access *reductionAccess(ReduceOp op, Access *access);
  Access *fresh(Kernel *kernel, Demand demand, const Dim &rowLength = 0) {
    return &accesses.emplace_back(kernel, demand, rowLength);
  }

  Block &block;
  bool fuse;
  const llvm::DenseSet<Operation *> &sealed;
  std::deque<Kernel> kernels;
  std::deque<Access> accesses;
  llvm::DenseMap<OpOperand *, Access *> wanted;
  llvm::DenseMap<Operation *, int64_t> positions;
  /// The position of the op that updates each value in place.
  llvm::DenseMap<Value, int64_t> overwrites;
  llvm::DenseMap<Operation *, const Epilogue *> endedBy;
};
} // namespace

/// Uses outside any kernel come under null.
Grouper::Uses Grouper::usesOf(Operation *op) const {
  Uses uses;
  for (OpOperand &use : op->getUses())
    uses[wanted.lookup(&use)].push_back(&use);
  return uses;
}

bool Grouper::canAnchor(Operation *op, Access *access) const {
  Kernel &kernel = *access->kernel;
  auto reduce = dyn_cast<ReduceOp>(op);
  if (Dim length = reduce ? rowLengthOf(reduce).value_or(0) : 0; length != 0) {
    if (kernel.rows)
      return access == kernel.rows && length == kernel.rowLength &&
             kernel.reductions < kMaxReductions;
    if (access->rowLength == length)
      return !kernel.anchor;
  }
  return op->hasTrait<trait::TakesEpilogue>() && access == kernel.aligned &&
         (!kernel.anchor || kernel.anchor == op);
}

/// Whether a window would gather the lanes of each vector from a transpose, again for every tap.
static bool isGatheredByWindow(Operation *op, const Access &access) {
  if (!isa<TransposeOp>(op) || access.demand == Demand::Once ||
      !isa_and_present<ConvOp, PoolOp>(access.kernel->anchor))
    return false;
  Axes axes = axesOf(cast<ViewOp>(op));
  return !axes.empty() && axes.front().stride != 1;
}

/// Whether a small part of a tensor would be read only after that is updated in place. The update
/// would then need a copy of the whole, and a chain of updates one for each step.
bool Grouper::wouldOutliveUpdate(Operation *op, const Kernel &kernel) const {
  constexpr int64_t kSmallShare = 8;
  if (!isa<SliceOp, DynamicSliceOp, GatherOp>(op))
    return false;
  Value whole = withoutReshapes(op->getOperand(0));
  int64_t update = overwrites.lookup(whole);
  return positions.lookup(op) < update && update < kernel.position &&
         sizeOf(op->getResult(0)).highest() * kSmallShare <= sizeOf(whole).highest();
}

static bool takes(Demand demand, Operation *op) {
  if (decodes(op))
    return demand != Demand::AtStrides && demand != Demand::Stored;
  return demand < Demand::Packed;
}

bool Grouper::canJoin(Operation *op, Access *access) const {
  if (!access || !takes(access->demand, op) || isGatheredByWindow(op, *access))
    return false;
  Kernel &kernel = *access->kernel;
  if (wouldOutliveUpdate(op, kernel))
    return false;
  // An update in place must not read what it overwrites.
  if (kernel.anchor && updatesInPlace(kernel.anchor) && !isa<ReshapeOp>(op) &&
      llvm::is_contained(llvm::map_range(op->getOperands(), withoutReshapes),
                         withoutReshapes(kernel.anchor->getOperand(0))))
    return false;
  if (isFree(op))
    return kernel.ops.size() < 2 * kMaxKernelOps || isa<ConcatOp>(kernel.ops.front());
  // The op's result stops being an input, which makes room for one of its operands.
  auto isNew = [&](Value operand) { return !kernel.inputs.contains(operand) && !splatOf(operand); };
  bool isFull = kernel.inputs.size() >= kMaxInputs && llvm::count_if(op->getOperands(), isNew) > 1;
  if (!fuse || kernel.ops.size() >= kMaxKernelOps || isFull)
    return false;
  if (const Epilogue *epilogue = endedBy.lookup(op))
    return canAnchor(epilogue->anchor, access);
  if (isAnchor(op))
    return canAnchor(op, access);
  switch (access->demand) {
  case Demand::Once:
    return true;
  case Demand::Repeatedly:
    return !isPointwise(op) || sizeOf(op->getResult(0)) == 1;
  default:
    return isa<DynamicSliceOp>(op);
  }
}

Access *Grouper::broadcastAccess(BroadcastOp op, Access *access) {
  Kernel &kernel = *access->kernel;
  std::optional<Dim> length = rowLengthOf(op);
  if (length && access == kernel.elements && *length == kernel.rowLength)
    return kernel.rows;
  if (!length || access != kernel.aligned || kernel.anchor)
    return fresh(&kernel, Demand::Repeatedly);
  for (Access *rows : kernel.byRowLength)
    if (rows->rowLength == *length)
      return rows;
  return kernel.byRowLength.emplace_back(fresh(&kernel, Demand::Once, *length));
}

Access *Grouper::reductionAccess(ReduceOp op, Access *access) {
  Kernel &kernel = *access->kernel;
  std::optional<Dim> length = rowLengthOf(op);
  if (!length)
    return fresh(&kernel, Demand::Once);
  if (!kernel.rows) {
    kernel.rows = access;
    kernel.rowLength = *length;
    kernel.elements = access == kernel.aligned ? fresh(&kernel, Demand::Once) : kernel.aligned;
  }
  ++kernel.reductions;
  return kernel.elements;
}

Access *Grouper::operandAccess(OpOperand &operand, Access *access) {
  Operation *op = operand.getOwner();
  unsigned number = operand.getOperandNumber();
  // Scales and zero points are views, whatever they decode.
  if (decodes(op) && number > 0 && access->demand == Demand::Packed)
    return fresh(access->kernel, Demand::InVectors);
  if (keepsPositions(op))
    return access;
  if (auto reduce = dyn_cast<ReduceOp>(op))
    return reductionAccess(reduce, access);
  if (auto broadcast = dyn_cast<BroadcastOp>(op); broadcast && access->demand == Demand::Once)
    return broadcastAccess(broadcast, access);

  Demand demand = Demand::Once;
  if (updatesInPlace(op) && number == 0)
    demand = Demand::Stored;
  else if (isa<PackedMatMulOp>(op) && number == 1)
    demand = Demand::Packed;
  else if (isContraction(op))
    demand = isa<ConvOp>(op) || number == 1 ? Demand::InVectors : Demand::AtStrides;
  else if (auto anchor = dyn_cast<AnchorOp>(op))
    demand = anchor.rereadsInput() ? Demand::Repeatedly : Demand::Once;
  else if (isa<WindowsOp>(op) ||
           (isa<GatherOp>(op) && number == 0 &&
            sizeOf(op->getResult(0)).highest() > sizeOf(operand.get()).highest()))
    demand = Demand::Repeatedly;
  // A position is one number, which loops do not recompute.
  bool isPosition = isa<DynamicSliceOp>(op) && number > 0;
  return fresh(access->kernel,
               isAnchor(op) || isPosition ? demand : std::max(demand, access->demand));
}

void Grouper::join(Operation *op, Access *access) {
  Kernel &kernel = *access->kernel;
  kernel.ops.push_back(op);
  kernel.isSealed |= sealed.contains(op);
  if (const Epilogue *epilogue = endedBy.lookup(op))
    kernel.anchor = epilogue->anchor;
  else if (isAnchor(op))
    kernel.anchor = op;
  kernel.inputs.erase(op->getResult(0));
  for (OpOperand &operand : op->getOpOperands()) {
    wanted[&operand] = operandAccess(operand, access);
    if (!splatOf(operand.get()))
      kernel.inputs.insert(operand.get());
  }
}

void Grouper::start(Operation *op) {
  Kernel &kernel = kernels.emplace_back();
  kernel.position = positions[op];
  kernel.aligned = fresh(&kernel, Demand::Once);
  join(op, kernel.aligned);
}

/// A view costs nothing, so every access that can take it in gets a copy.
void Grouper::placeCopies(Operation *op) {
  OpBuilder builder(op);
  for (auto &[access, uses] : usesOf(op)) {
    if (!canJoin(op, access))
      continue;
    Operation *copy = builder.clone(*op);
    for (OpOperand *use : uses)
      use->set(copy->getResult(0));
    access->kernel->inputs.erase(op->getResult(0));
    join(copy, access);
  }
  if (op->use_empty())
    op->erase();
  else if (!isa<ReshapeOp>(op))
    start(op);
}

/// The access through which the first kernel to want a value could compute it for the others too.
Access *Grouper::hostAmong(Operation *op, const Uses &uses) const {
  if (const Epilogue *epilogue = endedBy.lookup(op); epilogue && epilogue->unfusedActivation)
    return nullptr;
  Access *host = nullptr;
  int64_t first = std::numeric_limits<int64_t>::max();
  for (const auto &[access, operands] : uses) {
    for (OpOperand *use : operands) {
      int64_t position = access ? access->kernel->position
                                : positions.lookup(block.findAncestorOpInBlock(*use->getOwner()));
      if (position <= first)
        host = position < first || host == access ? access : nullptr;
      first = std::min(first, position);
    }
  }
  if (!host || host->kernel->results >= kMaxResults ||
      (host->kernel->isSealed && !sealed.contains(op)))
    return nullptr;
  const Kernel &kernel = *host->kernel;
  return llvm::is_contained({kernel.aligned, kernel.elements, kernel.rows}, host) ? host : nullptr;
}

void Grouper::place(Operation *op) {
  Uses uses = usesOf(op);
  Access *access = uses.size() == 1 ? uses.front().first : hostAmong(op, uses);
  if (!canJoin(op, access))
    return start(op);
  access->kernel->results += uses.size() > 1 ? 1 : 0;
  join(op, access);
}

std::vector<Group> Grouper::run() {
  for (Operation *op : llvm::to_vector(llvm::make_pointer_range(llvm::reverse(block)))) {
    if (!isa<TensorOp>(op) || isa<ConstantOp>(op))
      continue;
    if (op->use_empty())
      op->erase();
    else if (isFree(op))
      placeCopies(op);
    else
      place(op);
  }
  std::vector<Group> groups;
  for (Kernel &kernel : llvm::reverse(kernels))
    groups.emplace_back(kernel.ops.rbegin(), kernel.ops.rend());
  return groups;
}

std::vector<Group> groupOps(Block &block, ArrayRef<Epilogue> epilogues, bool fuse,
                            const llvm::DenseSet<Operation *> &sealed) {
  return Grouper(block, epilogues, fuse, sealed).run();
}

} // namespace ingot
