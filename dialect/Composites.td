// Ops that stand for several primitives. They last until gradients have been generated, because
// their derivatives are cheaper or more accurate whole.

def ActivationOp : Primitive<"activation", [Pointwise, SameOperandsAndResultType]> {
  let summary = "An activation function of each element";
  let description = "`alpha` is the slope of `leaky_relu` below zero.";
  let arguments = (ins Activation:$function, Tensor:$input, OptionalAttr<F64Attr>:$alpha);
  let assemblyFormat = "$function $input attr-dict `:` type($result)";
}

def SoftmaxOp : Primitive<"softmax", [SameOperandsAndResultType]> {
  let summary = "Softmax along the last axis, or with `log` its logarithm";
  let arguments = (ins Tensor:$input, UnitAttr:$log);
  let assemblyFormat = "(`log` $log^)? $input attr-dict `:` type($result)";
}

def FillOp : Primitive<"fill"> {
  let summary = "A scalar, repeated to the result's shape";
  let arguments = (ins Tensor:$value);
}

def ZerosLikeOp : Primitive<"zeros_like", [SameOperandsAndResultType]> {
  let summary = "Zeros of the input's type";
  let arguments = (ins Tensor:$input);
  let assemblyFormat = "$input attr-dict `:` type($result)";
}

def OnesLikeOp : Primitive<"ones_like", [SameOperandsAndResultType]> {
  let summary = "Ones of the input's type";
  let arguments = (ins Tensor:$input);
  let assemblyFormat = "$input attr-dict `:` type($result)";
}

def IdentityOp : Primitive<"identity", [Pointwise, SameOperandsAndResultType]> {
  let summary = "The input, as a value of its own that a derivative can be taken by";
  let arguments = (ins Tensor:$input);
  let assemblyFormat = "$input attr-dict `:` type($result)";
}

def StopGradientOp : Primitive<"stop_gradient", [Pointwise, SameOperandsAndResultType]> {
  let summary = "The input, with a derivative of zero";
  let arguments = (ins Tensor:$input);
  let assemblyFormat = "$input attr-dict `:` type($result)";
}

def SurrogateOp : Primitive<"surrogate", [Pointwise, SameOperandsAndResultType]> {
  let summary = "The elements of `value` with the derivative of `proxy`";
  let arguments = (ins Tensor:$value, Tensor:$proxy);
  let assemblyFormat = "$value `,` $proxy attr-dict `:` type($result)";
}

def GradientOp : IngotOp<"gradient", [Pure]> {
  let summary = "The gradient of the sum of `of` by each of `wrt`";
  let arguments = (ins Tensor:$of, Variadic<Tensor>:$wrt);
  let results = (outs Variadic<Tensor>:$gradients);
  let assemblyFormat = "$of `by` $wrt attr-dict `:` functional-type(operands, results)";
  let hasVerifier = 1;
}

def JacobianOp : Primitive<"jacobian"> {
  let summary = "The derivative of each element of `of` by each of `wrt`, shaped `[of..., wrt...]`";
  let arguments = (ins Tensor:$of, Tensor:$wrt);
  let assemblyFormat = "$of `by` $wrt attr-dict `:` functional-type(operands, results)";
}
