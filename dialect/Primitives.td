// The primitives. Each has one evaluation, one derivative rule and one lowering.

def ConstantOp : Lookup<"constant"> {
  let summary = "Elements known at compile time";
  let description = "Large values are resource blobs, which dumps leave out.";
  let arguments = (ins ElementsAttr:$value);
  let assemblyFormat = "$value attr-dict `->` type($result)";
  let example = [{
    %y = ingot.constant dense<[1, 2]> : tensor<2xi32> -> tensor<2xi32>
    // %y = [1, 2]
  }];
}

def IotaOp : Lookup<"iota", [Generator]> {
  let summary = "Each element's index along `axis`";
  let arguments = (ins I64Attr:$axis);
  let assemblyFormat = "$axis attr-dict `:` type($result)";
  let example = [{
    %y = ingot.iota 1 : tensor<2x3xi32>
    // %y = [[0, 1, 2], [0, 1, 2]]
  }];
}

def SizeOp : Lookup<"size", [Generator]> {
  let summary = "A size, as a scalar";
  let arguments = (ins Size:$value);
  let assemblyFormat = "$value attr-dict `->` type($result)";
  let example = [{
    %y = ingot.size 3 -> tensor<i32>
    // %y = 3
  }];
}

//===------------------------------------------------------------------------------------------===//
// Pointwise ops. All operands have the result's shape.
//===------------------------------------------------------------------------------------------===//

def UnaryOp : Map<"unary", [SameOperandsAndResultType]> {
  let summary = "A function of each element";
  let description = [{
    `neg`, `abs` and `sign` take any number, `not` takes integers and booleans, and the others take
    floats. `round` sends halves to the even neighbour. The `sign` of a zero or a NaN is itself.
  }];
  let arguments = (ins Unary:$function, Tensor:$input);
  let assemblyFormat = "$function $input attr-dict `:` type($result)";
  let example = [{
    // %x = [1.0, 4.0] : tensor<2xf32>
    %y = ingot.unary sqrt %x : tensor<2xf32>
    // %y = [1.0, 2.0]
  }];
}

def BinaryOp : Map<"binary", [SameOperandsAndResultType]> {
  let summary = "A function of each pair of elements";
  let description = [{
    `max` and `min` propagate NaN. `rem` and the `div` of integers round towards zero. Integers wrap
    around, and nothing traps: an integer divisor of zero counts as one, a negative integer exponent
    as zero, and a shift is clamped to the width less one. Booleans take `and`, `or` and `xor`.
  }];
  let arguments = (ins Binary:$function, Tensor:$lhs, Tensor:$rhs);
  let assemblyFormat = "$function $lhs `,` $rhs attr-dict `:` type($result)";
  let example = [{
    // %a = [7, -7] : tensor<2xi32>
    // %b = [2, 2] : tensor<2xi32>
    %y = ingot.binary div %a, %b : tensor<2xi32>
    // %y = [3, -3]
  }];
}

def CompareOp : Map<"compare"> {
  let summary = "Whether a relation holds between each pair of elements";
  let description = "Only `ne` holds for a NaN.";
  let arguments = (ins Comparison:$relation, Tensor:$lhs, Tensor:$rhs);
  let assemblyFormat = "$relation operands attr-dict `:` functional-type(operands, results)";
  let example = [{
    // %a = [1, 3] : tensor<2xi32>
    // %b = [2, 2] : tensor<2xi32>
    %y = ingot.compare lt %a, %b : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
    // %y = [true, false]
  }];
}

