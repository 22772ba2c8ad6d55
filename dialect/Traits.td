// What passes and schedules may ask of an op. They ask this, and keep no lists of ops.
//
// An op gets the traits that decide whether code is right from its class in Ops.td, of which it must
// pick one. Leaving out any other trait only costs speed.

#ifndef INGOT_DIALECT_TRAITS_TD
#define INGOT_DIALECT_TRAITS_TD

include "mlir/IR/OpBase.td"

class IngotInterface<string name> : OpInterface<name> { let cppNamespace = "::ingot"; }

// Traits.h says what each of these means.
class IngotTrait<string name> : NativeOpTrait<name> { let cppNamespace = "::ingot::trait"; }

def Pointwise : IngotTrait<"Pointwise">;
def Generator : IngotTrait<"Generator">;
def Decodes : IngotTrait<"Decodes">;
def Composite : IngotTrait<"Composite">;
def ForwardsValue : IngotTrait<"ForwardsValue">;
def ReadsOnlyType : IngotTrait<"ReadsOnlyType">;
def Request : IngotTrait<"Request">;
def Scheduling : IngotTrait<"Scheduling">;
def NotEvaluable : IngotTrait<"NotEvaluable">;
def Accumulates : IngotTrait<"Accumulates">;
def Contraction : IngotTrait<"Contraction">;
def TakesEpilogue : IngotTrait<"TakesEpilogue">;
def UpdatesInPlace : IngotTrait<"UpdatesInPlace">;

def TensorOp : IngotInterface<"TensorOp"> {
  let description = "An op with one tensor result, whose type follows from the rest of the op.";
  let methods = [
    InterfaceMethod<[{
      Checks the operands and attributes and returns the result's type. Reports an error in the
      words of the model's author, and returns null, if they do not fit together.
    }], "::mlir::RankedTensorType", "inferType">];
  let verify = [{ return ::ingot::verifyInferredType($_op); }];
}

def ViewOp : IngotInterface<"ViewOp"> {
  let description = "An op that picks its elements from its one operand at constant strides.";
  let methods = [
    InterfaceMethod<"Where the result's elements lie in the row-major operand.",
                    "::ingot::ViewLayout", "getLayout">];
}

def AnchorOp : IngotInterface<"AnchorOp"> {
  let description = [{
    An op that needs loops of its own, so that a kernel's schedule is built around it. Any other op
    can be computed an element at a time, wherever that element is wanted.
  }];
  let methods = [
    InterfaceMethod<"How many elements, or products of two, go into the result in all.",
                    "::ingot::Dim", "countTerms">,
    InterfaceMethod<"Whether it reads an element many times, so that a fused producer would too.",
                    "bool", "rereadsInput">];
}

#endif
