// Ops that say how a graph runs: its kernels, and the memory that they work on.

def NibblesOp : Lookup<"nibbles", [Scheduling, Decodes]> {
  let summary = "The signed halves of each byte, as two neighbours along `axis`";
  let description = "Takes `i8`, and gives any signed type. The low half comes first.";
  let arguments = (ins Tensor:$input, I64Attr:$axis);
  let example = [{
    // %x = [47] : tensor<1xi8>
    %y = ingot.nibbles %x {axis = 0} : (tensor<1xi8>) -> tensor<2xi32>
    // %y = [-1, 2]
  }];
}

def PackedMatMulOp : Anchor<"packed_matmul", Multiplies, [Scheduling]> {
  let summary = "A `matmul` whose right operand is cut into panels of columns";
  let description = [{
    Multiplies `[batch..., m, k]` by `[batch..., panels, k / group, width * group]`, in which a column
    has `group` neighbouring depths side by side. Columns past the result's are padding. Narrower
    integers of any two types may give `i32`. With `small_pairs`, the two products at depths `2 * i`
    and `2 * i + 1` always add up to an `i16`.
  }];
  let arguments = (ins Tensor:$lhs, Tensor:$rhs, DefaultValuedAttr<I64Attr, "1">:$group,
                       UnitAttr:$small_pairs);
  let extraClassDeclaration = [{
    int64_t groupSize() { return static_cast<int64_t>(getGroup()); }
    int64_t panelWidth() { return shapeOf(getRhs()).back().value() / groupSize(); }
  }];
  let terms = "termsOf(*this, shapeOf(getLhs()).back())";
  let example = [{
    // %a = [[10]] : tensor<1x1xi32>
    // %b = [[[1, 2]], [[3, 0]]] : tensor<2x1x2xi32>
    %y = ingot.packed_matmul %a, %b : (tensor<1x1xi32>, tensor<2x1x2xi32>) -> tensor<1x3xi32>
    // %y = [[10, 20, 30]]
  }];
}

def WinogradInputOp : Anchor<"winograd_input", Moves, [Scheduling, NotEvaluable, TakesEpilogue]> {
  let summary = "Transforms tiles `[tiles, span, span, in]` to `[span * span, tiles, in]`";
  let arguments = (ins Tensor:$tiles);
  let terms = "sizeOf(getTiles())";
  let example = [{
    // %tiles : tensor<9x4x4x8xf32>
    %t = ingot.winograd_input %tiles : (tensor<9x4x4x8xf32>) -> tensor<16x9x8xf32>
  }];
}

def WinogradOutputOp : Anchor<"winograd_output", Multiplies, [Scheduling, NotEvaluable]> {
  let summary = "Transforms `[span * span, tiles, out]` back, to squares of `[batch, y, x, out]`";
  let description = "A square's side is `tile`, and those at the far edges are cut to the result.";
  let arguments = (ins Tensor:$products, I64Attr:$tile);
  // The products are the `matmul`'s before it.
  let terms = "0";
  let example = [{
    // %products : tensor<16x9x8xf32>
    %t = ingot.winograd_output %products {tile = 2} : (tensor<16x9x8xf32>) -> tensor<1x5x6x8xf32>
  }];
}

def FusionOp : IngotOp<"fusion", [Pure, Scheduling, IsolatedFromAbove, SingleBlock]> {
  let summary = "Ops that run as one kernel";
  let description = "Only the inputs and the results are ever in memory.";
  let arguments = (ins Variadic<Tensor>:$inputs);
  let results = (outs Variadic<Tensor>:$results);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "`(` $inputs `)` attr-dict `:` functional-type(operands, results) $region";
  let hasRegionVerifier = 1;
  let example = [{
    // %x = [-2, 3] : tensor<2xi32>
    %y = ingot.fusion(%x) : (tensor<2xi32>) -> tensor<2xi32> {
    ^bb0(%a: tensor<2xi32>):
      %b = ingot.unary abs %a : tensor<2xi32>
      %c = ingot.binary add %a, %b : tensor<2xi32>
      ingot.yield %c : tensor<2xi32>
    }
    // %y = [0, 6]
  }];
}

def YieldOp : IngotOp<"yield", [Pure, Terminator, ParentOneOf<["FusionOp", "CustomGradientOp"]>]> {
  let summary = "The results of a fusion, or of a gradient's rule";
  let arguments = (ins Variadic<Tensor>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
  let example = [{
    // %x : tensor<2xi32>
    %t = ingot.fusion(%x) : (tensor<2xi32>) -> tensor<2xi32> {
    ^bb0(%a: tensor<2xi32>):
      ingot.yield %a : tensor<2xi32>
    }
  }];
}

def BufferOp : IngotOp<"buffer", [Pure, Scheduling]> {
  let summary = "Memory at `offset` bytes into the arena";
  let description = "It has room for its tensors at their largest, and each is dense at a call's sizes.";
  let arguments = (ins I64Attr:$offset);
  let results = (outs Buffer:$result);
  let assemblyFormat = "`at` $offset attr-dict `:` type($result)";
  let example = [{
    %b = ingot.buffer at 128 : memref<6xf32>
  }];
}

def WeightsOp : IngotOp<"weights", [Pure, Scheduling]> {
  let summary = "Read-only memory that holds `value`";
  let arguments = (ins ElementsAttr:$value);
  let results = (outs Buffer:$result);
  let assemblyFormat = "$value attr-dict `->` type($result)";
  let example = [{
    %b = ingot.weights dense<[[1.0], [2.0]]> : tensor<2x1xf32> -> memref<2xf32>
  }];
}

def LaunchOp : IngotOp<"launch", [Scheduling, AttrSizedOperandSegments]> {
  let summary = "Runs a kernel";
  let description = "An output may be the very buffer of an input that the kernel updates in place.";
  let arguments = (ins FlatSymbolRefAttr:$kernel, Arg<Variadic<Buffer>, "", [MemRead]>:$inputs,
                       Arg<Variadic<Buffer>, "", [MemWrite]>:$outputs);
  let assemblyFormat = [{
    $kernel `(` $inputs `)` `into` `(` $outputs `)` attr-dict `:` functional-type($inputs, $outputs)
  }];
  let example = [{
    // %x : memref<4xf32>
    // %r : memref<1xf32>
    ingot.launch @k0_sum(%x) into(%r) : (memref<4xf32>) -> memref<1xf32>
  }];
}

def CopyOp : IngotOp<"copy", [Scheduling, SameTypeOperands]> {
  let summary = "Copies one buffer to another, or its first `count` elements";
  let arguments = (ins Arg<Buffer, "", [MemRead]>:$source, Arg<Buffer, "", [MemWrite]>:$target,
                       OptionalAttr<Size>:$count);
  let extraClassDeclaration = [{
    Dim countBytes() { return getCount().value_or(sizeOf(getSource())) * bytesOf(dtypeOf(getSource())); }
  }];
  let assemblyFormat = "$source `into` $target attr-dict `:` type($source)";
  let example = [{
    // %from : memref<4xf32>
    // %to : memref<4xf32>
    ingot.copy %from into %to : memref<4xf32>
  }];
}
