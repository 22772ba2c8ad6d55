// The parts of `readGraphDefModel`, for this folder and its fuzz targets.

#ifndef INGOT_COMPILER_FRONTENDS_TENSORFLOW_FORMATS_READERS_H
#define INGOT_COMPILER_FRONTENDS_TENSORFLOW_FORMATS_READERS_H

#include "compiler/frontends/tensorflow/formats/GraphDefModel.h"
#include "compiler/frontends/tensorflow/formats/saved_model.pb.h"

#include "llvm/ADT/StringSet.h"

#include <optional>
#include <string>

namespace ingot {

class Checkpoint;

/// How deep the messages of a text or binary model, or the values of a JSON one, may nest. Real
/// models stay under twenty; this is also what libprotobuf allows in binary.
constexpr int kMaxMessageDepth = 100;

/// What a model's file says about how its variables are restored.
struct RestoreInfo {
  /// The last node of the model's own saver, if it names one.
  std::string restoreOp;
  proto::SavedObjectGraph objects;
};

/// Reads the contents of the file at `model.path` into `model`.
llvm::Expected<RestoreInfo> parseModel(llvm::StringRef bytes, GraphDefModel &model);

/// Moves the graph and the signatures into `model`, and marks which variables are trainable.
RestoreInfo takeMetaGraph(proto::MetaGraphDef &meta, GraphDefModel &model);
/// The same for the graph of a SavedModel, which may have an init op too.
RestoreInfo takeSavedModel(proto::MetaGraphDef &meta, GraphDefModel &model);
constexpr llvm::StringLiteral kSavedModel = "SavedModel", kMetaGraph = "MetaGraph";

/// The object behind each variable's node that a call passes to its function as a capture.
llvm::StringMap<int> findCaptures(const proto::GraphDef &graph,
                                  const proto::SavedObjectGraph &objects);
/// The nodes of the variables that an object graph marks as not trainable.
llvm::StringSet<> findUntrainable(const proto::GraphDef &graph,
                                  const proto::SavedObjectGraph &objects);
/// From Keras 3, `tf.saved_model.save` does not record which layers are frozen.
bool hidesFrozenLayers(const proto::SavedObjectGraph &objects);
/// By node: the key that `tf.saved_model.load` would restore a variable from.
llvm::StringMap<std::string> findObjectKeys(const proto::GraphDef &graph,
                                            const proto::SavedObjectGraph &objects,
                                            const Checkpoint &checkpoint);

/// What a file is and what to do about it, if it is of a kind that people mistake for a model.
std::optional<std::string> recognizeOtherFormat(llvm::StringRef bytes);

/// Parses protobuf's text format, and records the position of every NodeDef in `model`.
llvm::Error parseTextProto(llvm::StringRef text, google::protobuf::Message &message,
                           GraphDefModel &model);

bool isTensorStream(llvm::StringRef text);
llvm::Error readTensorStream(llvm::StringRef text, GraphDefModel &model);

llvm::Error readTensorFlowJs(llvm::StringRef text, GraphDefModel &model);
/// Before version 1, TensorFlow.js kept a binary GraphDef beside a manifest of its weights.
llvm::Error readTensorFlowJsManifest(llvm::StringRef path, GraphDefModel &model);

/// The prefix that a user means by a prefix, one of a checkpoint's files, or a folder.
std::string findCheckpointPrefix(llvm::StringRef path);
/// Whether there are shards with this prefix, or it names a file that looks like a V1 checkpoint.
bool isV1Checkpoint(llvm::StringRef prefix);
/// Fills in `model.variables`, and which key each comes from.
void bindVariables(GraphDefModel &model, const Checkpoint &checkpoint, const RestoreInfo &restore);
/// After `bindVariables`: gives constants the values that the checkpoint has under their names, as
/// for a frozen model. Fails if the model would take nothing from it.
llvm::Error replaceConstants(GraphDefModel &model, const Checkpoint &checkpoint);

/// How many values a tensor lists in the field for `dtype`.
int countListed(const proto::TensorProto &tensor, DType dtype);

} // namespace ingot

#endif
