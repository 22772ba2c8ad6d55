ingot_library(IngotKernels USES IngotDialect SOURCES
  Bounds.cpp
  Code.cpp
  CodeIndices.cpp
  CodeMemory.cpp
  CodeSizes.cpp
  Element.cpp
  Emitter.cpp
  Index.cpp
  Levels.cpp
  Math.cpp
  Reduction.cpp
  Signature.cpp
  Taps.cpp
  TopK.cpp
  Transforms.cpp
  cpu/Dot.cpp
  cpu/GenerateKernels.cpp
  cpu/Kernel.cpp
  cpu/Map.cpp
  cpu/Microkernel.cpp
  cpu/Product.cpp
  cpu/Reduce.cpp
  cpu/Scratch.cpp
  cpu/Sequential.cpp
  cpu/Tile.cpp
  cpu/Window.cpp
  cpu/Winograd.cpp
  opencl/GenerateGpuKernels.cpp
  opencl/Kernel.cpp
  opencl/Map.cpp
  opencl/Product.cpp
  opencl/Reduce.cpp
  opencl/Sequential.cpp
  opencl/Team.cpp
)

ingot_tablegen(IngotKernels Passes.td Passes.h.inc -gen-pass-decls -name=Kernel)
