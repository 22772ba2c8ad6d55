// A TFLite model, read and imported with the default selection. What imports must verify.

#include "compiler/frontends/tflite/Tflite.h"
#include "dialect/Ops.h"
#include "test/fuzz/Fuzz.h"

#include "mlir/IR/Verifier.h"

void ingot::fuzz(llvm::StringRef input) {
  auto model = tfliteFrontend().read(writeScratch("model.tflite", input), "", {});
  if (!survives(model))
    return;
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  mlir::ScopedDiagnosticHandler silence(&context, [](mlir::Diagnostic &) {});
  if (auto module = importModel(context, **model, {});
      module && mlir::failed(mlir::verify(*module)))
    llvm::reportFatalInternalError("the importer gave a module that does not verify");
}
