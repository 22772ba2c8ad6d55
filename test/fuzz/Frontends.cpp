// An ONNX or a TFLite model, with a file of weights beside it: read, imported with the default
// selection, and written again. What imports must verify.

#include "compiler/frontends/Frontend.h"
#include "dialect/Ops.h"
#include "test/fuzz/Fuzz.h"

#include "mlir/IR/Verifier.h"

void ingot::fuzz(llvm::StringRef input) {
  static const std::string kWeights = writeScratch("weights.bin", std::string(256, '\1'));
  for (const Frontend &frontend : frontends().drop_back()) {
    if (!frontend.recognizes(input))
      continue;
    auto model = frontend.read(writeScratch("model", input), "", {});
    if (!survives(model))
      return;
    mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
    mlir::ScopedDiagnosticHandler silence(&context, [](mlir::Diagnostic &) {});
    if (auto module = importModel(context, **model, {});
        module && mlir::failed(mlir::verify(*module)))
      llvm::reportFatalInternalError("the importer gave a module that does not verify");
    if (auto selected = resolveSelection(context, **model, {}); mlir::succeeded(selected))
      survives((*model)->serialize(context, *selected, frontend.extensions.front()));
  }
}
