// The ops of `ai.onnx.ml` that prepare a model's features, or present its results.

#include "compiler/formulas/Common.h"
#include "compiler/frontends/onnx/ops/Predictions.h"
#include "compiler/frontends/onnx/ops/Table.h"

using llvm::StringRef;

namespace ingot::onnx {

/// A vector with one element, or with one for each feature of `x`.
static Tensor perFeature(Node &node, Tensor values, Tensor x, StringRef what) {
  if (values.size() == 1)
    return reshape(values, {});
  node.require(equal(values.size(), x.dim(-1)),
               "has " + toString(values.size()) + " " + what + " for " + toString(x.shape()));
  return values;
}

static Tensor importScaler(Node &node) {
  Tensor x = node.input(0);
  // Doubles keep their digits until the offset is off.
  DType dtype = x.dtype() == DType::F64 ? DType::F64 : DType::F32;
  Tensor offsets = perFeature(node, floatsAsTensor(node, "offset"), x, "offsets");
  Tensor scales = perFeature(node, floatsAsTensor(node, "scale"), x, "scales");
  return cast((cast(x, dtype) - cast(offsets, dtype)) * cast(scales, dtype), DType::F32);
}

static Tensor importNormalizer(Node &node) {
  Tensor x = cast(node.input(0), DType::F32);
  StringRef norm = node.choice("norm", {"MAX", "L1", "L2"});
  Tensor size = norm == "MAX"  ? reduce(Binary::Max, x, {-1})
                : norm == "L1" ? sum(abs(x), {-1})
                               : sum(square(x), {-1});
  size = select(equal(size, 0), 1, size);
  return x / (norm == "L2" ? sqrt(size) : size);
}

/// Like `equal`, but NaN equals itself.
static Tensor matches(Tensor x, Tensor y) {
  return isFloat(x.dtype()) ? equal(x, y) | (isNan(x) & isNan(y)) : equal(x, y);
}

static Tensor importImputer(Node &node) {
  Tensor x = node.input(0);
  Tensor floats = floatsAsTensor(node, "imputed_value_floats");
  Tensor integers = node.builder.integers(DType::I64, node.intsAttr("imputed_value_int64s"));
  Tensor missingFloat = node.builder.scalar(DType::F32, node.floatAttr("replaced_value_float", 0));
  Tensor missingInteger = node.builder.integer(DType::I64, node.intAttr("replaced_value_int64", 0));
  bool hasFloats = isFloat(x.dtype());
  Tensor values = perFeature(node, cast(hasFloats ? floats : integers, x.dtype()), x, "values");
  return select(matches(x, cast(hasFloats ? missingFloat : missingInteger, x.dtype())), values, x);
}

static Tensor importBinarizer(Node &node) {
  Tensor x = node.input(0);
  return cast(cast(x, x.dtype() == DType::F64 ? DType::F64 : DType::F32) >
                  node.floatAttr("threshold", 0),
              x.dtype());
}

static Tensor importOneHotEncoder(Node &node) {
  node.require(node.stringsAttr("cats_strings").empty(),
               "has categories that are strings, which are not supported");
  Tensor categories = node.builder.integers(DType::I64, node.intsAttr("cats_int64s"));
  Tensor isHot = equal(expandDims(cast(node.input(0), DType::I64), -1), categories);
  if (!node.flag("zeros", true))
    node.builder.check(reduce(Binary::Or, isHot, {-1}), "has an input that is in no category");
  return cast(isHot, DType::F32);
}

/// The keys or the values of a LabelEncoder, unless they are strings.
static Tensor encoderColumn(Node &node, const std::string &name) {
  node.ignoreAttr(name + "_strings");
  if (node.has(name + "_tensor"))
    return flattened(node.builder.constant(node.tensorAttr(name + "_tensor")));
  if (node.has(name + "_floats"))
    return floatsAsTensor(node, name + "_floats");
  return node.has(name + "_int64s")
             ? node.builder.integers(DType::I64, node.intsAttr(name + "_int64s"))
             : Tensor();
}

static EdgeValues importLabelEncoder(Node &node) {
  for (StringRef name :
       {"classes_strings", "default_string", "default_float", "default_int64", "default_tensor"})
    node.ignoreAttr(name);
  Tensor keys = encoderColumn(node, "keys"), values = encoderColumn(node, "values");
  if (!keys || !values)
    return {Unavailable{"the result of a lookup with strings"}};
  Builder &builder = node.builder;
  Tensor fallback = node.has("default_tensor") ? builder.constant(node.tensorAttr("default_tensor"))
                    : isFloat(values.dtype())
                        ? builder.scalar(DType::F32, node.floatAttr("default_float", -0.0F))
                        : builder.integer(DType::I64, node.intAttr("default_int64", -1));
  node.require(keys.size() == values.size(), "needs as many keys as values");
  Tensor found = select(matches(expandDims(node.input(0), -1), keys),
                        positionsAlong(keys, 0, DType::I32), keys.size());
  return {gather(concat({values, reshape(cast(fallback, values.dtype()), Dim(1))}, 0),
                 reduceAway(Binary::Min, found, {-1}), 0)};
}

static Tensor importArrayFeatureExtractor(Node &node) {
  Tensor x = node.input(0);
  Tensor indices = checkedIndices(flattened(node.input(1)), x.dim(-1));
  return gather(x.rank() == 1 ? expandDims(x, 0) : x, indices, -1);
}

static Tensor importFeatureVectorizer(Node &node) {
  Tensors inputs = node.inputs(0, node.numInputs());
  IntVector widths = node.intsAttr("inputdimensions");
  node.require(widths.size() == inputs.size(), "needs a number of features for each input");
  for (auto [x, width] : llvm::zip(inputs, widths)) {
    if (x.rank() < 2)
      x = expandDims(flattened(x), 0);
    x = reshape(cast(x, DType::F32),
                {x.dim(0), x.rank() < 2 ? 1 : product(x.shape().drop_front())});
    x = padAxis(x, 0, 1, 0, node.builder.notNegative(width) - x.dim(1));
  }
  return concat(inputs, 1);
}

/// The map from labels to scores is just the scores, in the order of the labels.
static Tensor importZipMap(Node &node) {
  ClassLabels labels(node, "classlabels_int64s");
  Tensor scores = node.input(0);
  node.require(equal(scores.dim(-1), labels.size()),
               "has " + llvm::Twine(labels.size()) + " labels for " + toString(scores.shape()));
  return scores;
}

void addPreprocessing(Table &table) {
  table.add("ai.onnx.ml.Scaler", importScaler);
  table.add("ai.onnx.ml.Normalizer", importNormalizer);
  table.add("ai.onnx.ml.Imputer", importImputer);
  table.add("ai.onnx.ml.Binarizer", importBinarizer);
  table.add("ai.onnx.ml.OneHotEncoder", importOneHotEncoder);
  table.add("ai.onnx.ml.LabelEncoder", importLabelEncoder);
  table.add("ai.onnx.ml.ArrayFeatureExtractor", importArrayFeatureExtractor);
  table.add("ai.onnx.ml.FeatureVectorizer", importFeatureVectorizer);
  table.add("ai.onnx.ml.ZipMap", importZipMap);
}

} // namespace ingot::onnx
