// Ops that stand for several primitives. They last until gradients have been generated, because
// their derivatives are cheaper or more accurate whole.

def ActivationOp : Compound<"activation", [Pointwise, SameOperandsAndResultType]> {
  let summary = "An activation function of each element";
  let description = "`alpha` is the slope of `leaky_relu` below zero.";
  let arguments = (ins Activation:$function, Tensor:$input, OptionalAttr<F64Attr>:$alpha);
  let assemblyFormat = "$function $input attr-dict `:` type($result)";
  let example = [{
    // %x = [-1.0, 2.0] : tensor<2xf32>
    %y = ingot.activation relu %x : tensor<2xf32>
    // %y = [0.0, 2.0]
  }];
}

def SoftmaxOp : Compound<"softmax", [SameOperandsAndResultType]> {
  let summary = "Softmax along the last axis, or with `log` its logarithm";
  let arguments = (ins Tensor:$input, UnitAttr:$log);
  let assemblyFormat = "(`log` $log^)? $input attr-dict `:` type($result)";
  let example = [{
    // %x = [3.0, 3.0] : tensor<2xf32>
    %y = ingot.softmax %x : tensor<2xf32>
    // %y = [0.5, 0.5]
  }];
}

def FillOp : Compound<"fill", [Generator]> {
  let summary = "A scalar, repeated to the result's shape";
  let arguments = (ins Tensor:$value);
  let example = [{
    // %v = 7 : tensor<i32>
    %y = ingot.fill %v : (tensor<i32>) -> tensor<2xi32>
    // %y = [7, 7]
  }];
}

def ZerosLikeOp : Compound<"zeros_like", [Generator, ReadsOnlyType, SameOperandsAndResultType]> {
  let summary = "Zeros of the input's type";
  let arguments = (ins Tensor:$input);
  let assemblyFormat = "$input attr-dict `:` type($result)";
  let example = [{
    // %x = [8, 9] : tensor<2xi32>
    %y = ingot.zeros_like %x : tensor<2xi32>
    // %y = [0, 0]
  }];
}

def OnesLikeOp : Compound<"ones_like", [Generator, ReadsOnlyType, SameOperandsAndResultType]> {
  let summary = "Ones of the input's type";
  let arguments = (ins Tensor:$input);
  let assemblyFormat = "$input attr-dict `:` type($result)";
  let example = [{
    // %x = [8, 9] : tensor<2xi32>
    %y = ingot.ones_like %x : tensor<2xi32>
    // %y = [1, 1]
  }];
}

def IdentityOp : Compound<"identity", [Pointwise, ForwardsValue, SameOperandsAndResultType]> {
  let summary = "The input, as a value of its own that a derivative can be taken by";
  let arguments = (ins Tensor:$input);
  let assemblyFormat = "$input attr-dict `:` type($result)";
  let example = [{
    // %x = 3.0 : tensor<f32>
    %y = ingot.identity %x : tensor<f32>
    // %y = 3.0
  }];
}

def StopGradientOp : Compound<"stop_gradient",
                              [Pointwise, ForwardsValue, SameOperandsAndResultType]> {
  let summary = "The input, with a derivative of zero";
  let arguments = (ins Tensor:$input);
  let assemblyFormat = "$input attr-dict `:` type($result)";
  let example = [{
    // %x = 3.0 : tensor<f32>
    %s = ingot.stop_gradient %x : tensor<f32>
    %y = ingot.gradient %s by %x : (tensor<f32>, tensor<f32>) -> tensor<f32>
    // %y = 0.0
  }];
}

def SurrogateOp : Compound<"surrogate", [Pointwise, ForwardsValue, SameOperandsAndResultType]> {
  let summary = "The elements of `value` with the derivative of `proxy`";
  let arguments = (ins Tensor:$value, Tensor:$proxy);
  let assemblyFormat = "$value `,` $proxy attr-dict `:` type($result)";
  let example = [{
    // %x = 2.5 : tensor<f32>
    %whole = ingot.unary floor %x : tensor<f32>
    %through = ingot.surrogate %whole, %x : tensor<f32>
    %y = ingot.gradient %through by %x : (tensor<f32>, tensor<f32>) -> tensor<f32>
    // %y = 1.0
  }];
}

