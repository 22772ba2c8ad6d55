// The graph-to-graph passes, in the order that the pipeline first runs them.

include "mlir/Pass/PassBase.td"

class GraphPass<string argument> : Pass<argument, "::mlir::ModuleOp"> {
  let dependentDialects = ["::ingot::IngotDialect"];
}

def Decompose : GraphPass<"decompose"> {
  let summary = "Replace composites by primitives";
}

include "passes/Lowering.td"
