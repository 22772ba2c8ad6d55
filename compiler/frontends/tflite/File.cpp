#include "compiler/frontends/tflite/File.h"

#include "compiler/files/Diagnostics.h"

using llvm::Error;
using llvm::StringRef;
using llvm::Twine;

namespace ingot::tflite {
namespace {

constexpr uint32_t kSchemaVersion = 3;
constexpr int64_t kMaxNesting = 100;
/// With every call inlined.
constexpr int64_t kMaxNodes = 1 << 22;
/// Tables may share a name or a list, so a small file could stand for a huge graph. All names and
/// lists together may be this many times as long as the file.
constexpr size_t kMaxExpansion = 16;

class Parser {
public:
  explicit Parser(File &file) : file(file), budget(kMaxExpansion * file.bytes->getBufferSize()) {}

  Error run();

private:
  struct Extent {
    int64_t nodes = 0, depth = 0;
  };

  /// Keeps the first problem. Parsing goes on, with whatever is safe in place of what was wrong.
  bool require(bool condition, const Twine &otherwise);
  bool spend(size_t amount);
  std::string uniqueName(StringRef wanted, StringRef scope);
  StringRef bytesOf(const flatbuffers::Vector<uint8_t> *inside, uint64_t offset, uint64_t size);
  Subgraph *subgraphAt(int64_t index);
  FileTensor *tensorAt(Subgraph &subgraph, int64_t index);
  IntVector listOf(const flatbuffers::Vector<int32_t> *indices);

  void parseTensors(const schema::SubGraph &stored, Subgraph &subgraph, StringRef scope);
  StringRef opOf(const schema::Operator &stored);
  void parseNodes(const schema::SubGraph &stored, Subgraph &subgraph, StringRef scope);
  void parseSignature(const schema::SignatureDef &stored);
  Extent measure(const Subgraph &subgraph, int64_t nesting);

