// The classes of ops. An op's class says how its elements are computed, which is what fusion and
// the schedules must agree on.

#ifndef INGOT_DIALECT_OPS_TD
#define INGOT_DIALECT_OPS_TD

include "dialect/Base.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class IngotOp<string mnemonic, list<Trait> traits = []> : Op<IngotDialect, mnemonic, traits> {
  // For docs/dialect.md, which says how an example gives its operands and result. A test runs it.
  code example = ?;
}

// A pure function that gives one tensor. Ops take one of the classes below.
class Function<string mnemonic, list<Trait> traits>
    : IngotOp<mnemonic, traits # [Pure, DeclareOpInterfaceMethods<TensorOp>]> {
  let results = (outs Tensor:$result);
  let assemblyFormat = "operands attr-dict `:` functional-type(operands, results)";
}

// Each element is a function of the operands' elements at the same position.
class Map<string mnemonic, list<Trait> traits = []> : Function<mnemonic, traits # [Pointwise]>;

// Each element is one of the operand's, at constant strides.
class View<string mnemonic, list<Trait> traits = []>
    : Function<mnemonic, traits # [DeclareOpInterfaceMethods<ViewOp>]>;

// Each element can be found from its position alone, in some other way.
class Lookup<string mnemonic, list<Trait> traits = []> : Function<mnemonic, traits>;

// What an anchor does with its operands' elements.
def Moves : TraitList<[]>;
def Combines : TraitList<[Accumulates]>;
def Multiplies : TraitList<[Accumulates, Contraction, TakesEpilogue]>;

// It needs loops of its own. The fields are C++ expressions for the methods of `AnchorOp`.
class Anchor<string mnemonic, TraitList kind, list<Trait> traits = []>
    : Function<mnemonic, traits # [kind, DeclareOpInterfaceMethods<AnchorOp>]> {
  code terms = ?;
  code rereadsInput = "false";
  let extraClassDefinition = "Dim $cppClass::countTerms() { return " # terms # "; }\n" #
                             "bool $cppClass::rereadsInput() { return " # rereadsInput # "; }";
}

// `decompose` or `lower-fills` spells it in primitives.
class Compound<string mnemonic, list<Trait> traits = []> : Function<mnemonic, traits # [Composite]>;

include "dialect/Primitives.td"
include "dialect/Composites.td"
include "dialect/Execution.td"

#endif
