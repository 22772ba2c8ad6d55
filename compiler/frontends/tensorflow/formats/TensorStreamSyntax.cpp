#include "compiler/frontends/tensorflow/formats/TensorStreamSyntax.h"

#include "compiler/files/Diagnostics.h"
#include "compiler/files/Elements.h"
#include "compiler/frontends/tensorflow/formats/Readers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/JSON.h"

namespace ingot {

/// Takes the next line that says anything off `text`, and counts the lines taken.
static llvm::StringRef takeLine(llvm::StringRef &text, unsigned &number) {
  while (!text.empty()) {
    auto [line, rest] = text.split('\n');
    text = rest;
    ++number;
    if (line = line.trim(); !line.empty() && !line.starts_with("#"))
      return line;
  }
  return "";
}

/// TensorFlow gives the type of a constant, placeholder or variable as `dtype`, never as `T`.
bool isTensorStream(llvm::StringRef text) {
  unsigned number = 0;
  bool inSource = false, hasT = false;
  while (!text.empty()) {
    llvm::StringRef line = takeLine(text, number);
    if (inSource && line == R"(key: "dtype")")
      return false;
    if (inSource && line == "node {")
      break;
    hasT |= inSource && line == R"(key: "T")";
    inSource |=
        line == R"(op: "Const")" || line == R"(op: "Placeholder")" || line == R"(op: "VariableV2")";
  }
  return hasT;
}

namespace tensor_stream {
namespace {

/// A line `name: text`, or the lines from `name {` to `}`.
struct Field {
  const Field *find(llvm::StringRef wanted) const {
    auto found = llvm::find_if(children, [&](const Field &child) { return child.name == wanted; });
    return found == children.end() ? nullptr : &*found;
  }
  llvm::StringRef textOf(llvm::StringRef wanted) const {
    const Field *child = find(wanted);
    return child ? child->text : "";
  }
  bool operator==(const Field &other) const {
    return name == other.name && text == other.text && children == other.children;
  }

