// A second frontend, to show that the interface is all that the compiler knows of a format.

#include "compiler/driver/Session.h"
#include "compiler/files/InputFile.h"
#include "compiler/files/OutputFile.h"
#include "compiler/view/Export.h"
#include "compiler/view/Inspect.h"
#include "dialect/EntryPoint.h"
#include "test/support/TestGraph.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/LineIterator.h"

#include <gtest/gtest.h>

using namespace mlir;
using llvm::cantFail;
using llvm::Expected;

namespace ingot {
namespace {

constexpr StringLiteral kMagic = "#toy\n";

/// A line is "NODE OP RESULT OPERAND...". As in ONNX, tensors have names of their own.
class ToyModel final : public Model {
public:
  ToyModel(StringRef file, std::unique_ptr<llvm::MemoryBuffer> contents)
      : text(std::move(contents)) {
    path = file;
    format = "toy model";
    for (llvm::line_iterator line(*text, true, '#'); !line.is_at_eof(); ++line)
      addNode(llvm::to_vector(llvm::split(*line, ' ')), line.line_number());
  }

  OwningOpRef<ModuleOp> import(MLIRContext &context, const ResolvedSelection &selected,
                               OutputTypes *types) const override {
    OwningOpRef<ModuleOp> module = ModuleOp::create(UnknownLoc::get(&context));
    EntryPoint run(*module, "run");
    std::unique_ptr<NeededGraph> needed = trace(context, selected);
    DenseMap<const NeededNode *, Tensor> values;
    for (const NeededNode &node : needed->nodes) {
      run.builder.setLoc(node.definition->locate(context));
      Tensor value;
      if (node.feed) {
        const FedTensor &feed = selected.feeds[*node.feed];
        FailureOr<RankedTensorType> type = findFeedType(context, feed);
        if (failed(type))
          return nullptr;
        value = run.addArgument(feed.name, *type);
      } else {
        auto operands = llvm::map_to_vector(
            node.inputs, [&](NeededTensor input) { return values.at(input.node); });
        value = importOp(run.builder, *node.definition, operands);
      }
      if (run.builder.failed())
        return nullptr;
      values[&node] = value;
      if (types)
        (*types)[node.name] = {cast<RankedTensorType>(value.value().getType())};
    }

    auto valueOf = [&](const NamedTensor &named) {
      return values.at(needed->tensors.at(named.tensor).node);
    };
    for (const NamedTensor &fetch : selected.fetches)
      run.addResult(fetch.name, valueOf(fetch));
    if (selected.gradientOf)
      run.addRequest(Role::Gradient, valueOf(*selected.gradientOf));
    for (const NamedTensor &wrt : selected.wrt)
      run.addRequest(Role::Wrt, valueOf(wrt), wrt.name);
    return succeeded(run.finish()) ? std::move(module) : nullptr;
  }

private:
  void addNode(ArrayRef<StringRef> words, unsigned line) {
    StringRef op = words[1];
    GraphNode &node = graph.add({words[0], op, path, line, 1}, NodeRole::Other, words[2]);
    for (StringRef operand : words.drop_front(3))
      node.inputs.push_back(*graph.find(operand));
    if (op == "Input") {
      node.role = NodeRole::Input;
      node.declaredType = [](int) { return PartialType{DType::F32, Shape{-1, 2}}; };
    } else if (op == "NamedInput") {
      node.role = NodeRole::Input;
      node.declaredType = [](int) {
        return PartialType{DType::F32, Shape{-1, 2}, "", {"rows", ""}};
      };
    } else if (op == "Weights") {
      node.role = NodeRole::Constant;
      node.declaredType = [](int) { return PartialType{DType::F32, Shape{2}}; };
      node.read = []() -> Expected<Array> { return Array::fromDoubles(DType::F32, {2}, {2, 3}); };
    } else if (op != "Mul") {
      node.support = GraphNode::Support::UnsupportedOp;
      node.declaredType = [](int) { return PartialType{DType::F32, Shape{1, 2}}; };
    }
  }

  static Tensor importOp(Builder &builder, const GraphNode &node, ArrayRef<Tensor> operands) {
    if (node.role == NodeRole::Constant)
      return builder.constant(cantFail(node.read()));
    if (node.op == "Mul")
      return operands[0] * operands[1];
    return builder.fail(node.isInput() ? "is not fed" : "has an op that is not supported");
  }

  std::unique_ptr<llvm::MemoryBuffer> text;
};

Expected<std::unique_ptr<Model>> readToy(StringRef path, StringRef, const Selection &) {
  auto file = readFile(path);
  if (!file)
    return file.takeError();
  return std::make_unique<ToyModel>(path,
                                    llvm::MemoryBuffer::getMemBufferCopy((*file)->getBuffer()));
}

/// y = x * x * w, and a node that it does not need.
constexpr StringLiteral kSquares = "#toy\n"
                                   "input Input x\n"
                                   "spare Input unused\n"
                                   "head/weights Weights w\n"
                                   "square Mul squared x x\n"
                                   "head/scale Mul y squared w\n";

class SecondFrontend : public testing::Test {
protected:
  void SetUp() override {
    ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory(testing::TempDir() + "ingot", folder));
  }
  void TearDown() override { EXPECT_FALSE(llvm::sys::fs::remove_directories(folder)); }

  std::string pathOf(StringRef name) const { return (folder + "/" + name).str(); }

  std::unique_ptr<Model> read(StringRef text) const {
    std::vector<Frontend> table = {
        {.recognizes = [](StringRef start) { return start.starts_with(kMagic); }, .read = readToy}};
    llvm::append_range(table, frontends());
    cantFail(writeFile(pathOf("model"), text));
    return cantFail(readModel(pathOf("model"), "", {}, table));
  }

