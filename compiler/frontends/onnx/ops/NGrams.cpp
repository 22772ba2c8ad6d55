// TfIdfVectorizer, on integer tokens.

#include "compiler/frontends/onnx/ops/Table.h"

namespace ingot::onnx {

/// How often each row of `grams` occurs in each row of `tokens`, with its tokens `distance` apart.
static Tensor countGrams(Tensor tokens, Tensor grams, int64_t distance) {
  int64_t length = grams.fixedDim(1), span = (length - 1) * distance;
  Dim count = maximum(tokens.dim(-1) - span, 0);
  // With the padding, every slice lies inside even a row that is too short for the gram.
  tokens = padAxis(tokens, 0, -1, 0, span);
  Tensor found = tokens.builder().integer(DType::Bool, 1);
  for (int64_t place : llvm::seq(length))
    found = found & equal(expandDims(sliceAxis(tokens, -1, place * distance, count), -2),
                          sliceAxis(grams, 1, place, 1));
  return squeeze(sum(cast(found, DType::F32), {-1}), {-1});
}

/// The count of each gram of the pool, in its order.
static Tensor countPool(Node &node, Tensor tokens) {
  // Each length and each distance is a comparison of its own.
  constexpr int64_t kMaxLength = 16, kMaxSkip = 64;
  IntVector pool = node.intsAttr("pool_int64s"), starts = node.intsAttr("ngram_counts");
  int64_t shortest = node.intAttr("min_gram_length"), longest = node.intAttr("max_gram_length");
  int64_t skip = node.intAttr("max_skip_count");
  starts.push_back(std::ssize(pool));
  node.require(!pool.empty(), "needs a pool of integers");
  node.require(starts.front() == 0 && llvm::is_sorted(starts),
               "needs ngram_counts that ascend from 0");
  node.require(std::ssize(starts) <= kMaxLength + 1 && skip >= 0 && skip <= kMaxSkip,
               "can have grams of up to " + llvm::Twine(kMaxLength) + " tokens, and skip up to " +
                   llvm::Twine(kMaxSkip));
  Tensors counts;
  for (int64_t length = 1; length < std::ssize(starts) && !node.failed(); ++length) {
    Ints own = Ints(pool).slice(starts[length - 1], starts[length] - starts[length - 1]);
    Tensor grams =
        reshape(node.builder.integers(DType::I64, own), {std::ssize(own) / length, length});
    Tensor count = countGrams(tokens, grams, 1);
    for (int64_t distance = 2; length > 1 && distance <= skip + 1; ++distance)
      count = count + countGrams(tokens, grams, distance);
    counts.push_back(length >= shortest && length <= longest ? count : zerosLike(count));
  }
  return node.failed() ? node.invalid() : concat(counts, -1);
}

static Tensor vectorize(Node &node) {
  Tensor tokens = node.input(0);
  node.require(isInteger(tokens.dtype()), "needs integers as its tokens");
  Tensor counts = countPool(node, cast(tokens, DType::I64));
  IntVector columns = node.intsAttr("ngram_indexes");
  auto isValid = [](int64_t column) { return column >= 0 && column < kMaxElements; };
  if (!node.require(counts.dim(-1) == std::ssize(columns) && llvm::all_of(columns, isValid),
                    "needs an index for each of its grams"))
    return counts;
  Shape shape(counts.shape());
  shape.back() = *llvm::max_element(columns) + 1;
  counts = scatter(ingot::fill(counts.scalar(0), shape), node.builder.integers(DType::I64, columns),
                   counts, -1, Binary::Add);

  llvm::StringRef mode = node.choice("mode", {"TF", "IDF", "TFIDF"});
  llvm::SmallVector<double> weights = node.floatsAttr("weights");
  if (mode == "IDF")
    counts = minimum(counts, 1);
  if (mode == "TF" || weights.empty())
    return counts;
  // As in ONNX Runtime, the weights go by the result's columns.
  Tensor factors =
      node.builder.constant(Array::fromDoubles(DType::F32, std::ssize(weights), weights));
  return counts * sliceAxis(factors, 0, 0, shape.back());
}

void addNGrams(Table &table) { table.add("TfIdfVectorizer", vectorize); }

} // namespace ingot::onnx
