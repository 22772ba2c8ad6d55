// Random numbers, as functions of the index that give TensorFlow's values for the same seeds.

#include "compiler/formulas/Random.h"
#include "compiler/formulas/Conditions.h"
#include "compiler/frontends/import/CommonEntries.h"
#include "compiler/frontends/tensorflow/ops/Formulas.h"
#include "compiler/frontends/tensorflow/ops/Table.h"

namespace ingot {

static Tensor toWord64(Tensor x) { return bitcast(cast(x, DType::I64), DType::U64); }

/// The node's own stream, which moves on by `count` elements each time the node runs.
static PhiloxStream statefulStream(Node &node, Dim count) {
  int64_t seed = node.intAttr("seed", 0), seed2 = node.intAttr("seed2", 0);
  return streamOfNode(node, seed, seed2, node.context.advanceStream(count * kBlocksPerElement),
                      [&] { return node.context.instanceSeed(); });
}

/// The stream for an input of two seeds.
static PhiloxStream seededStream(Node &node, int64_t index) {
  return scrambledStream(toWord64(node.shaped(index, {2}, "seed")));
}

constexpr int64_t kPhiloxAlgorithm = 1, kAnyAlgorithm = 3;

static void requirePhilox(Node &node, int64_t index) {
  int64_t algorithm = node.integer(index, "algorithm");
  node.require(algorithm == kPhiloxAlgorithm || algorithm == kAnyAlgorithm,
               "supports only the Philox algorithm");
}

/// The stream of a node whose inputs 1 to 3 are a key, a counter and an algorithm.
static PhiloxStream keyedStream(Node &node) {
  requirePhilox(node, 3);
  Tensor counter = toWord64(node.input(2, 1, "counter"));
  return {toWord64(node.scalar(1, "key")), sliceAt(counter, 0, 0), sliceAt(counter, 0, 1)};
}

static PhiloxStream streamOf(Node &node, Dim count) {
  if (!node.op().starts_with("Stateless"))
    return statefulStream(node, count);
  return node.op().ends_with("V2") ? keyedStream(node) : seededStream(node, 1);
}

/// Fills the shape in input 0 with a vector of samples.
static Tensor draw(Node &node,
                   llvm::function_ref<Tensor(const PhiloxStream &, Tensor index)> sample) {
  Shape shape = node.shape(0);
  PhiloxStream stream = streamOf(node, product(shape));
  return reshape(sample(stream, node.builder.iota(DType::U64, product(shape), 0)), shape);
}

static DType floatTypeOf(Node &node) {
  DType dtype = node.typeAttr("dtype", DType::F32);
  node.require(isFloat(dtype), "needs a floating-point dtype, not " + nameOf(dtype));
  return dtype;
}

template <Tensor (*Distribution)(const PhiloxStream &, Tensor, DType)>
static Tensor drawFloats(Node &node) {
  DType dtype = floatTypeOf(node);
  return draw(node, [&](const PhiloxStream &stream, Tensor index) {
    return cast(Distribution(stream, index, dtype), dtype);
  });
}

static Tensor drawIntegers(Node &node) {
  Tensor low = node.scalar(node.numInputs() - 2, "minval");
  Tensor high = node.scalar(node.numInputs() - 1, "maxval");
  return draw(node, [&](const PhiloxStream &stream, Tensor index) {
    checkIf(index.size() > 0, low < high, "needs a minval below its maxval");
    return uniformIntegers(stream, index, low, high);
  });
}

static Tensor multinomial(Node &node) {
  Tensor logits = node.input(0, 2, "logits");
  Dim batch = logits.dim(0), samples = node.size(1, "number of samples");
  auto stream = [&] {
    return node.op() == "Multinomial"
               ? statefulStream(node, batch * 2 * ceilDiv(samples, kWordsPerBlock) * kWordsPerBlock)
               : seededStream(node, 2);
  };
  return categorical(stream, logits, samples, node.typeAttr("output_dtype", DType::I64));
}

void addRandom(Table &table) {
  table.add("RandomUniform StatelessRandomUniform StatelessRandomUniformV2", drawFloats<uniform>);
  table.add("RandomStandardNormal StatelessRandomNormal StatelessRandomNormalV2",
            drawFloats<normal>);
  table.add("TruncatedNormal StatelessTruncatedNormal StatelessTruncatedNormalV2", [](Node &node) {
    DType dtype = floatTypeOf(node);
    return draw(node, [&](const PhiloxStream &stream, Tensor index) {
      return cast(truncatedNormal(stream, index.size(), dtype), dtype);
    });
  });
  table.add("RandomUniformInt StatelessRandomUniformInt StatelessRandomUniformIntV2", drawIntegers);
  table.add("StatelessRandomUniformFullInt StatelessRandomUniformFullIntV2", [](Node &node) {
    DType dtype = node.typeAttr("dtype", DType::U64);
    return draw(node, [&](const PhiloxStream &stream, Tensor index) {
      return bitcast(uniformBits(stream, index, dtype), dtype);
    });
  });
  table.add("Multinomial StatelessMultinomial", multinomial);

  // The state of a `tf.random.Generator` is the two halves of a counter, then a key.
  table.addWriter("RngReadAndSkip", [](Node &node) {
    requirePhilox(node, 1);
    Tensor state = node.variable(0), words = toWord64(state);
    Tensor skip = toWord64(node.scalar(2, "delta")) * kBlocksPerElement;
    Tensor low = sliceAxis(words, 0, 0, 1) + skip;
    Tensor high = sliceAxis(words, 0, 1, 1) + cast(low < skip, DType::U64);
    Tensor next = concat({low, high, sliceAxis(words, 0, 2, words.size() - 2)}, 0);
    if (next = bitcast(next, state.dtype()); !node.failed())
      node.context.writeVariable(0, next);
    return sliceAxis(state, 0, 0, 3);
  });
  table.add("StatelessRandomGetAlg",
            [](Node &node) { return node.builder.integer(DType::I32, kPhiloxAlgorithm); });
  table.add("StatelessRandomGetKeyCounter StatelessRandomGetKeyCounterAlg", [](Node &node) {
    PhiloxStream stream = seededStream(node, 0);
    Tensors outputs = {flattened(stream.key), stack({stream.low, stream.high}, 0)};
    if (node.op().ends_with("Alg"))
      outputs.push_back(node.builder.integer(DType::I32, kPhiloxAlgorithm));
    return outputs;
  });
}

} // namespace ingot
