// Finds a model's files, and tells their format by their content.

#include "compiler/frontends/tensorflow/formats/GraphDefModel.h"

#include "compiler/files/InputFile.h"
#include "compiler/files/Paths.h"
#include "compiler/files/Text.h"
#include "compiler/frontends/tensorflow/formats/Checkpoint.h"
#include "compiler/frontends/tensorflow/formats/Readers.h"
#include "compiler/frontends/tensorflow/formats/SortedTable.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <climits>

namespace ingot {

namespace fs = llvm::sys::fs;

using MetaGraphs = google::protobuf::RepeatedPtrField<proto::MetaGraphDef>;

/// The graph that is tagged for serving and nothing else, such as a GPU, if there is one.
static proto::MetaGraphDef &chooseMetaGraph(MetaGraphs &graphs) {
  return *llvm::min_element(graphs, [](const auto &left, const auto &right) {
    auto rank = [](const proto::MetaGraphDef &graph) {
      const auto &tags = graph.meta_info_def().tags();
      return std::pair(!llvm::is_contained(tags, "serve"), tags.size());
    };
    return rank(left) < rank(right);
  });
}

/// One binary message often parses as another, but then its ops are not words.
static bool isPlausible(const proto::GraphDef &graph) {
  return llvm::any_of(graph.node(), [](const proto::NodeDef &node) {
    return !node.op().empty() && llvm::all_of(node.op(), llvm::isPrint);
  });
}

static std::optional<RestoreInfo> parseBinary(llvm::StringRef bytes, GraphDefModel &model) {
  auto parse = [&](google::protobuf::Message &message) {
    return message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
  };
  if (parse(*model.graph) && isPlausible(*model.graph)) {
    model.format = "GraphDef";
    return RestoreInfo();
  }
  model.graph = std::make_unique<proto::GraphDef>();
  if (proto::MetaGraphDef meta; parse(meta) && isPlausible(meta.graph_def()))
    return takeMetaGraph(meta, model);
  if (proto::SavedModel saved; parse(saved) && !saved.meta_graphs().empty())
    if (auto &meta = chooseMetaGraph(*saved.mutable_meta_graphs()); isPlausible(meta.graph_def()))
      return takeSavedModel(meta, model);
  return std::nullopt;
}

static llvm::Expected<RestoreInfo> parseTensorFlowText(llvm::StringRef text, GraphDefModel &model) {
  proto::TextModel parsed;
  if (llvm::Error error = parseTextProto(text, parsed, model))
    return error;
  if (!parsed.meta_graphs().empty())
    return takeSavedModel(chooseMetaGraph(*parsed.mutable_meta_graphs()), model);
  if (parsed.has_graph_def()) {
    proto::MetaGraphDef meta;
    meta.mutable_graph_def()->Swap(parsed.mutable_graph_def());
    meta.mutable_saver_def()->Swap(parsed.mutable_saver_def());
    meta.mutable_signature_def()->swap(*parsed.mutable_signature_def());
    meta.mutable_collection_def()->swap(*parsed.mutable_collection_def());
    return takeMetaGraph(meta, model);
  }
  model.format = "GraphDef text";
  model.graph->mutable_node()->Swap(parsed.mutable_node());
  if (parsed.has_library())
    model.graph->mutable_library()->Swap(parsed.mutable_library());
  if (parsed.has_versions())
    model.graph->mutable_versions()->Swap(parsed.mutable_versions());
  return RestoreInfo();
}

static llvm::Expected<RestoreInfo> parseText(llvm::StringRef text, GraphDefModel &model) {
  bool isJson = text.ltrim().starts_with("{");
  if (!isJson && !isTensorStream(text))
    return parseTensorFlowText(text, model);
  if (llvm::Error error = isJson ? readTensorFlowJs(text, model) : readTensorStream(text, model))
    return error;
  return RestoreInfo();
}

llvm::Expected<RestoreInfo> parseModel(llvm::StringRef bytes, GraphDefModel &model) {
  // libprotobuf would log what it finds wrong with each format that we try.
  google::protobuf::LogSilencer silencer;
  model.graph = std::make_unique<proto::GraphDef>();
  if (bytes.size() > INT_MAX)
    return fileError(model.path, "the file is larger than a protobuf's limit of 2 GiB");
  if (std::optional<RestoreInfo> restore = parseBinary(bytes, model))
    return std::move(*restore);
  if (std::optional<std::string> advice = recognizeOtherFormat(bytes))
    return fileError(model.path, *advice);
  if (isSortedTable(bytes))
    return fileError(model.path, "this is a checkpoint, which holds values but no graph; name "
                                 "the graph's file, and give this with --checkpoint");
  std::string storage;
  if (std::optional<llvm::StringRef> text = decodeText(bytes, storage))
    return parseText(*text, model);
  return fileError(model.path, "this is not a GraphDef, MetaGraph or SavedModel, or it is cut "
                               "short or damaged; copy or export it again");
}

/// The file that holds the graph, given that file, its folder or its checkpoint.
static llvm::Expected<std::string> findGraphFile(llvm::StringRef path) {
  bool isFolder = fs::is_directory(path);
  if (isFolder)
    for (const char *name :
         {"saved_model.pb", "saved_model.pbtxt", "model.json", "tensorflowjs_model.pb"})
      if (std::string file = joinPath(path, name); fs::exists(file))
        return file;
  std::string prefix = findCheckpointPrefix(path);
  if (fs::exists(prefix + ".index") ? prefix != path || !fs::is_regular_file(path)
                                    : isV1Checkpoint(prefix)) {
    if (fs::exists(prefix + ".meta"))
      return prefix + ".meta";
    return fileError(path, "this is a checkpoint, which holds values but no graph; name the "
                           "graph's file, and give this with --checkpoint");
  }
  if (isFolder)
    return fileError(path, "this folder holds no saved_model.pb, model.json or checkpoint; name "
                           "the model's file, or the folder that holds it");
  return path.str();
}

/// The checkpoint that was saved with the model, or nothing.
static std::string findOwnCheckpoint(const GraphDefModel &model) {
  std::string prefix;
  if (model.format == kSavedModel)
    prefix = pathBeside(model.path, "variables/variables");
  else if (model.format == kMetaGraph)
    prefix = findCheckpointPrefix(model.path);
  return !prefix.empty() && (fs::exists(prefix + ".index") || isV1Checkpoint(prefix)) ? prefix : "";
}

static llvm::Error readGraph(GraphDefModel &model, llvm::StringRef checkpoint) {
  auto file = readFile(model.path);
  if (!file)
    return file.takeError();
  llvm::Expected<RestoreInfo> restore = parseModel((*file)->getBuffer(), model);
  if (!restore)
    return restore.takeError();
  if (model.graph->node().empty())
    return fileError(model.path, "the file holds no graph: it has no 'node' entries");
  if (llvm::sys::path::filename(model.path) == "tensorflowjs_model.pb")
    if (llvm::Error error =
            readTensorFlowJsManifest(pathBeside(model.path, "weights_manifest.json"), model))
      return error;

  std::string prefix = checkpoint.empty() ? findOwnCheckpoint(model) : checkpoint.str();
  if (prefix.empty())
    return llvm::Error::success();
  llvm::Expected<Checkpoint> values = Checkpoint::open(prefix);
  if (!values)
    return values.takeError();
  bindVariables(model, *values, *restore);
  return checkpoint.empty() ? llvm::Error::success() : replaceConstants(model, *values);
}

llvm::Expected<GraphDefModel> readGraphDefModel(llvm::StringRef path, llvm::StringRef checkpoint) {
  GraphDefModel model;
  if (llvm::Error error = findGraphFile(path).moveInto(model.path))
    return error;
  if (llvm::Error error = readGraph(model, checkpoint))
    return error;
  return model;
}

} // namespace ingot
