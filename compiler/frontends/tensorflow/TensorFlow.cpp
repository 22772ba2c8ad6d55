#include "compiler/frontends/tensorflow/TensorFlow.h"

#include "compiler/frontends/tensorflow/Outline.h"
#include "compiler/frontends/tensorflow/TfcompileConfig.h"
#include "compiler/frontends/tensorflow/export/Extract.h"
#include "compiler/frontends/tensorflow/export/SaverCheckpointer.h"
#include "compiler/frontends/tensorflow/import/Import.h"
#include "compiler/frontends/tensorflow/import/InitOp.h"
#include "compiler/frontends/tensorflow/import/OpenCalls.h"
#include "compiler/frontends/tensorflow/import/Weights.h"
#include "compiler/frontends/tensorflow/ops/OpTable.h"

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/text_format.h>

using namespace mlir;
using llvm::Expected;

namespace ingot {
namespace {

namespace pb = google::protobuf;

constexpr StringLiteral kBinary = ".pb", kText = ".pbtxt", kTextAlias = ".pbtext";

std::string toText(const proto::GraphDef &graph) {
  std::string text;
  pb::TextFormat::Printer printer;
  printer.SetHideUnknownFields(true);
  printer.PrintToString(graph, &text);
  return text;
}

Expected<std::string> toBinary(const proto::GraphDef &graph) {
  if (graph.ByteSizeLong() > INT_MAX)
    return makeError("the graph is larger than a protobuf's limit of 2 GiB");
  std::string bytes;
  {
    pb::io::StringOutputStream stream(&bytes);
    pb::io::CodedOutputStream coded(&stream);
    coded.SetSerializationDeterministic(true);
    graph.SerializeToCodedStream(&coded);
  }
  return bytes;
}

class TensorFlowModel final : public Model {
public:
  explicit TensorFlowModel(GraphDefModel read) : file(std::move(read)) {
    path = file.path;
    format = file.format;
    checkpoint = file.checkpoint;
    signatures = file.signatures;
    outlineGraph(file, graph);
  }

  OwningOpRef<ModuleOp> import(MLIRContext &context, const ResolvedSelection &selected,
                               OutputTypes *types) const override {
    return importGraphDef(context, file, selected, types);
  }

  std::unique_ptr<NeededGraph> trace(MLIRContext &context,
                                     const ResolvedSelection &selected) const override {
    return outlineNeededNodes(context, file, graph, selected);
  }

  Expected<std::string> serialize(MLIRContext &context, const ResolvedSelection &selected,
                                  StringRef extension) const override {
    if (extension != kBinary && extension != kText && extension != kTextAlias)
      return Model::serialize(context, selected, extension);
    Expected<proto::GraphDef> part = extractGraphDef(Source(context, file), graph, selected);
    if (!part)
      return part.takeError();
    return extension == kBinary ? toBinary(*part) : toText(*part);
  }

  LogicalResult setWeights(MLIRContext &context, const ResolvedSelection &selected,
                           const llvm::StringMap<Array> &trained) override {
    if (failed(storeTrainedConstants(context, file, selected, trained)))
      return failure();
    setVariables(file, trained);
    return success();
  }

  std::unique_ptr<Checkpointer> makeCheckpointer() override { return makeSaverCheckpointer(file); }

private:
  GraphDefModel file;
};

Expected<std::unique_ptr<Model>> readTensorFlow(StringRef path, StringRef checkpoint,
                                                const Selection &selection) {
  Expected<GraphDefModel> file = readGraphDefModel(path, checkpoint);
  if (!file)
    return file.takeError();
  runInitOp(*file, selection);
  openCalls(*file, selection);
  return makeTensorFlowModel(std::move(*file));
}

OpsByFamily listTensorFlowOps() {
  OpsByFamily ops;
  ops["Inputs, variables, control flow and lists"] = graphOps();
  for (const OpFamily &family : opFamilies())
    ops[family.title] = family.ops;
  return ops;
}

} // namespace

std::unique_ptr<Model> makeTensorFlowModel(GraphDefModel file) {
  return std::make_unique<TensorFlowModel>(std::move(file));
}

Frontend tensorFlowFrontend() {
  return {.name = "tensorflow",
          .read = readTensorFlow,
          .listOps = listTensorFlowOps,
          .extensions = {kText, kBinary},
          .extensionAliases = {kTextAlias},
          .readConfig = readTfcompileConfig};
}

} // namespace ingot
