// Between a whole list and one tensor.

#include "compiler/formulas/Common.h"
#include "compiler/frontends/tensorflow/import/ListNode.h"
#include "dialect/SizeFinder.h"

#include <numeric>

using namespace mlir;

namespace ingot {

/// A bound on the rows of a concatenation past this is a product of guesses, which `--max-size`
/// then replaces.
constexpr int64_t kMaxLikelyRows = 1 << 24;

Dim ListNode::count(const List &list) {
  std::optional<Dim> known = findSize(length(list));
  const proto::AttrValue &declared = attribute("num_elements");
  if (declared.value_case() == proto::AttrValue::kI && declared.i() >= 0 && known != declared.i()) {
    known = declared.i();
    builder.check(equal(length(list), *known), "needs a list of " + toString(*known) + " elements");
  }
  return known ? *known : builder.defineSize(length(list), list.capacity);
}

Tensor ListNode::stack(const List &list, const Hint &hint) {
  Tensor elements = contents(list, hint);
  Dim rows = count(list);
  if (list.sizes && !builder.failed())
    return cornerOf(elements,
                    withRows(rows, commonShape(list, sliceAxis(list.sizes, 0, 0, rows), hint)));
  return sliceAxis(elements, 0, 0, rows);
}

Outputs ListNode::concatenateRagged(const List &list) {
  Dim count = this->count(list);
  Tensor sizes = sliceAxis(list.sizes, 0, 0, count);
  Shape shape = commonShape(list, sizes, std::nullopt, 1);
  Tensor stored = reshape(sliceAxis(sizes, 1, 0, 1), count);
  Tensor lengths = maximum(stored, 1) - 1;
  // An element that was never written is zeros, with as many rows as `leading_dims` says.
  if (def.op() == "TensorListConcatV2" && tensor(2).size() != 0) {
    lengths = select(equal(stored, 0), cast(conform(tensor(2), count), DType::I32), lengths);
    builder.check(lengths <= shape[0], "needs larger elements than any in its list");
  } else {
    builder.check(stored > 0, "needs every element of its list to be written");
  }

  Tensor total = reduceAll(Binary::Add, lengths);
  std::optional<Dim> known = findSize(total);
  Dim limit = count * shape[0];
  Dim rows = known                               ? *known
             : limit.highest() <= kMaxLikelyRows ? builder.defineSize(total, limit)
                                                 : builder.defineSize(total);
  // Each row comes from the element after those that end at or before it.
  Tensor ends = scan(Binary::Add, lengths, 0);
  Tensor owner =
      scan(Binary::Add,
           scatter(builder.full(DType::I32, rows, 0), ends, ends.filled(1), 0, Binary::Add), 0);
  Tensor offset = builder.iota(DType::I32, rows, 0) - gather(ends - lengths, owner, 0);
  Tensor elements = cornerOf(list.elements, withRows(list.capacity, shape));
  Tensor source = cast(owner, DType::I64) * shape[0] + cast(offset, DType::I64);
  shape[0] *= list.capacity;
  return {gather(reshape(elements, shape), source, 0), cast(lengths, DType::I64)};
}

Outputs ListNode::concatenate(const List &list) {
  if ((list.raggedAxes & 1) != 0 && !builder.failed())
    return concatenateRagged(list);
  Tensor rows = stack(list, std::nullopt);
  Dim count = rows.dim(0), each = rows.dim(1);
  if (builder.failed())
    return {};
  // An element that was never written would have as many rows as `leading_dims` says.
  if (def.op() == "TensorListConcatV2" && tensor(2).size() != 0)
    builder.check(equal(tensor(2), each),
                  "needs elements that all have " + toString(each) + " rows");
  Shape shape(rows.shape().drop_front());
  shape[0] *= count;
  return {reshape(rows, shape), broadcast(builder.integer(DType::I64, each), count)};
}

List ListNode::split(Tensor joined, Tensor lengths) {
  if (!require(builder, joined.rank() > 0 && lengths.rank() == 1 && isInteger(lengths.dtype()),
               "needs a tensor with rows and a vector of lengths, not " + describe(joined) +
                   " and " + describe(lengths)))
    return {DType::F32};
  Dim count = lengths.dim(0);
  Shape known;
  if (isa_and_present<BroadcastOp, FillOp>(lengths.value().getDefiningOp()))
    known =
        context.sizeFinder().find(lengths.value().getDefiningOp()->getOperand(0)).value_or(known);
  else if (std::optional<Array> constant = context.findConstant(lengths))
    known = toShape(constant->toInts());
  else
    known = context.sizeFinder().find(lengths.value()).value_or(known);

  Shape shape = withRows(count, joined.shape());
  if (!known.empty())
    shape[1] = std::accumulate(known.begin(), known.end(), Dim(0), larger);
  if (!known.empty() && llvm::all_equal(known))
    return fromRows(reshape(joined, shape));

  lengths = cast(lengths, DType::I32);
  builder.check(reduceAll(Binary::And, lengths >= 0) &
                    equal(reduceAll(Binary::Add, lengths), joined.dim(0)),
                "needs lengths that add up to its " + toString(joined.dim(0)) + " rows");
  if (known.empty())
    shape[1] = builder.defineSize(reduceAll(Binary::Max, lengths), joined.dim(0));
  Tensor starts = expandDims(scan(Binary::Add, lengths, 0) - lengths, 1);
  List list = fromRows(gather(joined, starts + builder.iota(DType::I32, {1, shape[1]}, 1), 0));
  list.raggedAxes = 1;
  list.sizes = concat(
      {expandDims(lengths + 1, 1), sizeRows(builder, count, joined.shape().drop_front())}, 1);
  return builder.failed() ? List{DType::F32} : list;
}

} // namespace ingot