  llvm::StringRef name, text;
  unsigned line = 0;
  std::vector<Field> children;
};

using Words = std::vector<llvm::StringRef>;

} // namespace

static llvm::Expected<Field> parseFields(llvm::StringRef text, llvm::StringRef path) {
  unsigned number = 0;
  auto fail = [&](const llvm::Twine &message) { return fileError(path, message.str(), number, 1); };
  std::vector<Field> open(1);
  for (llvm::StringRef line; !(line = takeLine(text, number)).empty();) {
    if (auto [name, value] = line.split(':'); name.size() < line.size()) {
      open.back().children.push_back({name, value.trim(), number});
    } else if (line.consume_back("{")) {
      if (std::ssize(open) > kMaxMessageDepth)
        return fail("messages nest deeper than the limit of " + llvm::Twine(kMaxMessageDepth));
      open.push_back({line.rtrim(), "", number});
    } else if (line == "}" && open.size() > 1) {
      Field closed = std::move(open.back());
      open.pop_back();
      open.back().children.push_back(std::move(closed));
    } else {
      return fail("expected 'name: value', 'name {' or the '}' of an open message");
    }
  }
  if (open.size() > 1)
    return fail("the text ends inside a message; a '}' is missing, or the file is cut short");
  return std::move(open.front());
}

/// Names and strings are written as JSON.
static std::string unquote(llvm::StringRef text) {
  if (text.starts_with("\""))
    if (auto value = llvm::expectedToOptional(llvm::json::parse(text)))
      return value->getAsString()->str();
  return text.str();
}

/// From a Ruby symbol or from what stands for TensorFlow's name.
static proto::DataType parseType(llvm::StringRef name) {
  proto::DataType type = proto::DT_INVALID;
  if (proto::DataType_Parse(name.starts_with("DT_") ? name.str() : "DT_" + name.upper(), &type))
    return type;
  return llvm::StringSwitch<proto::DataType>(name)
      .Cases({"DT_FLOAT64", "float64"}, proto::DT_DOUBLE)
      .Cases({"UKNOWN", "boolean"}, proto::DT_BOOL)
      .Case("float32", proto::DT_FLOAT)
      .Case("int", proto::DT_INT32)
      .Default(proto::DT_INVALID);
}

/// A size that is left out is unknown.
static IntVector parseSizes(const Field *shape) {
  IntVector sizes;
  if (shape)
    for (const Field &dim : shape->children)
      if (dim.textOf("size").getAsInteger(10, sizes.emplace_back()))
        sizes.back() = -1;
  return sizes;
}

/// Appends the numbers of a value or of its nested lists. The `s` lines repeat them as text.
static void flatten(const Field &value, Words &numbers) {
  for (const Field &child : value.children) {
    if (child.name == "list")
      flatten(child, numbers);
    else if (llvm::is_contained<llvm::StringRef>({"f", "i", "b", "float_val", "int_val", "val"},
                                                 child.name))
      numbers.push_back(child.text);
  }
}

/// Only bytes that cannot be printed are escaped, so any other backslash stands for itself.
static std::string unescapeContent(llvm::StringRef text) {
  std::string bytes;
  for (text = text.substr(1).drop_back(text.size() > 1); !text.empty();) {
    uint8_t byte = 0;
    bool isEscape = text.size() >= 4 && text.front() == '\\' &&
                    !text.substr(1, 3).getAsInteger(8, byte) &&
                    !llvm::isPrint(static_cast<char>(byte));
    bytes += isEscape ? static_cast<char>(byte) : text.front();
    text = text.drop_front(isEscape ? 4 : 1);
  }
  return bytes;
}

static std::optional<Array> parseNumbers(DType dtype, llvm::ArrayRef<llvm::StringRef> words) {
  llvm::SmallVector<int64_t> integers;
  std::vector<double> reals;
  for (llvm::StringRef word : words) {
    if (isFloat(dtype)) {
      if (word.empty() || !llvm::to_float(word, reals.emplace_back()))
        return std::nullopt;
    } else if (word == "true" || word == "false") {
      integers.push_back(word == "true");
    } else if (word.consume_back(".0"); word.getAsInteger(10, integers.emplace_back())) {
      return std::nullopt;
    }
  }
  return isFloat(dtype) ? Array::fromDoubles(dtype, {std::ssize(words)}, reals)
                        : Array::fromInts(dtype, {std::ssize(words)}, integers);
}

/// Whatever the type, packed elements are float32 or int32.
static std::optional<Array> parsePacked(DType dtype, llvm::StringRef text) {
  std::string bytes = unescapeContent(text);
  if (bytes.size() % 4 != 0)
    return std::nullopt;
  Array packed =
      decodeElements(isFloat(dtype) ? DType::F32 : DType::I32, {std::ssize(bytes) / 4}, bytes);
  if (!isFloat(dtype))
    return Array::fromInts(dtype, packed.shape(), packed.toInts());
  llvm::ArrayRef<float> singles = packed.elements<float>();
  return Array::fromDoubles(dtype, packed.shape(),
                            std::vector<double>(singles.begin(), singles.end()));
}

/// `listed` is the second `value` attribute, which newer versions add. It alone is exact.
static llvm::Expected<proto::TensorProto> parseConstant(const Field &tensor, const Field *listed) {
  proto::TensorProto result;
  result.set_dtype(parseType(tensor.textOf("dtype")));
  IntVector shape = parseSizes(tensor.find("tensor_shape"));
  if (std::optional<std::string> problem = findShapeProblem(shape))
    return llvm::createStringError("has a shape that " + *problem);
  *result.mutable_tensor_shape() = toShapeProto(shape);
  std::optional<DType> dtype = toDType(result.dtype());
  if (!dtype) {
    for (const Field &child : tensor.children)
      if (child.name == "string_val")
        result.add_string_val(unquote(child.text));
    return result;
  }

  Words words;
  if (listed)
    flatten(*listed, words);
  if (words.empty())
    flatten(tensor, words);
  llvm::StringRef content = tensor.textOf("tensor_content");
  if (words.empty() && content.starts_with("["))
    for (llvm::StringRef word : llvm::split(content.trim("[]"), ", "))
      words.push_back(word);
  // The wider integers have no name of their own either.
  if (dtype == DType::Bool && !words.empty() && words[0] != "true" && words[0] != "false")
    dtype = DType::I64;
  std::optional<Array> values =
      words.empty() ? parsePacked(*dtype, content) : parseNumbers(*dtype, words);
  if (!values || values->size() != product(shape))
    return llvm::createStringError("has values that do not make up a tensor of " + nameOf(*dtype) +
                                   toString(shape));
  return toTensorProto(values->reshaped(shape));
}

/// Nothing for an option that was written as text alone.
static std::optional<proto::AttrValue> parseOption(const Field &value) {
  proto::AttrValue option;
  Words words;
  flatten(value, words);
  if (const Field *shape = value.find("shape")) {
    *option.mutable_shape() = toShapeProto(parseSizes(shape));
    option.mutable_shape()->set_unknown_rank(value.textOf("s") == "?");
  } else if (value.find("sym")) {
    option.set_type(parseType(value.textOf("sym")));
  } else if (value.find("list")) {
    std::optional<Array> integers = parseNumbers(DType::I64, words);
    if (!integers)
      return std::nullopt;
    for (auto *list = option.mutable_list(); int64_t integer : integers->toInts())
      list->add_i(integer);
  } else if (value.find("b")) {
    option.set_b(value.textOf("b") == "true");
  } else if (int64_t integer = 0; !value.textOf("i").getAsInteger(10, integer)) {
    option.set_i(integer);
  } else if (float real = 0; value.find("f") && llvm::to_float(value.textOf("f"), real)) {
    option.set_f(real);
  } else {
    return std::nullopt;
  }
  return option;
}

static llvm::Error parseNode(const Field &field, SourceNode &node) {
  node.line = field.line;
  node.def.set_name(unquote(field.textOf("name")));
  node.def.set_op(unquote(field.textOf("op")));
  const Field *tensor = nullptr, *listed = nullptr;
  for (const Field &child : field.children) {
    if (child.name == "input")
      node.def.add_input(unquote(child.text));
    const Field *value = child.find("value");
    if (!value)
      continue;
    std::string key = unquote(child.textOf("key"));
    if (key == "T")
      node.type = parseType(value->find("type") ? value->textOf("type") : value->textOf("dtype"));
    else if (value->find("tensor"))
      tensor = value->find("tensor");
    else if (key == "value")
      listed = value;
    else if (std::optional<proto::AttrValue> option = parseOption(*value))
      (*node.def.mutable_attr())[key] = std::move(*option);
  }
  if (!tensor)
    return llvm::Error::success();
  proto::TensorProto &constant = *(*node.def.mutable_attr())["value"].mutable_tensor();
  llvm::Error error = parseConstant(*tensor, listed).moveInto(constant);
  node.type = constant.dtype();
  return error;
}

llvm::Expected<std::vector<SourceNode>> parseNodes(llvm::StringRef text, llvm::StringRef path) {
  llvm::Expected<Field> file = parseFields(text, path);
  if (!file)
    return file.takeError();
  std::vector<SourceNode> nodes;
  llvm::StringMap<const Field *> seen;
  for (const Field &field : file->children) {
    if (field.name != "node")
      continue;
    if (auto [first, isNew] = seen.try_emplace(field.textOf("name"), &field);
        !isNew && *first->second == field)
      continue;
    SourceNode &node = nodes.emplace_back();
    if (llvm::Error error = parseNode(field, node))
      return fileError(path,
                       "'" + node.def.name() + "' (" + node.def.op() + ") " +
                           llvm::toString(std::move(error)),
                       field.line, 1);
  }
  return nodes;
}

} // namespace tensor_stream
} // namespace ingot
