#include "compiler/formulas/Einsum.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/LinearSystems.h"

#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;

namespace ingot {

namespace {
/// A tensor with a label for each axis: a letter, or for an axis of the ellipsis its negative
/// position in that.
struct Term {
  Tensor value;
  IntVector labels;

  bool has(int64_t label) const { return llvm::is_contained(labels, label); }
  int64_t axisOf(int64_t label) const { return llvm::find(labels, label) - labels.begin(); }
  IntVector axesOf(Ints some) const {
    return llvm::map_to_vector<6>(some, [&](int64_t label) { return axisOf(label); });
  }
  Shape sizesOf(Ints some) const {
    return llvm::map_to_vector<6>(some, [&](int64_t label) { return value.dim(axisOf(label)); });
  }
  Tensor inOrder(Ints order) const { return transpose(value, axesOf(order)); }
};
} // namespace

static IntVector parseLabels(StringRef text, int64_t ellipsisRank) {
  auto [before, after] = text.split("...");
  IntVector ellipsis = axesBetween(text.contains("...") ? -ellipsisRank : 0, 0);
  return joinedAxes({IntVector(before.bytes()), ellipsis, IntVector(after.bytes())});
}

/// Takes the diagonal of the axes that share a label.
static Term mergeRepeats(Term term) {
  for (int64_t axis = std::ssize(term.labels) - 1; axis > 0; --axis) {
    int64_t first = term.axisOf(term.labels[axis]);
    if (first == axis)
      continue;
    Dim size = term.value.dim(axis);
    Tensor x = moveAxis(moveAxis(term.value, axis, -1), first, -1);
    if (!require(x.builder(), equal(x.dim(-1), size), "gives one label to axes of different sizes"))
      break;
    x = conform(x, joined({x.shape().drop_back(), size}));
    term.value = moveAxis(squeeze(diagonalRow(x), -2), -1, first);
    term.labels.erase(term.labels.begin() + axis);
  }
  return term;
}

static Term sumUnless(Term term, Ints needed) {
  auto isUnused = [&](int64_t label) { return !llvm::is_contained(needed, label); };
  term.value = reduceAway(Binary::Add, term.value,
                          term.axesOf(llvm::filter_to_vector(term.labels, isUnused)));
  llvm::erase_if(term.labels, isUnused);
  return term;
}

/// Drops each axis of size one that `other` has at another size. That broadcasts it, as NumPy does.
static Term withoutOnes(Term term, const Term &other) {
  IntVector kept = llvm::filter_to_vector<6>(term.labels, [&](int64_t label) {
    return !other.has(label) || term.sizesOf(label)[0] != 1 || other.sizesOf(label)[0] == 1;
  });
  return kept == term.labels ? term : Term{reshape(term.value, term.sizesOf(kept)), kept};
}

static Term contract(Term lhs, Term rhs, Ints output) {
  lhs = withoutOnes(lhs, rhs);
  rhs = withoutOnes(rhs, lhs);
  lhs = sumUnless(lhs, joinedAxes({rhs.labels, output}));
  rhs = sumUnless(rhs, joinedAxes({lhs.labels, output}));
  IntVector batch, rows, inner, columns;
  for (int64_t label : lhs.labels)
    (!rhs.has(label) ? rows : llvm::is_contained(output, label) ? batch : inner).push_back(label);
  llvm::copy_if(rhs.labels, std::back_inserter(columns), [&](int64_t l) { return !lhs.has(l); });
  require(lhs.value.builder(), haveSameSizes(lhs.sizesOf(inner), rhs.sizesOf(inner)),
          "cannot sum over " + toString(lhs.sizesOf(inner)) + " and " +
              toString(rhs.sizesOf(inner)) + " together");

  auto matrices = [&](const Term &term, Ints first, Ints second) {
    return reshape(
        term.inOrder(joinedAxes({batch, first, second})),
        joined({term.sizesOf(batch), product(term.sizesOf(first)), product(term.sizesOf(second))}));
  };
  Tensor left = matrices(lhs, rows, inner), right = matrices(rhs, inner, columns);
  Tensor result = inner.empty() ? left * right : matmul(left, right);
  Shape shape =
      joined({result.shape().take_front(batch.size()), lhs.sizesOf(rows), rhs.sizesOf(columns)});
  return {reshape(result, shape), joinedAxes({batch, rows, columns})};
}

/// A label that the output repeats puts the values on a diagonal.
static Tensor arrange(Term term, Ints output) {
  IntVector distinct;
  for (int64_t label : output)
    if (!llvm::is_contained(distinct, label))
      distinct.push_back(label);
  Term result = {term.inOrder(distinct), IntVector(output)};
  Builder &builder = term.value.builder();
  Shape shape = term.sizesOf(output);
  Tensor onDiagonal;
  for (int64_t axis : llvm::seq(std::ssize(output))) {
    int64_t first = result.axisOf(output[axis]);
    if (first == axis)
      continue;
    result.value = expandDims(result.value, axis);
    Tensor same =
        equal(builder.iota(DType::I64, shape, axis), builder.iota(DType::I64, shape, first));
    onDiagonal = onDiagonal ? onDiagonal & same : same;
  }
  return onDiagonal ? select(onDiagonal, result.value, 0) : result.value;
}

static std::string impliedOutput(StringRef inputs) {
  std::string once;
  llvm::copy_if(inputs, std::back_inserter(once),
                [&](char label) { return llvm::isAlpha(label) && inputs.count(label) == 1; });
  llvm::sort(once);
  return "..." + once;
}

Tensor einsum(StringRef equation, llvm::ArrayRef<Tensor> operands) {
  Builder &builder = operands.front().builder();
  auto misfit = [&] {
    return builder.fail("has inputs that do not fit the equation '" + equation + "'");
  };
  std::string compact = equation.str();
  llvm::erase(compact, ' ');
  if (!StringRef(compact).contains("->"))
    compact += "->" + impliedOutput(compact);
  auto [inputText, outputText] = StringRef(compact).split("->");
  auto texts = llvm::to_vector(llvm::split(inputText, ','));
  if (texts.size() != operands.size())
    return misfit();
  llvm::SmallVector<Term, 2> terms;
  IntVector known;
  int64_t ellipsisRank = 0;
  for (auto [text, operand] : llvm::zip(texts, operands)) {
    int64_t rank = operand.rank() - std::ssize(parseLabels(text, 0));
    IntVector labels = parseLabels(text, rank);
    if (std::ssize(labels) != operand.rank())
      return misfit();
    ellipsisRank = std::max(ellipsisRank, rank);
    llvm::append_range(known, labels);
    terms.push_back(mergeRepeats({operand, labels}));
  }
  IntVector output = parseLabels(outputText, ellipsisRank);
  if (!llvm::all_of(output, [&](int64_t label) { return llvm::is_contained(known, label); }) ||
      std::ssize(output) > kMaxRank)
    return misfit();
  Term result = terms.front();
  for (size_t next = 1; next < terms.size() && !builder.failed(); ++next) {
    IntVector needed = output;
    for (const Term &later : llvm::drop_begin(terms, next + 1))
      llvm::append_range(needed, later.labels);
    result = contract(result, terms[next], needed);
  }
  return arrange(sumUnless(result, output), output);
}

} // namespace ingot
