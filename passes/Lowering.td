// The passes that decide how a graph of primitives runs, in the order of the pipeline.

def MergeProducts : GraphPass<"merge-products"> {
  let summary = "Multiply the inputs of all the steps of a recurrent cell at once";
}

def WidenSums : GraphPass<"widen-sums"> {
  let summary = "Accumulate 16-bit floats in products, pools and reductions as float32";
}

def UseWinograd : GraphPass<"use-winograd"> {
  let summary = "Compute 3x3 convolutions with constant filters by Winograd's method, where it pays";
  let description = [{
    The transformed filters are up to four times as large, so the time to read them counts. The
    error in each result is relative to its whole tile. So the result must not be sensitive to
    rounding (`passes/Sensitivity.h`), and the input must come from a product and not from a feed,
    which may mark missing pixels with a NaN or a huge number.
  }];
  let options = [Option<"remarks", "remarks", "bool", "false", "Say where it is used, or why not">];
}

def LengthenRuns : GraphPass<"lengthen-runs"> {
  let summary = "Reduce and broadcast in two steps where one would fill few lanes, as in a group norm";
}

def LowerConvolutions : GraphPass<"lower-convolutions"> {
  let summary = "Turn convolutions into products of windows";
  let description = [{
    The windows are a view, which the product reads in place. What remains has as many outputs as
    inputs: depthwise convolutions, and for a processor those whose groups fit in a vector.
  }];
}

def PackIntegers : GraphPass<"pack-integers"> {
  let summary = "Give products of widened integers the operands that the dot instructions take";
  let description = [{
    `kernels/cpu/Dot.h` has the instructions. Zero points that the operands' types cannot take become
    corrections of the sums, and the depth is padded to whole groups.
  }];
}

def PackOperands : GraphPass<"pack-operands"> {
  let summary = "Lay out the right operands of products as the CPU's tiles read them";
  let description = [{
    Packing is made of ordinary ops, so that of constants folds, and that of anything else becomes a
    kernel, where it pays. One row times a transposed matrix becomes a reduction.
  }];
  let options = [
    Option<"anyRows", "any-rows", "bool", "false",
           "Pack constants alike however many rows they multiply, so that batch sizes share them">,
    Option<"attention", "attention", "bool", "false",
           "Leave the keys and values that attention's kernel reads where they lie">];
}

def ShareTables : GraphPass<"share-tables"> {
  let summary = "Store a tied embedding once";
  let description = [{
    A table that is only gathered from becomes a view of the panels of a product by its transpose.
    No folding may follow, which would store that view again.
  }];
}

def PackNibbles : GraphPass<"pack-nibbles"> {
  let summary = "Store two weights in a byte where they have at most 16 levels";
}

def SplitConcats : GraphPass<"split-concats"> {
  let summary = "Join many tensors in several steps, for OpenCL";
  let description = "OpenCL promises a kernel only 1024 bytes of arguments.";
}

def CountOnHost : GraphPass<"count-on-host"> {
  let summary = "Leave counted loops, and conditions on sizes, to the host of a device";
  let description = [{
    The number of a counted loop's iteration becomes a size, and its counters formulas. The marks in
    `kernels/opencl/Attributes.h` then take the place of conditions, so only fusion and memory
    planning may follow.
  }];
}

def Fuse : GraphPass<"fuse"> {
  let summary = "Group ops into kernels";
  let description = [{
    A kernel has at most one anchor, or several reductions of the same rows, with the ops that feed
    it and a pointwise epilogue. With `attention`, two products and the softmax between them share
    one too. Afterwards only constants and reshapes compute outside a fusion.
  }];
  let options = [
    Option<"enabled", "enabled", "bool", "true", "If false, a kernel is one op and its views">,
    Option<"remarks", "remarks", "bool", "false", "Say what follows each product in its kernel">,
    Option<"attention", "attention", "bool", "false", "Give attention one kernel">];
}

def OutlineKernels : GraphPass<"outline-kernels"> {
  let summary = "Make a function of each distinct fusion";
}

def PlanMemory : GraphPass<"plan-memory"> {
  let summary = "Give every tensor a buffer";
  let description = [{
    Results and variables become arguments, updates happen in place where nothing needs the old
    value, and all else shares one arena.
  }];
}
