#include "compiler/frontends/import/ArrayCheckpoint.h"

#include "compiler/files/Npy.h"
#include "compiler/files/OutputFile.h"

using namespace llvm;

namespace ingot {

namespace {

constexpr StringLiteral kVersionKey = "ingot/checkpoint_version";
constexpr int64_t kVersion = 1;

std::string fileOf(StringRef prefix) {
  return prefix.str() + (prefix.ends_with(".npz") ? "" : ".npz");
}

class ArrayCheckpointer final : public Checkpointer {
public:
  explicit ArrayCheckpointer(StringMap<Array> loaded) : loaded(std::move(loaded)) {}

  Error checkCanWrite(ArrayRef<std::string>, StringRef prefix) const override {
    if (prefix.ends_with("/"))
      return fileError(prefix, "only a SavedModel can be written as a folder; name a file");
    return checkWritable(fileOf(prefix));
  }

  Error write(const StringMap<Array> &trained, StringRef prefix,
              const MessageHandler &) const override {
    std::vector<NamedArray> arrays = {
        {kVersionKey.str(), Array::fromInts(DType::I64, {}, kVersion)}};
    for (const StringMap<Array> *values : {&trained, &loaded})
      for (const auto &[name, value] : *values)
        arrays.push_back({name.str(), value});
    return writeNpz(fileOf(prefix), arrays);
  }

  Expected<StringMap<WeightReader>> read(StringRef prefix) const override {
    Expected<StringMap<Array>> values = readArrayCheckpoint(prefix);
    if (!values)
      return values.takeError();
    StringMap<WeightReader> readers;
    for (const auto &[name, value] : *values)
      readers[name] = [array = value]() -> Expected<Array> { return array; };
    return readers;
  }

private:
  StringMap<Array> loaded;
};

} // namespace

Expected<StringMap<Array>> readArrayCheckpoint(StringRef prefix) {
  Expected<std::vector<NamedArray>> arrays = readNpz(fileOf(prefix));
  if (!arrays)
    return arrays.takeError();
  StringMap<Array> values;
  for (const auto &[name, array] : *arrays) {
    if (name != kVersionKey)
      values[name] = array;
    else if (array.size() != 1 || array.intAt(0) != kVersion)
      return fileError(fileOf(prefix), "this checkpoint is from a later release of ingot");
  }
  return values;
}

std::unique_ptr<Checkpointer> makeArrayCheckpointer(StringMap<Array> loaded) {
  return std::make_unique<ArrayCheckpointer>(std::move(loaded));
}

} // namespace ingot
