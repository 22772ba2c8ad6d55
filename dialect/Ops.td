#ifndef INGOT_DIALECT_OPS_TD
#define INGOT_DIALECT_OPS_TD

include "dialect/Base.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class IngotOp<string mnemonic, list<Trait> traits = []> : Op<IngotDialect, mnemonic, traits>;

class Primitive<string mnemonic, list<Trait> traits = []>
    : IngotOp<mnemonic, traits # [Pure, DeclareOpInterfaceMethods<TensorOp>]> {
  let results = (outs Tensor:$result);
  let assemblyFormat = "operands attr-dict `:` functional-type(operands, results)";
}

class View<string mnemonic> : Primitive<mnemonic, [DeclareOpInterfaceMethods<ViewOp>]>;

include "dialect/Primitives.td"
include "dialect/Composites.td"
include "dialect/Execution.td"

#endif
