// ingot export

#include "compiler/view/Export.h"
#include "compiler/train/TableLayout.h"
#include "tools/ingot/Commands.h"
#include "tools/ingot/ModelFlags.h"
#include "tools/ingot/Terminal.h"

namespace ingot {
namespace {

class Export {
public:
  explicit Export(Command command) : flags(command) {
    command.option("-o,--output", "FILE", output, "A " + listExportExtensions() + " file")
        .required();
    command.flag("--kernels", byKernel, "Group a picture by fused kernels, not by name scopes");
    command.flag("--unfold", isUnfolded, "Draw every op of a large model, not layers and blocks");
  }

  llvm::Error run() {
    std::optional<ExportFormat> format = findExportFormat(output);
    if (!format)
      return usageError("-o " + output + ": end the name in " + listExportExtensions());
    if (byKernel && format == ExportFormat::Model)
      return usageError("--kernels needs a picture: .graphml, .dot or .svg");
    if (llvm::Error error = flags.resolve())
      return error;
    llvm::Expected<std::unique_ptr<Model>> model = flags.readModel();
    if (!model)
      return model.takeError();
    if (llvm::Error error = exportModel(
            **model, flags.selection, output, *format,
            {.byKernel = byKernel, .isUnfolded = isUnfolded, .listener = terminalListener()}))
      return error;
    if (format != ExportFormat::Model)
      return llvm::Error::success();
    llvm::Expected<TableLayout> layout = TableLayout::read(**model);
    return layout ? layout->write(output) : layout.takeError();
  }

private:
  ModelFlags flags;
  std::string output;
  bool byKernel = false, isUnfolded = false;
};

} // namespace

void addExportCommand(Command program) {
  program
      .addCommand("export", "Write the selected part of a model as a graph or a picture",
                  {"ingot export saved_model/ -o model.svg",
                   "ingot export model.pb --feed x=1,784 --kernels -o kernels.svg",
                   "ingot export model.meta --fetch logits -o frozen.pb"})
      .implement<Export>();
}

} // namespace ingot
