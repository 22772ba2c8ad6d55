// `ingot ops`: the supported ops, as the tables in the docs.

#include "compiler/frontends/Frontend.h"
#include "tools/ingot/Commands.h"

namespace ingot {

namespace {

class ListOps {
public:
  explicit ListOps(Command command) {
    std::vector<std::string> names;
    for (const Frontend &frontend : table)
      names.push_back(frontend.name.str());
    command.option("FORMAT", "FORMAT", format, "The format whose ops to list").oneOf(names);
  }

  llvm::Error run() {
    size_t count = 0;
    llvm::outs() << "| family | ops |\n| --- | --- |\n";
    for (const auto &[family, ops] : std::ranges::find(table, format, &Frontend::name)->listOps()) {
      llvm::outs() << "| " << family << " | `" << llvm::join(ops, "`, `") << "` |\n";
      count += ops.size();
    }
    llvm::outs() << "\nThat is " << count << " ops.\n";
    return llvm::Error::success();
  }

private:
  llvm::ArrayRef<Frontend> table = frontends();
  std::string format = "tensorflow";
};

} // namespace

void addOpsCommand(Command program) {
  program.addCommand("ops", "List the ops that a model may use", {"ingot ops", "ingot ops onnx"})
      .implement<ListOps>();
}

} // namespace ingot
