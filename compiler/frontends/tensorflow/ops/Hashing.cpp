// Integers that are written as text only to be hashed into buckets.

#include "compiler/formulas/Hashes.h"
#include "compiler/frontends/tensorflow/ops/Table.h"

namespace ingot {

static void asString(Node &node) {
  Tensor x = node.input(0);
  node.require(isInteger(x.dtype()), "can only write integers, not " + nameOf(x.dtype()));
  node.require(node.intAttr("width", -1) <= 1 && node.intAttr("precision", -1) < 0 &&
                   !node.flag("scientific") && !node.flag("shortest") &&
                   llvm::is_contained({"", "0"}, node.stringAttr("fill")),
               "can only write plain decimals, with no width, fill, precision or notation");
  if (!node.failed())
    node.context.addDecimals(x);
}

static Tensor writtenIntegers(Node &node) {
  std::optional<Tensor> integers = node.context.decimals(0);
  return integers ? *integers
                  : node.fail("can only hash integers that come straight from an AsString; --feed "
                              "its result instead");
}

static Tensor bucketOf(Node &node, Tensor hash) {
  int64_t buckets = node.intAttr("num_buckets");
  node.require(buckets > 0, "needs a positive num_buckets");
  return cast(hash % node.builder.integer(DType::U64, buckets), DType::I64);
}

void addHashing(Table &table) {
  table.add("AsString", asString);
  table.add("StringToHashBucketFast",
            [](Node &node) { return bucketOf(node, fingerprintOfDecimal(writtenIntegers(node))); });
  table.add("StringToHashBucketStrong", [](Node &node) {
    IntVector key = node.intsAttr("key");
    if (!node.require(key.size() == 2, "needs two numbers as its key"))
      return node.invalid();
    return bucketOf(node, sipHashOfDecimal(writtenIntegers(node), key[0], key[1]));
  });
}

} // namespace ingot