def NoDerivativeOp : Compound<"no_derivative", [ForwardsValue]> {
  let summary = "`value`, whose derivative by any of `inputs` is an error";
  let description = [{
    The error holds the op's location and `reason`. It arises only if a gradient would have to pass
    from the result to one of `inputs`; a gradient of `value` itself passes as it is.
  }];
  let arguments = (ins Tensor:$value, Variadic<Tensor>:$inputs, StrAttr:$reason);
  let assemblyFormat = [{
    $value `by` `(` $inputs `)` `,` $reason attr-dict `:` functional-type(operands, results)
  }];
  let example = [{
    // %x = 3.0 : tensor<f32>
    %y = ingot.no_derivative %x by (%x), "is a table" : (tensor<f32>, tensor<f32>) -> tensor<f32>
    // %y = 3.0
  }];
}

def CustomGradientOp : IngotOp<"custom_gradient",
    [Pure, Composite, IsolatedFromAbove, SingleBlock, AttrSizedOperandSegments]> {
  let summary = "`values`, whose gradients go to `inputs` by a rule of their own";
  let description = [{
    The rule is a vector-Jacobian product. It takes the gradient of each result and then `captures`,
    and yields the gradient of each of `inputs`. None goes to `values`.
  }];
  let arguments = (ins Variadic<Tensor>:$values, Variadic<Tensor>:$inputs,
                       Variadic<Tensor>:$captures);
  let results = (outs Variadic<Tensor>:$results);
  let regions = (region SizedRegion<1>:$rule);
  let assemblyFormat = [{
    ` ` `(` $values `)` `by` `(` $inputs `)` `with` `(` $captures `)` attr-dict `:`
    functional-type(operands, results) $rule
  }];
  let hasRegionVerifier = 1;
  let example = [{
    // %x = 3.0 : tensor<f32>
    %c = ingot.custom_gradient (%x) by (%x) with () : (tensor<f32>, tensor<f32>) -> tensor<f32> {
    ^bb0(%seed: tensor<f32>):
      %reversed = ingot.unary neg %seed : tensor<f32>
      ingot.yield %reversed : tensor<f32>
    }
    %y = ingot.gradient %c by %x : (tensor<f32>, tensor<f32>) -> tensor<f32>
    // %y = -1.0
  }];
}

def GradientOp : IngotOp<"gradient", [Pure, Request]> {
  let summary = "The gradient of the sum of `of` by each of `wrt`";
  let arguments = (ins Tensor:$of, Variadic<Tensor>:$wrt);
  let results = (outs Variadic<Tensor>:$gradients);
  let assemblyFormat = "$of `by` $wrt attr-dict `:` functional-type(operands, results)";
  let hasVerifier = 1;
  let example = [{
    // %x = [1.0, 3.0] : tensor<2xf32>
    %squares = ingot.binary mul %x, %x : tensor<2xf32>
    %y = ingot.gradient %squares by %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
    // %y = [2.0, 6.0]
  }];
}

def JacobianOp : Function<"jacobian", [Request, NotEvaluable]> {
  let summary = "The derivative of each element of `of` by each of `wrt`, shaped `[of..., wrt...]`";
  let description = [{
    With `rows`, both have a batch as their first axis, and each row of `of` must depend only on the
    same row of `wrt`. The result then has that axis once.
  }];
  let arguments = (ins Tensor:$of, Tensor:$wrt, UnitAttr:$rows);
  let assemblyFormat =
      "(`rows` $rows^)? $of `by` $wrt attr-dict `:` functional-type(operands, results)";
  let example = [{
    // %x = [1.0, 3.0] : tensor<2xf32>
    %squares = ingot.binary mul %x, %x : tensor<2xf32>
    %y = ingot.jacobian %squares by %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<2x2xf32>
    // %y = [[2.0, 0.0], [0.0, 6.0]]
  }];
}
