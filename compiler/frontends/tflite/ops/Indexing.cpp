// Ops that read or write elements by index, reduce them, or draw them at random.

#include "compiler/formulas/Arithmetic.h"
#include "compiler/formulas/Common.h"
#include "compiler/formulas/Searches.h"
#include "compiler/formulas/Segments.h"
#include "compiler/formulas/Sets.h"
#include "compiler/frontends/import/CommonEntries.h"
#include "compiler/frontends/tflite/ops/Table.h"

namespace ingot::tflite {

static Tensor embeddingLookup(Node &node) {
  Tensor ids = node.input(0), rows = node.stored(1);
  // A table that the result is quantised like needs no conversion.
  if (rows.dtype() != node.outputType())
    rows = node.weights(1, rows);
  return gatherBatched(rows, ids, 0, 0);
}

/// The values at the keys that are looked up, or zeros, and whether each was there.
static Tensors hashtableLookup(Node &node) {
  Tensor wanted = node.input(0, 1, "lookups"), keys = node.input(1, 1, "keys");
  Tensor places =
      flattened(searchSorted(expandDims(keys, 0), Comparison::Lt, expandDims(wanted, 0)));
  Tensor isHit = equal(gather(keys, places, 0), wanted), rows = gather(node.input(2), places, 0);
  return {select(alongAxis(isHit, rows, 0), rows, 0), cast(isHit, DType::U8)};
}

/// A sparse tensor holds ids and their weights. Its last axis is combined.
static Tensor sparseEmbeddingLookup(Node &node) {
  Tensor ids = node.input(0, 1, "ids"), indices = node.input(1, 2, "indices");
  Tensor weights = node.shaped(3, ids.shape(), "weights");
  Shape shape = node.shape(2, "dense shape");
  if (!node.require(!shape.empty(), "needs a dense shape with an axis to combine"))
    return ids;
  shape.pop_back();
  auto addUp = [&](Tensor rows) {
    Tensor zeros = ingot::fill(rows.scalar(0), joined({shape, rows.shape().drop_front()}));
    return scatterNd(zeros, sliceAxis(indices, 1, 0, shape.size()), rows, Binary::Add,
                     BadIndices::Fail);
  };
  Tensor rows = gatherBatched(node.input(4), ids, 0, 0);
  weights = alongAxis(weights, rows, 0);
  if (node.failed())
    return rows;
  Tensor total = addUp(rows * weights);
  schema::CombinerType combiner = node.options<schema::EmbeddingLookupSparseOptions>().combiner();
  if (combiner == schema::CombinerType::SUM)
    return total;
  return divideNoNan(total, combiner == schema::CombinerType::MEAN ? addUp(weights)
                                                                   : sqrt(addUp(square(weights))));
}

static void addLookups(Table &table) {
  table.add("GATHER", [](Node &node) {
    const auto &options = node.options<schema::GatherOptions>();
    return gatherBatched(node.stored(0), node.stored(1), options.axis(), options.batch_dims());
  });
  table.add("GATHER_ND",
            [](Node &node) { return gatherNd(node.stored(0), node.stored(1), BadIndices::Fail); });
  table.add("EMBEDDING_LOOKUP", embeddingLookup);
  table.add("EMBEDDING_LOOKUP_SPARSE", sparseEmbeddingLookup);
  table.add("HASHTABLE_LOOKUP", hashtableLookup);
  table.add("SCATTER_ND", [](Node &node) {
    Tensor updates = node.input(1), zeros = ingot::fill(updates.scalar(0), node.shape(2));
    return scatterNd(zeros, node.input(0), updates, Binary::Add, BadIndices::Fail);
  });
  table.add("SPARSE_TO_DENSE", [](Node &node) { return sparseToDense(node, BadIndices::Fail); });
  table.add("WHERE", [](Node &node) { return nonzero(node.input(0)); });
  table.add("UNIQUE", [](Node &node) {
    UniqueSlices found = findUnique(node.input(0, 1, "list"), 0);
    return Tensors{found.values, cast(found.inverse, node.outputType(1))};
  });
  table.add("BUCKETIZE", [](Node &node) {
    return bucketize(node.input(0),
                     numbersOf<double>(node.options<schema::BucketizeOptions>().boundaries()));
  });
  table.add("SEGMENT_SUM", [](Node &node) {
    Tensor data = node.input(0);
    return combineSegments(Binary::Add, data.scalar(0), data, node.input(1), segmentCount(node, 1));
  });
  table.add("UNSORTED_SEGMENT_SUM", kUnsortedSegmentsEntry<Binary::Add>);
  table.add("UNSORTED_SEGMENT_PROD", kUnsortedSegmentsEntry<Binary::Mul>);
  table.add("UNSORTED_SEGMENT_MAX", kUnsortedSegmentsEntry<Binary::Max>);
  table.add("UNSORTED_SEGMENT_MIN", kUnsortedSegmentsEntry<Binary::Min>);
}

static Tensor reduceEntry(Node &node, Tensor (*function)(Tensor, Ints)) {
  Tensor x = node.input(0);
  // A scalar is its own result, whatever the axes are.
  IntVector axes = x.rank() == 0 ? IntVector() : node.integers(1, "axes");
  Tensor result = function(x, axes);
  return node.options<schema::ReducerOptions>().keep_dims() ? result : squeeze(result, axes);
}

template <Binary Combiner>
static Tensor reduceBy(Node &node) {
  return reduceEntry(node, [](Tensor x, Ints axes) { return reduce(Combiner, x, axes); });
}

template <Binary Combiner>
static Tensor argExtreme(Node &node) {
  int64_t axis = node.integer(1, "axis");
  Tensor x = node.stored(0);
  x = x.dtype() == DType::Bool ? cast(x, DType::U8) : x;
  return cast(squeeze(firstExtreme(Combiner, x, axis), axis), node.outputType());
}

static void addReductions(Table &table) {
  table.add("SUM", reduceBy<Binary::Add>);
  table.add("REDUCE_PROD", reduceBy<Binary::Mul>);
  table.add("REDUCE_MAX", reduceBy<Binary::Max>);
  table.add("REDUCE_MIN", reduceBy<Binary::Min>);
  table.add("REDUCE_ALL", reduceBy<Binary::And>);
  table.add("REDUCE_ANY", reduceBy<Binary::Or>);
  table.add("MEAN", [](Node &node) { return reduceEntry(node, mean); });
  table.add("CUMSUM", [](Node &node) {
    const auto &options = node.options<schema::CumsumOptions>();
    return scan(Binary::Add, node.input(0), node.integer(1, "axis"), options.exclusive(),
                options.reverse());
  });
  table.add("ARG_MAX", argExtreme<Binary::Max>);
  table.add("ARG_MIN", argExtreme<Binary::Min>);
  table.add("TOPK_V2", [](Node &node) {
    Tensor x = node.stored(0), indices = topK(x, topCount(node, x));
    return Tensors{takeAlongLast(x, indices), cast(indices, node.outputType(1))};
  });
}

/// The node's own stream, which moves on by the blocks that `words` take.
static PhiloxStream streamFor(Node &node, const Dim &words) {
  const auto &options = node.options<schema::RandomOptions>();
  FunctionBuilder &function = node.context.function;
  Tensor position = function.advanceStream(node.definition.name, ceilDiv(words, kWordsPerBlock));
  return streamOfNode(node, options.seed(), options.seed2(), position,
                      [&] { return function.instanceSeed(); });
}

template <Tensor (*Distribution)(const PhiloxStream &, Tensor, DType)>
static Tensor draw(Node &node) {
  Shape shape = node.shape(0);
  Tensor index = node.builder.iota(DType::U64, product(shape), 0);
  return reshape(Distribution(streamFor(node, product(shape)), index, DType::F32), shape);
}

static Tensor multinomial(Node &node) {
  Tensor logits = node.input(0, 2, "logits");
  Dim samples = node.size(1, "number of samples");
  auto stream = [&] {
    Dim elements = logits.dim(0) * 2 * ceilDiv(samples, kWordsPerBlock) * kWordsPerBlock;
    return streamFor(node, elements * kBlocksPerElement * kWordsPerBlock);
  };
  return categorical(stream, logits, samples, node.outputType());
}

void addIndexing(Table &table) {
  addLookups(table);
  addReductions(table);
  table.add("RANDOM_UNIFORM", draw<uniform>);
  table.add("RANDOM_STANDARD_NORMAL", draw<normal>);
  table.add("MULTINOMIAL", multinomial);
}

} // namespace ingot::tflite
