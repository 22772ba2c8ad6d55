// The dialect, its types, enumerations and attributes.

#ifndef INGOT_DIALECT_BASE_TD
#define INGOT_DIALECT_BASE_TD

include "dialect/Traits.td"
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def IngotDialect : Dialect {
  let name = "ingot";
  let cppNamespace = "::ingot";
  let summary = "Tensor programs whose shapes are numbers or formulas";
  let dependentDialects = ["::mlir::func::FuncDialect", "::mlir::scf::SCFDialect"];
  let useDefaultAttributePrinterParser = 1;
  let extraClassDeclaration = [{
    /// How many sizes `Builder::defineSize` has named in this context.
    int64_t definedSizes = 0;
  }];
}

// One of DTypes.def. Signless integers are signed.
def Element : Type<CPred<"::ingot::findDType($_self)">, "number or boolean">;
def Tensor : Type<CPred<"::ingot::isTensorType($_self)">, "tensor whose sizes are known",
                  "::mlir::RankedTensorType">;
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

// Where a number goes that lies halfway between two integers.
def Ties : IngotEnum<"Ties", "a rule for halves", ["to_even", "away_from_zero", "up"]>;

def Device : IngotEnum<"Device", "where kernels run", ["host", "opencl", "opencl_cpu", "opencl_gpu"]>;

def SizesAttr : AttrDef<IngotDialect, "Sizes"> {
  let mnemonic = "sizes";
  let summary = "Sizes of which some are known only at run time";
  let description = "Each is a formula, in which a name is followed by its bounds.";
  let parameters = (ins AttrParameter<"::ingot::Shape", "formulas", "::ingot::Dims">:$sizes);
  let hasCustomAssemblyFormat = 1;
}

// An op's attribute that holds one size, or a list of them. Fixed ones are plain integers.
class SizeHolder<Attr fixed, string type, string name>
    : Attr<Or<[fixed.predicate, CPred<"::llvm::isa<::ingot::SizesAttr>($_self)">]>, !tolower(name)> {
  let storageType = "::mlir::Attribute";
  let returnType = "::ingot::" # type;
  let convertFromStorage = "::ingot::from" # name # "Attr($_self)";
  let constBuilderCall = "::ingot::to" # name # "Attr($_builder.getContext(), $0)";
}
def Size : SizeHolder<I64Attr, "Dim", "Size">;
def Sizes : SizeHolder<DenseI64ArrayAttr, "Shape", "Sizes">;

def TargetAttr : AttrDef<IngotDialect, "Target"> {
  let mnemonic = "target";
  let summary = "What a module is compiled for";
  let description = [{
    With the device `opencl` a library has the kernels of both `opencl_cpu` and `opencl_gpu`, and
    picks at run time. `dialect/Target.h` explains the other fields.
  }];
  let parameters = (ins StringRefParameter<>:$triple, StringRefParameter<>:$cpu,
                        StringRefParameter<>:$features, EnumParameter<Device>:$device,
                        "int64_t":$vector_bytes, "int64_t":$vector_registers,
                        "int64_t":$level1_bytes, "int64_t":$level2_bytes, "bool":$has_fma);
  let assemblyFormat = "`<` struct(params) `>`";
}

#endif
