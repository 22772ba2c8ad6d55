// TensorFlow.js graph models: a GraphDef as JSON, whose constants are kept in files beside it.

#include "compiler/files/CompanionFile.h"
#include "compiler/files/Elements.h"
#include "compiler/files/InputFile.h"
#include "compiler/frontends/tensorflow/formats/Readers.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

#include <cmath>
#include <google/protobuf/util/json_util.h>

namespace ingot {

namespace json = llvm::json;
namespace fs = llvm::sys::fs;

namespace {

struct Quantization {
  std::string dtype;
  double min = 0, scale = 1;
};

struct Weight {
  std::string name, dtype;
  std::vector<int64_t> shape;
  std::optional<Quantization> quantization;
};

/// The weights lie one after another in the files, which are cut without regard to them.
struct WeightGroup {
  std::vector<std::string> paths;
  std::vector<Weight> weights;
};

bool fromJSON(const json::Value &value, Quantization &result, json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("dtype", result.dtype) &&
         (result.dtype == "float16" ||
          (object.map("min", result.min) && object.map("scale", result.scale)));
}

bool fromJSON(const json::Value &value, Weight &result, json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("name", result.name) && object.map("dtype", result.dtype) &&
         object.map("shape", result.shape) && object.map("quantization", result.quantization);
}

bool fromJSON(const json::Value &value, WeightGroup &result, json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("paths", result.paths) && object.map("weights", result.weights);
}

} // namespace

/// LLVM's parser recurses without a limit of its own.
static bool nestsTooDeep(llvm::StringRef text) {
  int depth = 0;
  bool inString = false;
  for (size_t index = 0; index < text.size() && depth <= kMaxMessageDepth; ++index) {
    char c = text[index];
    if (c == '"')
      inString = !inString;
    else if (inString)
      index += c == '\\';
    else
      depth += (c == '[' || c == '{') - (c == ']' || c == '}');
  }
  return depth > kMaxMessageDepth;
}

static llvm::Expected<json::Value> parseJson(llvm::StringRef text, llvm::StringRef path) {
  if (nestsTooDeep(text))
    return fileError(path,
                     "the JSON nests deeper than the limit of " + llvm::Twine(kMaxMessageDepth));
  llvm::Expected<json::Value> value = json::parse(text);
  if (value)
    return value;
  // The position is to be had only from the message: "[line:column, byte=n]: reason".
  std::string message = llvm::toString(value.takeError());
  auto [position, reason] = llvm::StringRef(message).drop_front().split("]: ");
  unsigned line = 0, column = 0;
  if (position.consumeInteger(10, line) ||
      position.substr(1).split(',').first.getAsInteger(10, column))
    line = 0;
  return fileError(path, "cannot parse the JSON: " + reason.str(), line, std::max(column, 1U));
}

/// Early converters wrote an attribute's bytes as an array of numbers, where protobuf has Base64.
static void encodeByteArrays(json::Value &value, llvm::StringRef key = "", bool inList = false) {
  if (json::Object *object = value.getAsObject()) {
    for (auto &[name, member] : *object)
      encodeByteArrays(member, name, key == "list");
  } else if (json::Array *array = value.getAsArray()) {
    bool isBytes = key == "s" && !inList;
    std::string bytes;
    for (json::Value &element : *array) {
      if (isBytes)
        bytes += static_cast<char>(element.getAsInteger().value_or(0));
      else
        encodeByteArrays(element, key);
    }
    if (isBytes)
      value = llvm::encodeBase64(bytes);
  }
}

static llvm::Error readTopology(json::Value &topology, GraphDefModel &model) {
  encodeByteArrays(topology);
  google::protobuf::util::JsonParseOptions options;
  options.ignore_unknown_fields = true;
  auto status = google::protobuf::util::JsonStringToMessage(llvm::formatv("{0}", topology).str(),
                                                            model.graph.get(), options);
  if (status.ok())
    return llvm::Error::success();
  return fileError(model.path,
                   "'modelTopology' is not a valid graph: " + status.message().as_string());
}

static std::vector<std::pair<std::string, std::string>>
readTensorNames(const json::Object *tensors) {
  std::vector<std::pair<std::string, std::string>> names;
  if (!tensors)
    return names;
  for (const auto &[key, value] : *tensors) {
    const json::Object *info = value.getAsObject();
    // The handles of lookup tables are listed as inputs, but the model supplies them.
    if (info && !info->get("resourceId"))
      names.emplace_back(key.str(), info->getString("name").value_or(key));
  }
  llvm::sort(names);
  return names;
}

static void readSignature(const json::Object &root, GraphDefModel &model) {
  const json::Object *signature = root.getObject("signature");
  if (const json::Object *metadata = root.getObject("userDefinedMetadata"); metadata && !signature)
    signature = metadata->getObject("signature");
  if (!signature)
    return;
  Signature names{readTensorNames(signature->getObject("inputs")),
                  readTensorNames(signature->getObject("outputs"))};
  if (!names.outputs.empty())
    model.signatures["serving_default"] = std::move(names);
}

static llvm::Error appendShard(llvm::StringRef modelPath, llvm::StringRef name,
                               std::string &bytes) {
  std::optional<std::string> path = findCompanionFile(modelPath, name);
  if (!path)
    return fileError(modelPath, "the weights file '" + name + "' lies outside the model's folder");
  if (!fs::is_regular_file(*path))
    return fileError(*path, "this weights file of '" + modelPath + "' is missing; copy it too");
  auto file = readFile(*path);
  if (!file)
    return file.takeError();
  if ((*file)->getBuffer().starts_with("version https://git-lfs"))
    return fileError(*path, *recognizeOtherFormat((*file)->getBuffer()));
  bytes += (*file)->getBuffer();
  return llvm::Error::success();
}

static llvm::Error cutShort() {
  return llvm::createStringError("lies past the end of the weights files; copy them again");
}

static llvm::Error takeStrings(int64_t count, llvm::StringRef &bytes, proto::TensorProto &tensor) {
  tensor.set_dtype(proto::DT_STRING);
  for (int64_t index = 0; index < count; ++index) {
    size_t length = bytes.size() < 4 ? 0 : llvm::support::endian::read32le(bytes.data());
    if (4 + length > bytes.size())
      return cutShort();
    tensor.add_string_val(bytes.substr(4, length).str());
    bytes = bytes.drop_front(4 + length);
  }
  return llvm::Error::success();
}

static std::optional<DType> parseType(llvm::StringRef name) {
  return llvm::StringSwitch<std::optional<DType>>(name)
      .Case("bool", DType::Bool)
      .Case("uint8", DType::U8)
      .Case("uint16", DType::U16)
      .Case("int32", DType::I32)
      .Case("float16", DType::F16)
      .Case("float32", DType::F32)
      .Case("complex64", DType::F32)
      .Default(std::nullopt);
}

/// Undoes the quantisation, and the narrowing to 32 bits that JavaScript needs.
static Array restore(const Array &stored, const std::optional<Quantization> &quantization,
                     DType dtype) {
  if (stored.dtype() == dtype && !quantization)
    return stored;
  Array array(dtype, stored.shape());
  withElementType(dtype, [&]<typename T>(T) {
    for (auto [index, element] : llvm::enumerate(array.elements<T>())) {
      double value = stored.doubleAt(static_cast<int64_t>(index));
      if (quantization && !isFloat(stored.dtype()))
        value = value * quantization->scale + quantization->min;
      if constexpr (std::is_integral_v<T>)
        element = static_cast<T>(std::llround(value));
      else
        element = static_cast<T>(value);
    }
  });
  return array;
}

/// Takes a weight off the front of `bytes`. `type` is what the graph expects it to be.
static llvm::Error takeWeight(const Weight &weight, proto::DataType type, llvm::StringRef &bytes,
                              proto::TensorProto &tensor) {
  if (std::optional<std::string> problem = findShapeProblem(weight.shape))
    return llvm::createStringError("has a shape that " + *problem);
  *tensor.mutable_tensor_shape() = toShapeProto(weight.shape);
  int64_t count = product(weight.shape);
  if (weight.dtype == "string")
    return takeStrings(count, bytes, tensor);

  std::string storedName = weight.quantization ? weight.quantization->dtype : weight.dtype;
  std::optional<DType> stored = parseType(storedName), declared = parseType(weight.dtype);
  if (!stored || !declared)
    return llvm::createStringError("has the unknown type '" + (stored ? weight.dtype : storedName) +
                                   "'");
  bool isComplex = weight.dtype == "complex64";
  count *= isComplex ? 2 : 1;
  size_t size = count * bytesOf(*stored);
  if (size > bytes.size())
    return cutShort();
  DType dtype = isComplex ? DType::F32 : toDType(type).value_or(*declared);
  Array array =
      restore(decodeElements(*stored, {count}, bytes.take_front(size)), weight.quantization, dtype);
  bytes = bytes.drop_front(size);
  tensor.set_dtype(isComplex ? proto::DT_COMPLEX64 : toDataType(dtype));
  tensor.set_tensor_content(rawBytes(array).str());
  return llvm::Error::success();
}

/// The constants of the graph and of its functions, by name.
static llvm::StringMap<proto::NodeDef *> findConstants(proto::GraphDef &graph) {
  llvm::StringMap<proto::NodeDef *> constants;
  auto collect = [&](auto &nodes) {
    for (proto::NodeDef &node : nodes)
      if (node.op() == "Const")
        constants.try_emplace(node.name(), &node);
  };
  collect(*graph.mutable_node());
  for (proto::FunctionDef &function : *graph.mutable_library()->mutable_function())
    collect(*function.mutable_node_def());
  return constants;
}

/// A constant that lists no values would pass for zeros.
static llvm::Error checkNoneIsLeft(const llvm::StringMap<proto::NodeDef *> &constants,
                                   const GraphDefModel &model) {
  for (const auto &[name, node] : constants) {
    proto::TensorProto values = (*node->mutable_attr())["value"].tensor();
    bool hasElements = toDType(values.dtype()) &&
                       product(toInts(values.tensor_shape()).value_or(IntVector())) != 0;
    values.clear_dtype();
    values.clear_tensor_shape();
    if (hasElements && values.ByteSizeLong() == 0)
      return fileError(model.path,
                       "'" + name +
                           "' (Const) is not in the manifest of weights; convert the model again");
  }
  return llvm::Error::success();
}

static llvm::Error readWeights(const json::Value &manifest, GraphDefModel &model) {
  std::vector<WeightGroup> groups;
  if (json::Path::Root root("weightsManifest"); !fromJSON(manifest, groups, root))
    return inFile(model.path, root.getError());
  llvm::StringMap<proto::NodeDef *> constants = findConstants(*model.graph);
  llvm::StringSet<> files;
  for (const WeightGroup &group : groups) {
    std::string shards;
    for (const std::string &name : group.paths) {
      llvm::SmallString<128> file(name);
      llvm::sys::path::remove_dots(file);
      if (!files.insert(file).second)
        return fileError(model.path, "the manifest lists the weights file '" + name + "' twice");
      if (llvm::Error error = appendShard(model.path, name, shards))
        return error;
    }
    llvm::StringRef bytes = shards;
    for (const Weight &weight : group.weights) {
      proto::NodeDef unused, *node = constants.lookup(weight.name);
      auto &attributes = *(node ? node : &unused)->mutable_attr();
      proto::TensorProto tensor;
      if (llvm::Error error = takeWeight(weight, attributes["dtype"].type(), bytes, tensor))
        return inFile(model.path, std::move(error), "the weight '" + weight.name + "' ");
      attributes["dtype"].set_type(tensor.dtype());
      *attributes["value"].mutable_tensor() = std::move(tensor);
      constants.erase(weight.name);
    }
  }
  model.format = "TensorFlow.js graph model";
  return checkNoneIsLeft(constants, model);
}

llvm::Error readTensorFlowJs(llvm::StringRef text, GraphDefModel &model) {
  llvm::Expected<json::Value> parsed = parseJson(text, model.path);
  if (!parsed)
    return parsed.takeError();
  json::Object &root = *parsed->getAsObject();
  const json::Object *topology = root.getObject("modelTopology");
  if (root.get("class_name") ||
      (topology && (topology->get("model_config") || topology->get("class_name"))))
    return fileError(
        model.path,
        "this is a Keras or TensorFlow.js layers model, which holds no graph; convert it with "
        "'tensorflowjs_converter --output_format tfjs_graph_model'");
  if (!topology)
    return fileError(model.path,
                     "this JSON is not a TensorFlow.js graph model: it has no 'modelTopology'");
  if (llvm::Error error = readTopology(root["modelTopology"], model))
    return error;
  readSignature(root, model);
  return readWeights(root.try_emplace("weightsManifest", json::Array()).first->second, model);
}

llvm::Error readTensorFlowJsManifest(llvm::StringRef path, GraphDefModel &model) {
  auto file = readFile(path);
  if (!file)
    return file.takeError();
  llvm::Expected<json::Value> manifest = parseJson((*file)->getBuffer(), path);
  return manifest ? readWeights(*manifest, model) : manifest.takeError();
}

} // namespace ingot
