// The members of `Cpu`, as options of the passes that tune for one.

include "mlir/Pass/PassBase.td"

defvar cpuOptions = [
  Option<"vectorBytes", "vector-bytes", "int64_t", "::ingot::Cpu().vectorBytes", "The size of a vector">,
  Option<"vectorRegisters", "vector-registers", "int64_t", "::ingot::Cpu().vectorRegisters",
         "The number of vector registers">,
  Option<"level1Bytes", "l1-bytes", "int64_t", "::ingot::Cpu().level1Bytes", "The first-level data cache">,
  Option<"level2Bytes", "l2-bytes", "int64_t", "::ingot::Cpu().level2Bytes", "The second-level cache">,
  Option<"hasFma", "fma", "bool", "::ingot::Cpu().hasFma", "Whether there is a fused multiply-add">];
