#include "compiler/frontends/tensorflow/export/SaverCheckpointer.h"

#include "compiler/files/OutputFile.h"
#include "compiler/frontends/Wording.h"
#include "compiler/frontends/tensorflow/export/SavedModelCopy.h"
#include "compiler/frontends/tensorflow/formats/Checkpoint.h"

#include <set>

using namespace llvm;

namespace ingot {
namespace {

using Values = StringMap<Array>;

/// If the model's saver uses a variable's name as the key of another, this comes before the name.
constexpr StringLiteral kDisplacedPrefix = "ingot/variables/";

/// A folder is a SavedModel.
std::string checkpointAt(StringRef prefix) {
  return prefix.str() + (prefix.ends_with("/") ? "variables/variables" : "");
}

class SaverCheckpointer final : public Checkpointer {
public:
  explicit SaverCheckpointer(GraphDefModel &model);

  Error checkCanWrite(ArrayRef<std::string> trained, StringRef prefix) const override;
  Error write(const Values &trained, StringRef prefix,
              const MessageHandler &onWarning) const override;
  Expected<StringMap<WeightReader>> read(StringRef prefix) const override;

private:
  Values arrangeByKey(const Values &changed) const;

  const GraphDefModel &model;
  /// The model's variables from before training.
  Values first;
  /// What its checkpoint has under the keys that it uses: arrays, and tensors of other types.
  Values original;
  std::vector<StoredTensor> copies;
};

SaverCheckpointer::SaverCheckpointer(GraphDefModel &model) : model(model) {
  // The model may have variables of types that ingot cannot read, and so never needed.
  for (const auto &[name, read] : model.variables)
    if (std::optional<Array> value = expectedToOptional(read()))
      first[name] = *value;
  setVariables(model, first);

  std::optional<Checkpoint> checkpoint =
      model.checkpoint.empty() ? std::nullopt
                               : expectedToOptional(Checkpoint::open(model.checkpoint));
  if (!checkpoint)
    return;
  std::set<std::string> keys(model.saverKeys.begin(), model.saverKeys.end());
  for (const auto &[name, saved] : model.savedAs) {
    keys.insert(saved.key);
    if (saved.slice.empty() && first.contains(name) && !is_contained(model.setByInitOp, name))
      original[saved.key] = first[name];
  }
  for (const std::string &key : keys) {
    if (original.contains(key))
      continue;
    if (std::optional<Array> value = expectedToOptional(checkpoint->read(key)))
      original[key] = *value;
    else if (std::optional<StoredTensor> tensor = checkpoint->readStored(key))
      copies.push_back(std::move(*tensor));
  }
}

Values SaverCheckpointer::arrangeByKey(const Values &changed) const {
  Values byKey = original;
  for (const auto &[name, value] : changed) {
    auto found = model.savedAs.find(name);
    if (found == model.savedAs.end())
      continue;
    const SavedAs &saved = found->second;
    byKey[saved.key] = saved.slice.empty() ? value : withPart(byKey[saved.key], saved, value);
  }
  return byKey;
}

Error SaverCheckpointer::checkCanWrite(ArrayRef<std::string> trained, StringRef prefix) const {
  if (prefix.ends_with("/"))
    if (Error error = checkCanCopySavedModel(model, trained, prefix))
      return error;
  return checkWritable(checkpointAt(prefix) + ".index");
}

Error SaverCheckpointer::write(const Values &trained, StringRef prefix,
                               const MessageHandler &onWarning) const {
  Values changed = trained;
  for (const std::string &name : model.setByInitOp)
    if (first.contains(name))
      changed.try_emplace(name, first.at(name));
  Values byKey = arrangeByKey(changed), byName = changed;
  for (const auto &[name, value] : first) {
    // Keras 3 has two variables for each key. The one that training did not see follows the other.
    SavedAs saved = model.savedAs.lookup(name);
    byName.try_emplace(name,
                       saved.slice.empty() && byKey.contains(saved.key) ? byKey[saved.key] : value);
  }

  std::vector<NamedArray> tensors;
  for (const auto &[key, value] : byKey)
    tensors.push_back({key.str(), value});
  for (const auto &[name, value] : byName) {
    bool isTaken = byKey.contains(name) ||
                   any_of(copies, [&](const StoredTensor &copy) { return copy.name == name; });
    SavedAs saved = model.savedAs.lookup(name);
    if (saved.key != name || !saved.slice.empty())
      tensors.push_back({isTaken ? (kDisplacedPrefix + name).str() : name.str(), value});
  }
  if (onWarning && !model.setByInitOp.empty())
    onWarning({Severity::Warning,
               "this holds " + quoteAll(model.setByInitOp) + " from after the init op '" +
                   model.initOp + "', which TensorFlow would run again; a .pb has no init op",
               prefix.str()});
  if (Error error = writeCheckpoint(checkpointAt(prefix), tensors, copies))
    return error;
  return prefix.ends_with("/") ? copySavedModel(model, prefix) : Error::success();
}

Expected<StringMap<WeightReader>> SaverCheckpointer::read(StringRef prefix) const {
  Expected<Checkpoint> checkpoint = Checkpoint::open(checkpointAt(prefix));
  if (!checkpoint)
    return checkpoint.takeError();
  StringMap<WeightReader> readers;
  for (const std::string &key : checkpoint->keys()) {
    StringRef name = key;
    if (name.consume_front(kDisplacedPrefix) || !readers.contains(name))
      readers[name] = [checkpoint = *checkpoint, key] { return checkpoint.read(key); };
  }
  return readers;
}

} // namespace

std::unique_ptr<Checkpointer> makeSaverCheckpointer(GraphDefModel &model) {
  return std::make_unique<SaverCheckpointer>(model);
}

void setVariables(GraphDefModel &model, const StringMap<Array> &values) {
  for (const auto &[name, value] : values)
    model.variables[name] = [array = value]() -> Expected<Array> { return array; };
}

} // namespace ingot
