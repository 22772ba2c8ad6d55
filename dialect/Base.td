// The dialect, its types, enumerations and interfaces.

#ifndef INGOT_DIALECT_BASE_TD
#define INGOT_DIALECT_BASE_TD

include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def IngotDialect : Dialect {
  let name = "ingot";
  let cppNamespace = "::ingot";
  let summary = "Tensor programs with static shapes";
  let dependentDialects = ["::mlir::func::FuncDialect", "::mlir::scf::SCFDialect"];
}

// Signless integers are signed.
def Element : AnyTypeOf<[F16, F32, F64, I1, I8, I16, I32, I64, UI8, UI16, UI32, UI64]>;
def Tensor : StaticShapeTensorOf<[Element]>;
def Buffer : MemRefRankOf<[Element], [1]>;
def TensorOrBuffer : AnyTypeOf<[Tensor, Buffer]>;

class IngotEnum<string name, string summary, list<string> words>
    : I32EnumAttr<name, summary, !foreach(i, !range(words), I32EnumAttrCase<
          !foldl("", !range(!size(words[i])), text, j, text #
              !cond(!eq(!substr(words[i], j, 1), "_") : "",
                    !eq(j, 0) : !toupper(!substr(words[i], 0, 1)),
                    !eq(!substr("_" # words[i], j, 1), "_") : !toupper(!substr(words[i], j, 1)),
                    true : !substr(words[i], j, 1))),
          i, words[i]>)> {
  let cppNamespace = "::ingot";
}

def Unary : IngotEnum<"Unary", "a function of one element", [
  "neg", "abs", "sign", "not", "floor", "ceil", "round", "sqrt", "rsqrt", "exp", "expm1", "log",
  "log1p", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh",
  "atanh", "sigmoid", "erf", "erfc"]>;

def Binary : IngotEnum<"Binary", "a function of two elements", [
  "add", "sub", "mul", "div", "rem", "pow", "max", "min", "atan2", "and", "or", "xor", "shl",
  "shr"]>;

def Comparison : IngotEnum<"Comparison", "a relation", ["eq", "ne", "lt", "le", "gt", "ge"]>;

def Activation : IngotEnum<"Activation", "an activation function", [
  "relu", "relu6", "leaky_relu", "elu", "selu", "softplus"]>;

def TensorOp : OpInterface<"TensorOp"> {
  let cppNamespace = "::ingot";
  let description = "An op with one tensor result, whose type follows from the rest of the op.";
  let methods = [
    InterfaceMethod<[{
      Checks the operands and attributes and returns the result's type. Reports an error in the
      words of the model's author, and returns null, if they do not fit together.
    }], "::mlir::RankedTensorType", "inferType">];
  let verify = [{ return ::ingot::verifyInferredType($_op); }];
}

def ViewOp : OpInterface<"ViewOp"> {
  let cppNamespace = "::ingot";
  let description = "An op that picks its elements from its one operand at constant strides.";
  let methods = [
    InterfaceMethod<"Where the result's elements lie in the row-major operand.",
                    "::ingot::Layout", "getLayout">];
}

// Each element of the result depends only on the operands' elements at the same position.
def Pointwise : NativeOpTrait<"Pointwise"> { let cppNamespace = "::ingot"; }

#endif
