#include "compiler/frontends/tensorflow/import/LookupTables.h"

#include "compiler/frontends/tensorflow/import/GraphImporter.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace ingot {

/// The dataset of the last is not supported, but is still a better reason than none.
static bool fillsTable(StringRef op) {
  return kindOf(op) == NodeKind::FillTable || op == "InitializeTableFromDataset";
}

std::vector<const proto::NodeDef *> findTableInitializers(const Source &source) {
  DenseMap<const proto::FunctionDef *, bool> fills;
  std::function<bool(const proto::NodeDef &, int)> leadsToOne = [&](const proto::NodeDef &node,
                                                                    int depth) {
    const proto::FunctionDef *callee = source.findFunction(
        kindOf(node.op()) == NodeKind::Call ? attributeOf(node, "f").func().name() : node.op());
    if (!callee || depth > kMaxNesting)
      return fillsTable(node.op());
    if (fills.try_emplace(callee, false).second) {
      bool found = llvm::any_of(callee->node_def(), [&](const proto::NodeDef &inner) {
        return leadsToOne(inner, depth + 1);
      });
      fills[callee] = found;
    }
    return fills[callee];
  };
  std::vector<const proto::NodeDef *> nodes;
  for (const proto::NodeDef &node : source.model.graph->node())
    if (leadsToOne(node, 0))
      nodes.push_back(&node);
  return nodes;
}

/// The nodes that compute an initialiser's keys and values, in order. Nothing unless they are
/// formulas of constants.
static std::optional<Steps> findConstantSteps(const FlatNode &initializer) {
  if (initializer.kind != NodeKind::FillTable || initializer.inputs.size() != 3)
    return std::nullopt;
  llvm::SetVector<FlatNode *> needed;
  for (Edge input : llvm::drop_begin(initializer.inputs))
    needed.insert(input.node);
  for (size_t index = 0; index < needed.size(); ++index) {
    const FlatNode *node = needed[index];
    if (node->kind != NodeKind::Formula && node->kind != NodeKind::Identity)
      return std::nullopt;
    for (Edge input : node->inputs)
      needed.insert(input.node);
  }
  SmallVector<FlatNode *, 0> nodes = needed.takeVector();
  llvm::sort(nodes, [](FlatNode *one, FlatNode *other) { return one->id < other->id; });
  return Steps(nodes.begin(), nodes.end());
}

static ArrayRef<char> bytesAt(const Array &vector, int64_t index) {
  size_t each = bytesOf(vector.dtype());
  return vector.bytes().slice(index * each, each);
}

/// The position of the last of the sorted `keys` that is not above each of `wanted`, or else 0. A
/// binary search with no branches, so all lanes of a vector take the same steps.
static Tensor findPositions(Tensor keys, Tensor wanted) {
  Tensor position = keys.builder().full(DType::I32, wanted.shape(), 0);
  for (int64_t span = keys.size().value(); span > 1; span -= span / 2) {
    Tensor middle = position + keys.builder().integer(DType::I32, span / 2);
    position = select(gather(keys, middle, 0) <= wanted, middle, position);
  }
  return position;
}

static Tensor lookUp(Tensor keys, Tensor values, Tensor wanted, Tensor fallback) {
  if (wanted.dtype() != keys.dtype() || fallback.dtype() != values.dtype() || fallback.size() != 1)
    return keys.builder().fail("needs " + nameOf(keys.dtype()) + " keys and one " +
                               nameOf(values.dtype()) + " default, not " + describe(wanted) +
                               " and " + describe(fallback));
  fallback = stopGradient(reshape(fallback, {}));
  if (keys.size() == 0)
    return broadcast(fallback, wanted.shape());
  Tensor position = findPositions(keys, wanted);
  return select(equal(gather(keys, position, 0), wanted), gather(values, position, 0), fallback);
}

TableHandle LookupTables::handleOf(const FlatNode &node) {
  const proto::NodeDef &def = *node.def;
  std::string name = attributeOf(def, "shared_name").s();
  if (name.empty() && attributeOf(def, "use_node_name_sharing").b())
    name = def.name();
  // A table with no name belongs to its node.
  return {&def, name.empty() ? node.name.str() : attributeOf(def, "container").s() + ":" + name};
}

