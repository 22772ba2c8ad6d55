#include "compiler/frontends/onnx/File.h"

#include "compiler/files/InputFile.h"
#include "compiler/frontends/onnx/EqualParameters.h"
#include "compiler/frontends/onnx/Functions.h"
#include "compiler/frontends/onnx/PackedTensors.h"
#include "compiler/frontends/onnx/Structure.h"

using namespace llvm;

namespace ingot::onnx {

/// An ONNX model starts with its small IR version, field 1, as a SavedModel does. What follows is
/// the producer's name, or a later field, where a SavedModel has a long field 2.
bool isOnnx(StringRef bytes) {
  constexpr uint8_t kOldestVersion = 3, kNewestVersion = 31;
  constexpr StringLiteral kSecondTags = "\x12\x1a\x22\x28\x32\x3a\x42";
  if (bytes.size() < 3 || bytes[0] != '\x08')
    return false;
  auto version = static_cast<uint8_t>(bytes[1]);
  return version >= kOldestVersion && version <= kNewestVersion && kSecondTags.contains(bytes[2]);
}

static Error readOpsets(File &file) {
  // A later version may give an op another meaning under the same attributes.
  constexpr std::array<std::pair<StringLiteral, int64_t>, 2> kNewest = {
      {{"", 27}, {"ai.onnx.ml", 5}}};
  for (const proto::OperatorSetIdProto &opset : file.model.opset_import()) {
    int64_t &version = file.opsets[normalDomain(opset.domain())];
    version = std::max(version, opset.version());
  }
  for (auto [domain, newest] : kNewest)
    if (int64_t version = file.opsets.lookup(domain); version > newest)
      return makeError("the model uses opset " + Twine(version) + (domain.empty() ? "" : " of ") +
                       domain + ", and ingot knows those up to " + Twine(newest) +
                       "; export it with one of those");
  // Writers put the opsets after the graph, so a file can be cut between the two and still parse.
  return file.opsets.empty() ? makeError("the model names no opset; the file may be cut short")
                             : Error::success();
}

static Error parse(StringRef bytes, File &file) {
  if (bytes.size() > INT_MAX)
    return makeError("an ONNX file cannot be larger than 2 GiB; save its weights as external data");
  if (!file.model.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())))
    return makeError("this ONNX model is damaged or cut short; copy or export it again");
  if (!file.model.has_graph())
    return makeError("this ONNX model has no graph; the file may be cut short");
  file.numFunctions = file.model.functions_size();
  if (Error error = inlineFunctions(file.model))
    return error;
  if (Error error = readOpsets(file))
    return error;
  separateEqualParameters(file.model);
  if (Error error = normalize(*file.model.mutable_graph()))
    return error;
  file.packedBits = findPackedTensors(file.model.graph());
  return Error::success();
}

Expected<std::unique_ptr<File>> readOnnxFile(StringRef path) {
  Expected<std::unique_ptr<MemoryBuffer>> bytes = readFile(path);
  if (!bytes)
    return bytes.takeError();
  auto file = std::make_unique<File>();
  file->path = path;
  if (Error error = parse((*bytes)->getBuffer(), *file))
    return inFile(path, std::move(error));
  return file;
}

} // namespace ingot::onnx