  SmallString<128> folder;
};

testing::AssertionResult has(const std::string &text, const std::string &part) {
  return testing::AssertionResult(text.find(part) != std::string::npos) << text;
}

TEST_F(SecondFrontend, IsChosenByContent) {
  EXPECT_EQ(read(kSquares)->format, "toy model");
  EXPECT_EQ(read("node { name: 'x' op: 'Placeholder' }")->format, "GraphDef text");
}

TEST_F(SecondFrontend, GetsErrorsAboutItsSelection) {
  auto errorOf = [&](const Selection &selection) {
    return llvm::toString(Session({}).compile(read(kSquares), selection).takeError());
  };
  EXPECT_TRUE(has(errorOf({.fetches = {"sqaured"}}),
                  "there is no 'sqaured' to fetch; did you mean 'squared'"));
  EXPECT_TRUE(
      has(errorOf({}),
          ":2:1: error: 'input' (Input) has the open shape [?,2]; set it with --feed x=1,2"));
  EXPECT_TRUE(
      has(errorOf({.feeds = {{"x", Shape{1, 3}}}}), "takes the shape [?,2], but is fed [1,3]"));
}

TEST_F(SecondFrontend, IsInspected) {
  Inspection inspection = cantFail(inspect(*read(kSquares), {}, "net.toy", ""));
  ASSERT_EQ(inspection.inputs.size(), 1U);
  EXPECT_EQ(inspection.inputs[0].type.str(), "float32[?,2]");
  ASSERT_EQ(inspection.outputs.size(), 1U);
  EXPECT_EQ(inspection.outputs[0].type.str(), "float32[1,2]");
  EXPECT_EQ(inspection.ops["Input"].total, 2);
  EXPECT_EQ(inspection.ops["Input"].needed, 1);
  EXPECT_EQ(inspection.parameters, 2);
  EXPECT_EQ(inspection.flops, 4);
  EXPECT_TRUE(inspection.suggestion.works);
  EXPECT_EQ(inspection.suggestion.command,
            "ingot compile net.toy --name net -o out --feed x=1,2 --fetch y");
}

TEST_F(SecondFrontend, NamesItsOwnSizes) {
  constexpr StringLiteral kNamed = "#toy\n"
                                   "input NamedInput x\n"
                                   "square Mul y x x\n";
  std::string error = llvm::toString(Session({}).compile(read(kNamed), {}).takeError());
  EXPECT_TRUE(has(error, "--size rows=1..MAX"));
  Selection selection{.sizes = {Dim::named("rows", 1, 9)}};
  Inspection inspection = cantFail(inspect(*read(kNamed), selection, "net.toy", ""));
  ASSERT_EQ(inspection.outputs.size(), 1U);
  EXPECT_EQ(inspection.outputs[0].type.str(), "float32[rows,2]");
}

TEST_F(SecondFrontend, IsFedPastAnUnsupportedOp) {
  std::unique_ptr<Model> model = read("#toy\n"
                                      "input Input bytes\n"
                                      "decode Decode pixels bytes\n"
                                      "square Mul y pixels pixels\n");
  Inspection inspection = cantFail(inspect(*model, {}, "net.toy", ""));
  EXPECT_FALSE(inspection.ops["Decode"].isSupported);
  EXPECT_TRUE(inspection.suggestion.works);
  EXPECT_TRUE(has(inspection.suggestion.command, "--feed pixels=1,2 --fetch y"));
}

TEST_F(SecondFrontend, IsDrawn) {
  cantFail(exportModel(*read(kSquares), {}, pathOf("net.graphml"), ExportFormat::GraphML, {}));
  std::string picture = cantFail(readFile(pathOf("net.graphml")))->getBuffer().str();
  EXPECT_EQ(StringRef(picture).count("<edge "), 3U);
  EXPECT_TRUE(has(picture, "head/scale"));
  EXPECT_TRUE(has(picture, "{2, 3}"));
  EXPECT_FALSE(has(picture, "spare"));
}

TEST_F(SecondFrontend, IsNotWrittenInAnotherFormat) {
  EXPECT_TRUE(has(
      llvm::toString(exportModel(*read(kSquares), {}, pathOf("net.pb"), ExportFormat::Model, {})),
      "cannot write this toy model as a .pb file"));
}

TEST_F(SecondFrontend, CompilesForAnyBatch) {
  Library library = cantFail(Session({}).compile(read(kSquares), {.feeds = {{"x", Shape{-1, 2}}}}));
  const FunctionInfo *run = library.interface.findFunction("run");
  ASSERT_NE(run, nullptr);
  EXPECT_TRUE(run->inputs.front().isBatched());
  EXPECT_GT(library.sizes.kernels, 0);
}

TEST_F(SecondFrontend, RunsWithAGradient) {
  Selection selection{
      .feeds = {{"x", Shape{1, 2}}}, .fetches = {"y"}, .gradientOf = "y", .wrt = {"x"}};
  for (bool interprets : {false, true}) {
    auto instance =
        cantFail(Session({.interprets = interprets}).instantiate(read(kSquares), selection, {}));
    Arrays results = cantFail(instance->call(*instance->interface.findFunction("run"),
                                             Array::fromDoubles(DType::F32, {1, 2}, {4, 5})));
    ASSERT_EQ(results.size(), 2U);
    EXPECT_EQ(elementsOf(results[0]), (std::vector<double>{32, 75}));
    EXPECT_EQ(elementsOf(results[1]), (std::vector<double>{16, 30}));
  }
}

} // namespace
} // namespace ingot
