// Ops that are run for their effect.

#include "compiler/files/Diagnostics.h"
#include "compiler/formulas/DataSizes.h"
#include "compiler/frontends/tensorflow/ops/Formulas.h"
#include "compiler/frontends/tensorflow/ops/Table.h"

namespace ingot {

namespace {
/// The inputs that a node shows: its strings as one text, and its tensors.
struct Shown {
  Shown(Node &node, int64_t first) {
    for (int64_t index = first; index < node.numInputs(); ++index) {
      if (std::optional<std::vector<std::string>> strings = node.context.strings(index))
        llvm::append_range(words, *strings);
      else
        tensors.push_back(index);
    }
  }

  std::string text() const { return llvm::join(words, " "); }

  std::vector<std::string> words;
  IntVector tensors;
};
} // namespace

static void print(Node &node) {
  Shown shown(node, 1);
  Tensors tensors = llvm::map_to_vector<4>(shown.tensors, [&](int64_t i) { return node.input(i); });
  int64_t limit = node.intAttr("summarize", 3), times = node.intAttr("first_n", -1);
  auto show = [&] {
    node.builder.print(tensors,
                       printable((node.stringAttr("message") + shown.text()).str(), "\n\t"),
                       limit < 0 ? kMaxElements : limit);
    return Tensors();
  };
  if (times < 0)
    show();
  else
    node.builder.conditional(node.context.advanceStream(1) < static_cast<double>(times), show,
                             [] { return Tensors(); });
  if (node.require(node.numInputs() > 0, "has no input"))
    node.context.forwardInput(0);
}

void addChecks(Table &table) {
  table.add("Assert", [](Node &node) {
    std::string text = Shown(node, 1).text();
    ensure(node.input(0), text.empty() ? "failed" : "failed: " + text, node.finder);
  });
  table.add("CheckNumerics CheckNumericsV2", [](Node &node) {
    llvm::StringRef message = node.stringAttr("message");
    node.builder.check(isFinite(node.input(0)), llvm::Twine("found a NaN or an infinity") +
                                                    (message.empty() ? "" : ": ") + message);
    return node.input(0);
  });
  table.add("Print", print);
  table.add("PrintV2", [](Node &node) {
    Shown shown(node, 0);
    node.require(shown.tensors.empty(), "can only print a constant string");
    node.builder.print({}, shown.text(), 0);
  });
}

} // namespace ingot