def SelectOp : Map<"select"> {
  let summary = "One of two elements, by a boolean";
  let arguments = (ins Tensor:$condition, Tensor:$ifTrue, Tensor:$ifFalse);
  let example = [{
    // %c = [true, false] : tensor<2xi1>
    // %a = [1, 2] : tensor<2xi32>
    // %b = [8, 9] : tensor<2xi32>
    %y = ingot.select %c, %a, %b : (tensor<2xi1>, tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
    // %y = [1, 9]
  }];
}

def CastOp : Map<"cast"> {
  let summary = "Each element as another type";
  let description = [{
    A float becomes an integer by rounding towards zero and saturating at 32 bits or the result's
    width, whichever is more, with NaN as zero; narrower integers then wrap. Anything but zero is
    true.
  }];
  let arguments = (ins Tensor:$input);
  let example = [{
    // %x = [-1.7, 1.0e20] : tensor<2xf32>
    %y = ingot.cast %x : (tensor<2xf32>) -> tensor<2xi32>
    // %y = [-1, 2147483647]
  }];
}

def BitcastOp : Map<"bitcast"> {
  let summary = "Each element's bits as another type of the same width";
  let arguments = (ins Tensor:$input);
  let example = [{
    // %x = 1.0 : tensor<f32>
    %y = ingot.bitcast %x : (tensor<f32>) -> tensor<i32>
    // %y = 0x3f800000
  }];
}

def QuantizeOp : Map<"quantize"> {
  let summary = "`round(input / scale) + zero`, clamped to `[low, high]`";
  let description = [{
    `input` and `scale` are floats of one type, in which the quotient is rounded first. The result has
    the type of `zero`, an integer of 8 or 16 bits. A NaN gives `low`.
  }];
  let arguments = (ins Ties:$ties, Tensor:$input, Tensor:$scale, Tensor:$zero, I32Attr:$low,
                       I32Attr:$high);
  let extraClassDeclaration = [{
    int64_t lowest() { return getLowAttr().getInt(); }
    int64_t highest() { return getHighAttr().getInt(); }
  }];
  let assemblyFormat = [{
    $ties operands `within` $low `,` $high attr-dict `:` functional-type(operands, results)
  }];
  let example = [{
    // %x = [1.25, 900.0] : tensor<2xf32>
    // %s = [0.5, 0.5] : tensor<2xf32>
    // %z = [3, 3] : tensor<2xi8>
    %y = ingot.quantize to_even %x, %s, %z within -128, 127
        : (tensor<2xf32>, tensor<2xf32>, tensor<2xi8>) -> tensor<2xi8>
    // %y = [5, 127]
  }];
}

def DequantizeOp : Map<"dequantize", [Decodes]> {
  let summary = "`(input - zero) * scale`, in the type of `scale`";
  let description = [{
    `zero` is an integer. An integer `input` loses it in 32 bits, and `scale` may then be an integer
    too. A float `input` is first converted to the type of `scale`, which has at least 32 bits.
  }];
  let arguments = (ins Tensor:$input, Tensor:$scale, Tensor:$zero);
  let example = [{
    // %q = [5, 127] : tensor<2xi8>
    // %s = [0.5, 0.5] : tensor<2xf32>
    // %z = [3, 3] : tensor<2xi8>
    %y = ingot.dequantize %q, %s, %z : (tensor<2xi8>, tensor<2xf32>, tensor<2xi8>) -> tensor<2xf32>
    // %y = [1.0, 62.0]
  }];
}

def PhiloxOp : Map<"philox", [Generator]> {
  let summary = "Random bits";
  let description = [{
    Word `word` (0 to 3) of the Philox4x32-10 block for a 64-bit key and a 128-bit counter. The
    operands are `ui64` and the result is `ui32`.
  }];
  let arguments = (ins Tensor:$key, Tensor:$counterLow, Tensor:$counterHigh, Tensor:$word);
  let example = [{
    // %z = 0 : tensor<ui64>
    %y = ingot.philox %z, %z, %z, %z
        : (tensor<ui64>, tensor<ui64>, tensor<ui64>, tensor<ui64>) -> tensor<ui32>
    // %y = 0x6627e8d5
  }];
}

//===------------------------------------------------------------------------------------------===//
// Ops that move elements.
//===------------------------------------------------------------------------------------------===//

def ReshapeOp : View<"reshape"> {
  let summary = "The same elements in the result's shape";
  let arguments = (ins Tensor:$input);
  let example = [{
    // %x = [1, 2, 3, 4] : tensor<4xi32>
    %y = ingot.reshape %x : (tensor<4xi32>) -> tensor<2x2xi32>
    // %y = [[1, 2], [3, 4]]
  }];
}

def BroadcastOp : View<"broadcast", [Generator]> {
  let summary = "Repeats the input along new leading axes and axes of size one";
  let arguments = (ins Tensor:$input);
  let example = [{
    // %x = [1, 2] : tensor<2xi32>
    %y = ingot.broadcast %x : (tensor<2xi32>) -> tensor<2x2xi32>
    // %y = [[1, 2], [1, 2]]
  }];
}

def TransposeOp : View<"transpose"> {
  let summary = "Axis `i` of the result is axis `permutation[i]` of the input";
  let arguments = (ins Tensor:$input, DenseI64ArrayAttr:$permutation);
  let assemblyFormat = "$input $permutation attr-dict `:` functional-type(operands, results)";
  let example = [{
    // %x = [[1, 2], [3, 4]] : tensor<2x2xi32>
    %y = ingot.transpose %x [1, 0] : (tensor<2x2xi32>) -> tensor<2x2xi32>
    // %y = [[1, 3], [2, 4]]
  }];
}

def SliceOp : View<"slice"> {
  let summary = "Evenly spaced elements along each axis";
  let description = "The result's shape gives the counts. A negative step walks backwards.";
  let arguments = (ins Tensor:$input, Sizes:$starts, DenseI64ArrayAttr:$steps);
  let assemblyFormat = [{
    $input `from` custom<Sizes>($starts) `by` $steps attr-dict `:` functional-type(operands, results)
  }];
  let example = [{
    // %x = [0, 1, 2, 3, 4] : tensor<5xi32>
    %y = ingot.slice %x from [4] by [-2] : (tensor<5xi32>) -> tensor<2xi32>
    // %y = [4, 2]
  }];
}

def WindowsOp : View<"windows", [Generator]> {
  let summary = "Every position of a sliding window";
  let description = "Takes `[batch, space..., channels]` to `[batch, positions..., taps..., channels]`.";
  let arguments = (ins Tensor:$input, DenseI64ArrayAttr:$sizes, DenseI64ArrayAttr:$strides,
                       DenseI64ArrayAttr:$dilations);
  let example = [{
    // %x = [[[1], [2], [3]]] : tensor<1x3x1xi32>
    %y = ingot.windows %x {sizes = array<i64: 2>, strides = array<i64: 1>,
        dilations = array<i64: 1>} : (tensor<1x3x1xi32>) -> tensor<1x2x2x1xi32>
    // %y = [[[[1], [2]], [[2], [3]]]]
  }];
}

def OverlapAddOp : Anchor<"overlap_add", Combines, [TakesEpilogue]> {
  let summary = "Adds windows back where `windows` would take them from";
  let arguments = (ins Tensor:$input, DenseI64ArrayAttr:$strides, DenseI64ArrayAttr:$dilations);
  let terms = "sizeOf(getInput())";
  let example = [{
    // %x = [[[[1], [2]], [[10], [20]]]] : tensor<1x2x2x1xi32>
    %y = ingot.overlap_add %x {strides = array<i64: 1>, dilations = array<i64: 1>}
        : (tensor<1x2x2x1xi32>) -> tensor<1x3x1xi32>
    // %y = [[[1], [12], [20]]]
  }];
}

def PadOp : Lookup<"pad"> {
  let summary = "Puts a scalar before, after and between the elements of each axis";
  let arguments = (ins Tensor:$input, Tensor:$value, Sizes:$low, Sizes:$high,
                       DenseI64ArrayAttr:$interior);
  let example = [{
    // %x = [1, 2] : tensor<2xi32>
    // %v = 0 : tensor<i32>
    %y = ingot.pad %x, %v {low = array<i64: 2>, high = array<i64: 0>, interior = array<i64: 1>}
        : (tensor<2xi32>, tensor<i32>) -> tensor<5xi32>
    // %y = [0, 0, 1, 0, 2]
  }];
}

def ConcatOp : Anchor<"concat", Moves> {
  let summary = "Joins tensors along `axis`";
  let arguments = (ins Variadic<Tensor>:$inputs, I64Attr:$axis);
  let terms = "sizeOf(getResult())";
  let example = [{
    // %a = [1, 2] : tensor<2xi32>
    // %b = [3] : tensor<1xi32>
    %y = ingot.concat %a, %b {axis = 0} : (tensor<2xi32>, tensor<1xi32>) -> tensor<3xi32>
    // %y = [1, 2, 3]
  }];
}

def DynamicSliceOp : Lookup<"dynamic_slice"> {
  let summary = "A block of the result's shape at a position given at run time";
  let description = [{
    Takes an integer scalar for each axis, clamped so that the block fits. At sizes where it cannot
    fit, it is zeros.
  }];
  let arguments = (ins Tensor:$input, Variadic<Tensor>:$starts);
  let example = [{
    // %x = [0, 1, 2, 3] : tensor<4xi32>
    // %at = 9 : tensor<i32>
    %y = ingot.dynamic_slice %x, %at : (tensor<4xi32>, tensor<i32>) -> tensor<2xi32>
    // %y = [2, 3]
  }];
}

def UpdateSliceOp : Anchor<"update_slice", Moves, [UpdatesInPlace]> {
  let summary = "The input with a block replaced at a position given at run time";
  let description = "The position is clamped as in `dynamic_slice`. A block that cannot fit is dropped.";
  let arguments = (ins Tensor:$input, Tensor:$update, Variadic<Tensor>:$starts);
  let terms = "sizeOf(getUpdate())";
  let example = [{
    // %x = [0, 1, 2, 3] : tensor<4xi32>
    // %u = [8, 9] : tensor<2xi32>
    // %at = 1 : tensor<i32>
    %y = ingot.update_slice %x, %u, %at : (tensor<4xi32>, tensor<2xi32>, tensor<i32>) -> tensor<4xi32>
    // %y = [0, 8, 9, 3]
  }];
}

def GatherOp : Lookup<"gather"> {
  let summary = "Picks slices along `axis` by index";
  let description = [{
    The axes of `indices` take the place of `axis`. Indices are clamped, and at sizes where the axis
    is empty they pick zeros.
  }];
  let arguments = (ins Tensor:$input, Tensor:$indices, I64Attr:$axis);
  let example = [{
    // %x = [10, 11, 12] : tensor<3xi32>
    // %at = [1, 7] : tensor<2xi32>
    %y = ingot.gather %x, %at {axis = 0} : (tensor<3xi32>, tensor<2xi32>) -> tensor<2xi32>
    // %y = [11, 12]
  }];
}

def ScatterOp : Anchor<"scatter", Moves, [UpdatesInPlace]> {
  let summary = "Writes slices along `axis` by index, in order";
  let description = [{
    `updates` has the shape that `gather` would give. With a `combiner` each update is combined with
    what is there; without, it replaces it. An index out of range drops its update.
  }];
  let arguments = (ins Tensor:$input, Tensor:$indices, Tensor:$updates, I64Attr:$axis,
                       OptionalAttr<Binary>:$combiner);
  let assemblyFormat = "($combiner^)? operands attr-dict `:` functional-type(operands, results)";
  let terms = "sizeOf(getUpdates())";
  let example = [{
    // %x = [0, 0] : tensor<2xi32>
    // %at = [1, 1, 7] : tensor<3xi32>
    // %u = [3, 4, 5] : tensor<3xi32>
    %y = ingot.scatter add %x, %at, %u {axis = 0}
        : (tensor<2xi32>, tensor<3xi32>, tensor<3xi32>) -> tensor<2xi32>
    // %y = [0, 7]
  }];
}

//===------------------------------------------------------------------------------------------===//
// Ops that combine elements. A combiner is `add`, `mul`, `max`, `min`, `and` or `or`.
//===------------------------------------------------------------------------------------------===//

def ReduceOp : Anchor<"reduce", Combines, [TakesEpilogue]> {
  let summary = "Combines the elements along `axes`, which ascend and keep a size of one";
  let arguments = (ins Binary:$combiner, Tensor:$input, DenseI64ArrayAttr:$axes);
  let assemblyFormat =
      "$combiner $input `over` $axes attr-dict `:` functional-type(operands, results)";
  let terms = "sizeOf(getInput())";
  let example = [{
    // %x = [[1, 2], [3, 4]] : tensor<2x2xi32>
    %y = ingot.reduce add %x over [1] : (tensor<2x2xi32>) -> tensor<2x1xi32>
    // %y = [[3], [7]]
  }];
}

def ScanOp : Anchor<"scan", Combines> {
  let summary = "Combines each element with those before it along `axis`";
  let arguments = (ins Binary:$combiner, Tensor:$input, I64Attr:$axis);
  let assemblyFormat = "$combiner $input attr-dict `:` functional-type(operands, results)";
  let terms = "sizeOf(getInput())";
  let example = [{
    // %x = [1, 2, 3] : tensor<3xi32>
    %y = ingot.scan add %x {axis = 0} : (tensor<3xi32>) -> tensor<3xi32>
    // %y = [1, 3, 6]
  }];
}

def TopKOp : Anchor<"top_k", Moves> {
  let summary = "The `i32` indices of the `count` largest elements along the last axis";
  let description = "Largest first; of equal elements, the lower index first. NaN is the largest.";
  let arguments = (ins Tensor:$input, Size:$count);
  let terms = "sizeOf(getInput())";
  let rereadsInput = "true";
  let example = [{
    // %x = [5, 9, 5] : tensor<3xi32>
    %y = ingot.top_k %x {count = 2} : (tensor<3xi32>) -> tensor<2xi32>
    // %y = [1, 0]
  }];
}

def MatMulOp : Anchor<"matmul", Multiplies> {
  let summary = "Multiplies `[batch..., m, k]` by `[batch..., k, n]`";
  let arguments = (ins Tensor:$lhs, Tensor:$rhs);
  let terms = "termsOf(*this, shapeOf(getLhs()).back())";
  let example = [{
    // %a = [[1, 2]] : tensor<1x2xi32>
    // %b = [[3], [4]] : tensor<2x1xi32>
    %y = ingot.matmul %a, %b : (tensor<1x2xi32>, tensor<2x1xi32>) -> tensor<1x1xi32>
    // %y = [[11]]
  }];
}

def ConvOp : Anchor<"conv", Multiplies> {
  let summary = "Correlates `[batch, space..., in]` with `[taps..., in / groups, out]`";
  let description = "`low` and `high` pad each spatial axis with zeros.";
  let arguments = (ins Tensor:$input, Tensor:$filter, DenseI64ArrayAttr:$strides,
                       DenseI64ArrayAttr:$dilations, Sizes:$low, Sizes:$high);
  let extraClassDeclaration = [{
    Window getWindow();
    int64_t getGroups();
  }];
  let terms = "termsOf(*this, shapeOf(getFilter()).drop_back())";
  let example = [{
    // %x = [[[1], [2]]] : tensor<1x2x1xi32>
    // %w = [[[10]], [[1]]] : tensor<2x1x1xi32>
    %y = ingot.conv %x, %w {strides = array<i64: 1>, dilations = array<i64: 1>,
        low = array<i64: 1>, high = array<i64: 0>}
        : (tensor<1x2x1xi32>, tensor<2x1x1xi32>) -> tensor<1x2x1xi32>
    // %y = [[[1], [12]]]
  }];
}

def PoolOp : Anchor<"pool", Combines, [TakesEpilogue]> {
  let summary = "Combines each window of `[batch, space..., channels]`, by `add` or `max`";
  let description = "Padding takes no part in the result.";
  let arguments = (ins Binary:$combiner, Tensor:$input, DenseI64ArrayAttr:$sizes,
                       DenseI64ArrayAttr:$strides, Sizes:$low, Sizes:$high);
  let assemblyFormat = "$combiner $input attr-dict `:` functional-type(operands, results)";
  let extraClassDeclaration = "Window getWindow();";
  let terms = "termsOf(*this, toShape(getSizes()))";
  let rereadsInput = "!llvm::equal(getSizes(), getStrides(), std::less_equal<>())";
  let example = [{
    // %x = [[[-1.0], [-2.0]]] : tensor<1x2x1xf32>
    %y = ingot.pool max %x {sizes = array<i64: 2>, strides = array<i64: 1>,
        low = array<i64: 0>, high = array<i64: 1>} : (tensor<1x2x1xf32>) -> tensor<1x2x1xf32>
    // %y = [[[-1.0], [-2.0]]]
  }];
}

//===------------------------------------------------------------------------------------------===//
// Effects and control. Conditionals and loops are `scf.if` and `scf.while`.
//===------------------------------------------------------------------------------------------===//

def CheckOp : IngotOp<"check", [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "Ends the call with an error unless a boolean scalar is true";
  let description = "The error holds the op's location and `message`.";
  let arguments = (ins TensorOrBuffer:$condition, StrAttr:$message);
  let assemblyFormat = "$condition `,` $message attr-dict `:` type($condition)";
  let hasVerifier = 1;
  let example = [{
    // %fits = true : tensor<i1>
    ingot.check %fits, "has an index out of range" : tensor<i1>
  }];
}

def RequireOp : IngotOp<"require", [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "Ends the call with an error if the size `slack` is negative";
  let description = [{
    It is `check` for what follows from sizes alone, and needs no kernel. No op relies on it to stay
    within its operands.
  }];
  let arguments = (ins Size:$slack, StrAttr:$message);
  let assemblyFormat = "$slack `,` $message attr-dict";
  let example = [{
    ingot.require 0, "needs an even length"
  }];
}

def DefineSizeOp : IngotOp<"define_size", [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "Gives a named size the value of an `i64` scalar";
  let description = [{
    The value must lie within the size's bounds. The ops that follow in this block, and in their
    regions, may use the name, but no tensor that has it in its shape may leave the block. A name
    that no op defines is one that the call gives, in the shape of a feed.
  }];
  let arguments = (ins Size:$size, TensorOrBuffer:$value);
  let assemblyFormat = "$size `=` $value attr-dict `:` type($value)";
  let hasVerifier = 1;
  let example = [{
    // %count = 2 : tensor<i64>
    ingot.define_size #ingot.sizes<"n<0..4>"> = %count : tensor<i64>
    %kept = ingot.iota 0 : tensor<?xi32, #ingot.sizes<"n<0..4>">>
    %y = ingot.reduce max %kept over [0] : (tensor<?xi32, #ingot.sizes<"n<0..4>">>) -> tensor<1xi32>
    // %y = [1]
  }];
}

def PrintOp : IngotOp<"print", [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "Writes `message`, then up to `limit` elements of each input, to standard error";
  let arguments = (ins Variadic<TensorOrBuffer>:$inputs, StrAttr:$message, I64Attr:$limit);
  let assemblyFormat = "$message (`,` $inputs^ `:` type($inputs))? attr-dict";
  let example = [{
    // %x : tensor<2xi32>
    ingot.print "x is ", %x : tensor<2xi32> {limit = 3}
  }];
}

def PredicateOp : IngotOp<"predicate", [Pure]> {
  let summary = "A boolean scalar as the `i1` that `scf` branches on";
  let arguments = (ins TensorOrBuffer:$condition);
  let results = (outs I1:$result);
  let assemblyFormat = "$condition attr-dict `:` type($condition)";
  let hasVerifier = 1;
  let example = [{
    // %c = true : tensor<i1>
    %p = ingot.predicate %c : tensor<i1>
  }];
}

def VariableOp : IngotOp<"variable", [Symbol]> {
  let summary = "State that an instance keeps between calls";
  let description = [{
    A function reads it through an argument, and sets it through a result, whose `ingot.variable`
    attribute names it. Without a `value` it is unset until some function sets it. A `hidden`
    variable, such as a random stream's position, is not among those that users list and save.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, TypeAttrOf<Tensor>:$type,
                       OptionalAttr<ElementsAttr>:$value, UnitAttr:$hidden);
  let assemblyFormat = "$sym_name `:` $type (`=` $value^)? attr-dict";
  let example = [{
    builtin.module {
      ingot.variable @bias : tensor<2xf32> = dense<0.0> : tensor<2xf32>
    }
  }];
}
