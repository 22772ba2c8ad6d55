#include "compiler/frontends/tensorflow/export/SavedModelCopy.h"

#include "compiler/files/InputFile.h"
#include "compiler/files/OutputFile.h"
#include "compiler/files/Paths.h"
#include "compiler/frontends/Wording.h"
#include "compiler/frontends/tensorflow/formats/Readers.h"
#include "dialect/Training.h"

#include "llvm/Support/Path.h"

using namespace llvm;

namespace ingot {

Error checkCanCopySavedModel(const GraphDefModel &model, ArrayRef<std::string> trained,
                             StringRef folder) {
  if (model.format != kSavedModel)
    return fileError(folder, "only a SavedModel can be written as a folder, and this is a " +
                                 model.format + "; add a name for a checkpoint, as in " + folder +
                                 "model, or end it in .pb for a frozen graph");
  std::vector<std::string> unsaved;
  for (const std::string &name : trained) {
    bool isOptimizers =
        name == kStepsVariable ||
        (StringRef(name).contains('/') && is_contained(trained, StringRef(name).rsplit('/').first));
    if (!isOptimizers && !model.savedAs.contains(name))
      unsaved.push_back(name);
  }
  if (!unsaved.empty())
    return fileError(folder, "the SavedModel's checkpoint has no place for " + quoteAll(unsaved) +
                                 "; train only its variables, or write a frozen .pb");
  return Error::success();
}

/// The paths of the files below `root`/`name`, from `name` on.
static std::vector<std::string> listFiles(StringRef root, StringRef name) {
  std::string path = joinPath(root, name);
  if (sys::fs::is_regular_file(path))
    return {name.str()};
  std::vector<std::string> files;
  std::error_code code;
  for (sys::fs::recursive_directory_iterator entry(path, code), end; !code && entry != end;
       entry.increment(code))
    if (sys::fs::is_regular_file(entry->path()))
      files.push_back(name.str() + entry->path().substr(path.size()));
  return files;
}

Error copySavedModel(const GraphDefModel &model, StringRef folder) {
  StringRef root = sys::path::parent_path(model.path);
  OutputFiles files;
  auto add = [&](const std::string &from, const Twine &to) {
    auto contents = readFile(from);
    return contents ? files.add(folder + to, (*contents)->getBuffer()) : contents.takeError();
  };
  for (StringRef part : {"assets", "assets.extra", "keras_metadata.pb"})
    for (const std::string &name : listFiles(root, part))
      if (Error error = add(joinPath(root, name), name))
        return error;
  if (Error error = add(model.path, "saved_model" + sys::path::extension(model.path)))
    return error;
  // It has a hash of the earlier checkpoint, and TensorFlow does without it.
  std::ignore = sys::fs::remove(folder + "fingerprint.pb");
  return files.commit();
}

} // namespace ingot
