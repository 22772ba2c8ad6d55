// The parts of `readModel`, for this folder and its fuzz targets.

#ifndef INGOT_COMPILER_FORMATS_READERS_H
#define INGOT_COMPILER_FORMATS_READERS_H

#include "compiler/formats/Model.h"

#include <optional>
#include <string>

namespace ingot {

class Checkpoint;

/// How deep the messages of a text or binary model, or the values of a JSON one, may nest. Real
/// models stay under twenty; this is also what libprotobuf allows in binary.
constexpr int kMaxMessageDepth = 100;

/// Reads the contents of the file at `model.path` into `model`. Returns the name of the node that
/// restores the variables, if the file gives one.
llvm::Expected<std::string> parseModel(llvm::StringRef bytes, Model &model);

/// What a file is and what to do about it, if it is of a kind that people mistake for a model.
std::optional<std::string> recognizeOtherFormat(llvm::StringRef bytes);

/// Text as UTF-8 without a byte order mark, or nothing if `bytes` are not text. The result points
/// into `bytes` or into `storage`.
std::optional<llvm::StringRef> decodeText(llvm::StringRef bytes, std::string &storage);
/// Parses protobuf's text format, and records the position of every NodeDef in `model`.
llvm::Error parseTextProto(llvm::StringRef text, google::protobuf::Message &message, Model &model);

bool isTensorStream(llvm::StringRef text);
llvm::Error readTensorStream(llvm::StringRef text, Model &model);

llvm::Error readTensorFlowJs(llvm::StringRef text, Model &model);
/// Before version 1, TensorFlow.js kept a binary GraphDef beside a manifest of its weights.
llvm::Error readTensorFlowJsManifest(llvm::StringRef path, Model &model);

/// The prefix that a user means by a prefix, one of a checkpoint's files, or a folder.
std::string findCheckpointPrefix(llvm::StringRef path);
/// Fills in `model.variables`. The saver that `restoreOp` belongs to, if any, has the first say in
/// which key a variable has.
void bindVariables(Model &model, const Checkpoint &checkpoint, llvm::StringRef restoreOp);
/// After `bindVariables`: gives constants the values that the checkpoint has under their names, as
/// for a frozen model. Fails if the model would take nothing from it.
llvm::Error replaceConstants(Model &model, const Checkpoint &checkpoint);

std::string joinPath(llvm::StringRef folder, llvm::StringRef name);

} // namespace ingot

#endif
