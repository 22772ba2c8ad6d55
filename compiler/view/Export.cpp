#include "compiler/view/Export.h"

#include "codegen/Machine.h"
#include "codegen/ScratchFiles.h"
#include "compiler/driver/Stages.h"
#include "compiler/files/Diagnostics.h"
#include "compiler/files/InputFile.h"
#include "compiler/files/OutputFile.h"
#include "compiler/files/Paths.h"
#include "compiler/frontends/Frontend.h"
#include "compiler/view/Picture.h"
#include "dialect/Location.h"
#include "dialect/Ops.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Program.h"

using namespace mlir;
using llvm::Expected;

namespace ingot {

std::optional<ExportFormat> findExportFormat(StringRef path) {
  std::string extension = extensionOf(path);
  if (isModelExtension(extension))
    return ExportFormat::Model;
  return llvm::StringSwitch<std::optional<ExportFormat>>(extension)
      .Case(".graphml", ExportFormat::GraphML)
      .Cases({".dot", ".gv"}, ExportFormat::Dot)
      .Case(".svg", ExportFormat::Svg)
      .Default(std::nullopt);
}

std::string listExportExtensions() {
  std::string list;
  for (const Frontend &frontend : frontends())
    for (StringRef extension : frontend.extensions)
      list += extension.str() + ", ";
  return list + ".graphml, .dot or .svg";
}

/// Graphviz is run as a program, so that only those who want SVG need it.
static Expected<std::string> layOut(StringRef dot) {
  llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName("dot");
  if (!program)
    return makeError("SVG needs Graphviz's 'dot'; install graphviz, or export to .dot or .graphml");
  ScratchFiles files;
  StringRef input, output;
  if (llvm::Error error = files.add(dot).moveInto(input))
    return error;
  if (llvm::Error error = files.add("").moveInto(output))
    return error;
  if (llvm::sys::ExecuteAndWait(*program, {"dot", "-Tsvg", "-o", output, input}) != 0)
    return makeError("Graphviz could not draw the graph; if the disk of TMPDIR is not full, select "
                     "less with --feed and --fetch, or export to .graphml");
  auto svg = readFile(output);
  if (!svg)
    return svg.takeError();
  return (*svg)->getBuffer().str();
}

/// The kernels that this machine would run.
static Expected<KernelNodes> findKernels(Analysis &analysis, const Listener &listener) {
  DiagnosticCollector diagnostics(analysis.context);
  // Importing again reports why it failed, or which shape is open.
  OwningOpRef<ModuleOp> module =
      analysis.module ? std::move(analysis.module)
                      : importModel(analysis.context, analysis.model, analysis.settled());
  Expected<Machine> machine = Machine::create("", {}, Device::Host);
  if (!machine)
    return machine.takeError();
  if (module)
    machine->targets.front().attachTo(*module);
  if (!module ||
      failed(Stages({}, listener).run(*module, passesOf(Phase::Imported, Phase::Fused, {}))))
    return diagnostics.takeError();
  KernelNodes kernels;
  module->walk([&](FusionOp fusion) {
    std::vector<std::string> &names = kernels.emplace_back();
    for (Operation &op : *fusion.getBody())
      for (const NodeOrigin &node : originsOf(op.getLoc()))
        if (!isa<ConstantOp>(op))
          names.push_back(node.name.str());
  });
  return kernels;
}

static Expected<std::string> draw(Analysis &analysis, ExportFormat format,
                                  const ExportOptions &options) {
  {
    // A model that does not import is still drawn, with the shapes that are known.
    ScopedDiagnosticHandler silence(&analysis.context, [](Diagnostic &) {});
    analysis.tryImport();
  }
  std::optional<KernelNodes> kernels;
  if (options.byKernel)
    if (llvm::Error error = findKernels(analysis, options.listener).moveInto(kernels))
      return error;
  Picture picture = makePicture(analysis, kernels);
  if (format != ExportFormat::GraphML && !options.byKernel && !options.isUnfolded)
    picture = foldIfLarge(std::move(picture));
  std::string text;
  llvm::raw_string_ostream os(text);
  (format == ExportFormat::GraphML ? writeGraphML : writeDot)(os, picture);
  return format == ExportFormat::Svg ? layOut(text) : text;
}

llvm::Error exportModel(const Model &model, const Selection &selection, StringRef path,
                        ExportFormat format, const ExportOptions &options) {
  Analysis analysis(model, selection);
  DiagnosticCollector diagnostics(analysis.context, options.listener.onMessage);
  if (failed(analysis.select()) || failed(analysis.trace()))
    return diagnostics.takeError();
  Expected<std::string> contents =
      format == ExportFormat::Model
          ? model.serialize(analysis.context, analysis.selected, extensionOf(path))
          : draw(analysis, format, options);
  return contents ? writeFile(path, *contents) : contents.takeError();
}

} // namespace ingot
