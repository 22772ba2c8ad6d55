// The graph-to-graph passes, in the order that the pipeline first runs them.

include "mlir/Pass/PassBase.td"

class GraphPass<string argument> : Pass<argument, "::mlir::ModuleOp"> {
  let dependentDialects = ["::ingot::IngotDialect"];
}

def AddLoss : GraphPass<"add-loss"> {
  let summary = "Turn the tensor that is trained on into a loss";
  let description = [{
    Replaces a result in the role `prediction` by the result `loss`, which it also returns in the
    role `objective`. The module's `ingot.training` says which loss. One that compares with labels
    adds an argument for them, after the other named ones.
  }];
}

def AddOptimizer : GraphPass<"add-optimizer"> {
  let summary = "Make the function that has an objective a step of training";
  let description = [{
    Takes the gradient of the result in the role `objective` by the variables that are marked
    `ingot.trained`, and updates them as the module's `ingot.training` says. Adds the argument
    `learning_rate`, and variables for the optimiser's slots and for the number of steps. A split
    step also gets its two halves, the functions `gradients` and `update`.
  }];
}

def AddDerivatives : GraphPass<"add-derivatives"> {
  let summary = "Add the results `grad:X`, `jacobian:X`, `hessian:X` and so on";
  let description = [{
    Replaces the results in the roles `grad`, `jacobian`, `hessian`, `row_jacobian` and `row_hessian`
    by their derivatives by each result X in the role `wrt`. These are `gradient` and `jacobian` ops,
    which `differentiate` expands.
  }];
}

def AvoidDoubles : GraphPass<"avoid-doubles"> {
  let summary = "Take the second form of each formula that prefers float64, for OpenCL";
}

def Differentiate : GraphPass<"differentiate"> {
  let summary = "Generate the ops that compute each `gradient` and `jacobian`";
  let description = [{
    Works in reverse mode, on one request after another, so a request may be of an earlier one's
    results. A loop records what its gradient needs on tapes, with a row for each iteration.
  }];
  let options = [
    Option<"maxIterations", "max-iterations", "int64_t", "1024",
           "The rows of a tape, where no bound on the loop is known at compile time">];
}

def KeepState : GraphPass<"keep-state"> {
  let summary = "Keep the results that become feeds of the next call in hidden variables";
  let description = [{
    Removes the arguments and results that are marked `ingot.state`. State with a named size is laid
    out at its capacity, beside a variable for that size, and a concatenation that appends to it
    becomes an `update_slice`.
  }];
}

def CheckNumerics : GraphPass<"check-numerics"> {
  let summary = "Check that each feed and each node's result is finite";
}

def AddShapes : GraphPass<"add-shapes"> {
  let summary = "Follow each result whose shape depends on data by the result `NAME_shape`";
}

def Decompose : GraphPass<"decompose"> {
  let summary = "Replace composites by primitives";
}

def LowerFills : GraphPass<"lower-fills"> {
  let summary = "Replace fills by broadcast scalars";
  let description = "`zeros_like` and `ones_like` no longer depend on their operands afterwards.";
}

def KeepNarrow : GraphPass<"keep-narrow"> {
  let summary = "Turn the casts that widen the operands of products into `dequantize`";
  let description = [{
    Those are not folded, so the weights are stored as they came. A scale that follows the cast of
    integers becomes that of the `dequantize`.
  }];
}

def Simplify : GraphPass<"simplify"> {
  let summary = "Rewrite the graph to a simpler one that keeps every NaN and infinity";
  let description = [{
    Merges views and equal ops, applies exact identities, moves broadcasts and transposes past
    pointwise ops, moves padding and dilation into convolutions, turns arithmetic on shapes into
    formulas, and takes out of conditionals and loops what need not be there. Afterwards a tensor
    that is empty at all sizes is a constant or a view of one, only returns and prints take it, and
    each view is in the block that uses it.
  }];
  let options = [
    Option<"exact", "exact", "bool", "false", "Keep cubes and fourth powers, which round once">];
}

def FoldConstants : GraphPass<"fold-constants"> {
  let summary = "Compute at compile time what follows from constants";
  let description = [{
    Stores only the last values of each constant subgraph, and frees the weights that they replace.
    What is much larger than the data behind it, such as a broadcast or an iota, is left to be
    computed where it is used. Time and memory are bounded by the size of the weights.
  }];
}

def AssignLayouts : GraphPass<"assign-layouts"> {
  let summary = "Store each tensor in the order that leaves the fewest elements to transpose";
  let description = [{
    Carries transposes through every op that can work in another order, and through conditionals
    and loops, until they cancel, reach a constant, or sit where the tensors are smallest. Of a
    channels-first network's, only those at its ends are left. What would gain nothing is not
    touched. `simplify` and `fold-constants` clean up after it.
  }];
}

def FoldScales : GraphPass<"fold-scales"> {
  let summary = "Fold constant scales and offsets into the weights and bias of a contraction";
  let description = [{
    Takes the per-channel constants that `simplify` and `fold-constants` leave after a `matmul` or a
    `conv`, such as a batch normalisation's, as long as the new weights stay normal numbers and the
    result is not sensitive to rounding (`passes/Sensitivity.h`).
  }];
  let options = [Option<"remarks", "remarks", "bool", "false", "Say what was folded, or why not">];
}

def Quantize : GraphPass<"quantize"> {
  let summary = "Round the weights of products, convolutions and tables to narrow numbers";
  let description = [{
    Does what the module's `ingot.quantization` says (`passes/quantize/Plan.h`), and removes that.
    Weights become a `dequantize` of narrow constants. For `int8` the other operand of each product
    gets a `quantize` and a `dequantize` too, with a calibrated scale or one for each row.
  }];
  let options = [
    Option<"beforeDerivatives", "before-derivatives", "bool", "false",
           "Act only if derivatives are asked for, so that they are those of the rounded weights">];
}

def UseIntegers : GraphPass<"use-integers"> {
  let summary = "Compute on the levels of quantised tensors, and scale the results";
  let description = [{
    A product or a convolution of two `dequantize` ops becomes one of `i32` levels, if its sums cannot
    overflow. The scales, the bias and a clamping activation merge with the `quantize` after it.
    Ops that only move or pick elements work on the levels, and a costly function becomes a table.
  }];
}

include "passes/Lowering.td"

def VerifyPhase : GraphPass<"verify-phase"> {
  let summary = "Check that only what a phase of the pipeline allows is left";
  let options = [Option<"phase", "phase", "::ingot::Phase", "::ingot::Phase::Imported",
                        "The phase that has just ended", "::ingot::phaseNames()">];
}