std::optional<LookupTables::Contents> LookupTables::evaluate(FlatNode &initializer,
                                                             Builder &builder) {
  auto reject = [&](const Twine &problem) {
    builder.fail("uses a table that '" + initializer.name + "' " + problem);
    return std::nullopt;
  };
  if (StringRef(initializer.def->op()).contains("TextFile"))
    return reject("fills from a file; save the model with the keys as a tensor");
  std::optional<Steps> steps = findConstantSteps(initializer);
  if (!steps)
    return reject("does not fill from constants");
  OwningOpRef<ModuleOp> scratch = ModuleOp::create(initializer.location);
  Variables variables(source);
  FunctionBuilder function(*scratch, "fill", variables);
  GraphImporter importer(source, selected, *initializers, function, variables);
  importer.run(*steps);
  Tensor keys = importer.result(initializer.inputs[1]);
  Tensor values = importer.result(initializer.inputs[2]);
  if (function.builder.failed()) {
    abandon(builder);
    return std::nullopt;
  }
  if (keys.shape() != values.shape() || !isInteger(keys.dtype()))
    return reject("fills with " + describe(values) + " for the keys " + describe(keys));
  ConstantFinder constants;
  std::optional<Array> keyArray = constants.find(keys.value());
  std::optional<Array> valueArray = constants.find(values.value());
  if (!keyArray || !valueArray)
    return reject("fills with values that are not known at compile time");

  IntVector numbers = keyArray->toInts(), order = llvm::to_vector(llvm::seq(keyArray->size())),
            distinct;
  llvm::sort(order, [&](int64_t one, int64_t other) { return numbers[one] < numbers[other]; });
  for (int64_t index : order) {
    if (distinct.empty() || numbers[distinct.back()] != numbers[index])
      distinct.push_back(index);
    else if (bytesAt(*valueArray, distinct.back()) != bytesAt(*valueArray, index))
      return reject("fills with two values for the key " + Twine(numbers[index]));
  }
  auto pick = [&](const Array &all) {
    Array picked(all.dtype(), std::ssize(distinct));
    char *next = picked.bytes().data();
    for (int64_t index : distinct)
      next = llvm::copy(bytesAt(all, index), next);
    return picked;
  };
  return Contents{pick(*keyArray), pick(*valueArray)};
}

const LookupTables::Contents *LookupTables::contentsOf(const TableHandle &table, Builder &builder) {
  if (auto found = known.find(table.name); found != known.end())
    return &found->second;
  proto::DataType keyType = attributeOf(*table.node, "key_dtype").type();
  proto::DataType valueType = attributeOf(*table.node, "value_dtype").type();
  if ((keyType != proto::DT_INT32 && keyType != proto::DT_INT64) || !toDType(valueType)) {
    builder.fail("uses a table from " + describeType(keyType) + " to " + describeType(valueType) +
                 ", but only tables from integers to numbers are supported; look the keys up "
                 "before the call, and --feed what this node gives");
    return nullptr;
  }
  if (!initializers)
    initializers = flattenEffects(source, selected.feeds, findTableInitializers(source));
  if (!initializers) {
    abandon(builder);
    return nullptr;
  }

  std::optional<Contents> contents;
  for (FlatNode *node : initializers->nodes) {
    if (!fillsTable(node->def->op()) || node->inputs.empty())
      continue;
    const FlatNode *target = skipIdentities(node->inputs[0]).node;
    if (target->kind != NodeKind::Table || handleOf(*target).name != table.name)
      continue;
    std::optional<Contents> given = evaluate(*node, builder);
    if (given && contents &&
        (given->keys.bytes() != contents->keys.bytes() ||
         given->values.bytes() != contents->values.bytes()))
      builder.fail("uses a table that '" + node->name + "' fills differently from another node");
    contents = given;
  }
  if (!contents)
    builder.fail("uses the table '" + table.node->name() + "', which nothing in the graph fills");
  return builder.failed() ? nullptr : &known.try_emplace(table.name, *contents).first->second;
}

Outputs LookupTables::importNode(const FlatNode &node, const Output &handle, Builder &builder,
                                 NodeContext &context) {
  const auto *table = std::get_if<TableHandle>(&handle);
  if (!table)
    return {builder.fail("needs a lookup table as input 0, not " + describe(handle))};
  const Contents *contents = contentsOf(*table, builder);
  if (!contents)
    return {abandon(builder)};
  StringRef op = node.def->op();
  if (op.starts_with("LookupTableSize"))
    return {builder.integer(DType::I64, contents->keys.size())};
  Tensor keys = builder.constant(contents->keys), values = builder.constant(contents->values);
  if (op.starts_with("LookupTableExport"))
    return {keys, values};
  return {lookUp(keys, values, context.input(1), context.input(2))};
}

} // namespace ingot
