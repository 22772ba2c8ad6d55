// ingot inspect

#include "compiler/view/Inspect.h"
#include "tools/ingot/Commands.h"
#include "tools/ingot/ModelFlags.h"

namespace ingot {
namespace {

class Inspect {
public:
  explicit Inspect(Command command) : flags(command) {
    command.flag("--json", asJson, "Print one JSON object, with nothing left out");
  }

  llvm::Error run() {
    if (llvm::Error error = flags.resolve())
      return error;
    llvm::Expected<std::unique_ptr<Model>> model = flags.readModel();
    if (!model)
      return model.takeError();
    auto inspection = inspect(**model, flags.selection, flags.path, flags.checkpoint);
    if (!inspection)
      return inspection.takeError();
    (asJson ? printInspectionAsJson : printInspection)(llvm::outs(), *inspection);
    return llvm::Error::success();
  }

private:
  ModelFlags flags;
  bool asJson = false;
};

} // namespace

void addInspectCommand(Command program) {
  program
      .addCommand("inspect", "Show what a model takes, gives and needs, and how to compile it",
                  {"ingot inspect saved_model/", "ingot inspect model.pb --fetch logits --json"})
      .implement<Inspect>();
}

} // namespace ingot