  File &file;
  size_t budget;
  std::string problem;
  /// How often each name has been asked for.
  llvm::StringMap<int64_t> names;
  llvm::DenseMap<const Subgraph *, Extent> extents;
};

} // namespace

template <typename T>
static auto tablesOf(const flatbuffers::Vector<flatbuffers::Offset<T>> *vector) {
  return llvm::map_range(llvm::seq(sizeOf(vector)),
                         [=](size_t index) -> const T & { return *vector->Get(index); });
}

bool Parser::require(bool condition, const Twine &otherwise) {
  if (!condition && problem.empty())
    problem = otherwise.str();
  return problem.empty();
}

bool Parser::spend(size_t amount) {
  if (!require(amount <= budget, "its names and lists are far longer than the file"))
    return false;
  budget -= amount;
  return true;
}

/// A name that is taken gets the scope in front, and if need be a number behind.
std::string Parser::uniqueName(StringRef wanted, StringRef scope) {
  if (!spend(wanted.size() + scope.size()))
    return "";
  std::string base = (names.contains(wanted) ? scope + wanted : Twine(wanted)).str(), name = base;
  while (names[name]++ > 0)
    name = base + "_" + std::to_string(names[base]++);
  return name;
}

StringRef Parser::bytesOf(const flatbuffers::Vector<uint8_t> *inside, uint64_t offset,
                          uint64_t size) {
  if (sizeOf(inside) > 0)
    return {reinterpret_cast<const char *>(inside->data()), inside->size()};
  StringRef all = file.bytes->getBuffer();
  if (offset <= 1 || !require(offset <= all.size() && size <= all.size() - offset,
                              "a buffer lies beyond the end of the file"))
    return {};
  return all.substr(offset, size);
}

Subgraph *Parser::subgraphAt(int64_t index) {
  return require(index >= 0 && index < std::ssize(file.subgraphs),
                 "there is no subgraph " + Twine(index))
             ? &file.subgraphs[index]
             : nullptr;
}

FileTensor *Parser::tensorAt(Subgraph &subgraph, int64_t index) {
  return require(index >= 0 && index < std::ssize(subgraph.tensors),
                 "there is no tensor " + Twine(index))
             ? &subgraph.tensors[index]
             : nullptr;
}

IntVector Parser::listOf(const flatbuffers::Vector<int32_t> *indices) {
  return spend(sizeOf(indices)) ? numbersOf(indices) : IntVector();
}

void Parser::parseTensors(const schema::SubGraph &stored, Subgraph &subgraph, StringRef scope) {
  const auto *buffers = file.root().buffers();
  for (const schema::Tensor &tensor : tablesOf(stored.tensors())) {
    std::string name = textOf(tensor.name()).str();
    name = uniqueName(name.empty() ? "tensor_" + std::to_string(subgraph.tensors.size()) : name,
                      scope);
    require(std::max(sizeOf(tensor.shape()), sizeOf(tensor.shape_signature())) <= kMaxRank,
            "'" + name + "' has more than " + Twine(kMaxRank) + " axes");
    if (!require(tensor.buffer() == 0 || tensor.buffer() < sizeOf(buffers),
                 "'" + name + "' has no buffer " + Twine(tensor.buffer())))
      return;
    // The first buffer stands for none.
    StringRef data;
    if (const schema::Buffer *buffer = tensor.buffer() ? buffers->Get(tensor.buffer()) : nullptr)
      data = bytesOf(buffer->data(), buffer->offset(), buffer->size());
    subgraph.tensors.push_back({&tensor, &subgraph, std::move(name), data, file.bytes.get()});
  }
}

StringRef Parser::opOf(const schema::Operator &stored) {
  const auto *codes = file.root().operator_codes();
  if (!require(stored.opcode_index() < sizeOf(codes),
               "there is no operator code " + Twine(stored.opcode_index())))
    return "";
  const schema::OperatorCode &code = *codes->Get(stored.opcode_index());
  auto builtin = std::max(code.builtin_code(),
                          static_cast<schema::BuiltinOperator>(code.deprecated_builtin_code()));
  StringRef name = builtin == schema::BuiltinOperator::CUSTOM
                       ? textOf(code.custom_code())
                       : schema::EnumNameBuiltinOperator(builtin);
  spend(name.size());
  return name.empty() ? "UNKNOWN" : name;
}

static IntVector calleesOf(const FileNode &node) {
  auto ofLoop = [](const auto &loop) {
    return IntVector{loop.cond_subgraph_index(), loop.body_subgraph_index()};
  };
  if (node.op == "IF")
    return {node.options<schema::IfOptions>().then_subgraph_index(),
            node.options<schema::IfOptions>().else_subgraph_index()};
  if (node.op == "WHILE")
    return ofLoop(node.options<schema::WhileOptions>());
  if (node.op == "CALL_ONCE")
    return {node.options<schema::CallOnceOptions>().init_subgraph_index()};
  if (node.op == "STABLEHLO_CASE")
    return numbersOf(node.options<schema::StablehloCaseOptions>().branch_subgraph_indices());
  if (node.op == "STABLEHLO_COMPOSITE")
    return {node.options<schema::StableHLOCompositeOptions>().decomposition_subgraph_index()};
  if (node.op == "STABLEHLO_REDUCE_WINDOW")
    return {node.options<schema::StablehloReduceWindowOptions>().body_subgraph_index()};
  if (node.op == "STABLEHLO_SCATTER")
    return {node.options<schema::StablehloScatterOptions>().update_computation_subgraph_index()};
  if (node.op == "STABLEHLO_WHILE")
    return ofLoop(node.options<schema::StablehloWhileOptions>());
  return {};
}

void Parser::parseNodes(const schema::SubGraph &stored, Subgraph &subgraph, StringRef scope) {
  constexpr int64_t kLeftOut = -1;
  llvm::DenseSet<const FileTensor *> used;
  auto define = [&](int64_t index, const FileNode *producer) {
    FileTensor *tensor = tensorAt(subgraph, index);
    if (tensor && require(!tensor->isComputed, "'" + tensor->name + "' is computed twice") &&
        require(!used.contains(tensor), "'" + tensor->name + "' is used before it is computed")) {
      tensor->isComputed = true;
      tensor->producer = producer;
    }
    return tensor;
  };
  for (int64_t index : listOf(stored.inputs()))
    subgraph.inputs.push_back(define(index, nullptr));
  subgraph.nodes.reserve(sizeOf(stored.operators()));
  for (const schema::Operator &op : tablesOf(stored.operators())) {
    std::string number = std::to_string(subgraph.nodes.size());
    FileNode &node = subgraph.nodes.emplace_back(FileNode{&op, opOf(op)});
    for (int64_t index : listOf(op.inputs()))
      node.inputs.push_back(index == kLeftOut ? nullptr : tensorAt(subgraph, index));
    used.insert_range(node.inputs);
    for (int64_t index : listOf(op.outputs()))
      node.outputs.push_back(define(index, &node));
    for (int64_t index : calleesOf(node))
      node.callees.push_back(subgraphAt(index));
    node.customOptions = bytesOf(op.custom_options(), op.large_custom_options_offset(),
                                 op.large_custom_options_size());
    if (!spend(node.callees.size()))
      return;
    node.name = node.outputs.empty() ? uniqueName((node.op + "_" + number).str(), scope)
                                     : node.outputs.front()->name;
  }
  for (int64_t index : listOf(stored.outputs()))
    subgraph.outputs.push_back(tensorAt(subgraph, index));
}

void Parser::parseSignature(const schema::SignatureDef &stored) {
  Subgraph *subgraph = subgraphAt(stored.subgraph_index());
  if (!spend(textOf(stored.signature_key()).size()))
    return;
  auto parse = [&](const auto *maps, auto &pairs) {
    for (const schema::TensorMap &map : tablesOf(maps))
      if (const FileTensor *tensor = tensorAt(*subgraph, map.tensor_index());
          tensor && spend(textOf(map.name()).size() + tensor->name.size()))
        pairs.emplace_back(textOf(map.name()), tensor->name);
  };
  Signature signature;
  parse(stored.inputs(), signature.inputs);
  parse(stored.outputs(), signature.outputs);
  file.signatures.try_emplace(textOf(stored.signature_key()).str(), std::move(signature));
}

Parser::Extent Parser::measure(const Subgraph &subgraph, int64_t nesting) {
  Extent extent = extents.lookup(&subgraph);
  if (!require(nesting + extent.depth <= kMaxNesting,
               "its subgraphs call themselves, or nest more than " + Twine(kMaxNesting) +
                   " deep") ||
      extents.contains(&subgraph))
    return extent;
  extent.nodes = std::ssize(subgraph.nodes) + std::ssize(subgraph.tensors);
  for (const FileNode &node : subgraph.nodes) {
    for (const Subgraph *callee : node.callees) {
      Extent inner = measure(*callee, nesting + 1);
      extent = {extent.nodes + inner.nodes, std::max(extent.depth, inner.depth + 1)};
      if (!require(extent.nodes <= kMaxNodes,
                   "its calls come to more than " + Twine(kMaxNodes) + " operators and tensors"))
        return {};
    }
  }
  return extents[&subgraph] = extent;
}

Error Parser::run() {
  const schema::Model &root = file.root();
  file.subgraphs.resize(sizeOf(root.subgraphs()));
  std::vector<StringRef> keys(file.subgraphs.size());
  if (Subgraph *first = subgraphAt(0))
    first->isEntry = true;
  for (const schema::SignatureDef &signature : tablesOf(root.signature_defs())) {
    if (Subgraph *subgraph = subgraphAt(signature.subgraph_index())) {
      subgraph->isEntry = true;
      keys[signature.subgraph_index()] = textOf(signature.signature_key());
    }
  }
  // The tensors that users can name have the first choice of names.
  for (bool isEntry : {true, false}) {
    for (auto [index, subgraph] : llvm::enumerate(file.subgraphs)) {
      if (subgraph.isEntry != isEntry || !problem.empty())
        continue;
      const schema::SubGraph &stored = *root.subgraphs()->Get(index);
      StringRef title = keys[index].empty() ? textOf(stored.name()) : keys[index];
      std::string scope =
          index == 0 || title.empty() || !spend(title.size()) ? "" : title.str() + "/";
      parseTensors(stored, subgraph, scope);
      parseNodes(stored, subgraph, scope);
    }
  }
  for (const schema::SignatureDef &signature : tablesOf(root.signature_defs()))
    parseSignature(signature);
  for (const Subgraph &subgraph : file.subgraphs)
    measure(subgraph, 0);
  return problem.empty() ? Error::success()
                         : fileError(file.path, "this TFLite model is damaged: " + problem);
}

bool isTflite(StringRef start) {
  return start.substr(sizeof(flatbuffers::uoffset_t)).starts_with(schema::ModelIdentifier());
}

llvm::Expected<File> parseFile(StringRef path, std::unique_ptr<llvm::MemoryBuffer> bytes) {
  constexpr flatbuffers::uoffset_t kMaxTableDepth = 64;
  // The weights of a larger file lie after the flatbuffer.
  size_t size = std::min<size_t>(bytes->getBufferSize(), FLATBUFFERS_MAX_BUFFER_SIZE - 1);
  flatbuffers::Verifier verifier(reinterpret_cast<const uint8_t *>(bytes->getBufferStart()), size,
                                 kMaxTableDepth, kMaxNodes);
  if (!schema::VerifyModelBuffer(verifier))
    return fileError(path, "this TFLite model is damaged or cut short; copy or export it again");
  File file = {path.str(), std::move(bytes)};
  if (uint32_t version = file.root().version(); version != kSchemaVersion)
    return fileError(path, "this TFLite model has schema version " + Twine(version) +
                               ", and ingot reads version " + Twine(kSchemaVersion));
  if (Error error = Parser(file).run())
    return error;
  return file;
}

const void *emptyTable() {
  // A vtable that holds only its own size and the table's, and the table's distance from it.
  alignas(4) static constexpr std::array<uint8_t, 8> kBytes = {4, 0, 4, 0, 4, 0, 0, 0};
  return &kBytes[4];
}

} // namespace ingot::tflite
