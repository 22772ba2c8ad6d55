find_package(LLD REQUIRED CONFIG HINTS ${LLVM_LIBRARY_DIR}/cmake/lld)

ingot_library(IngotCodegen USES IngotDialect SOURCES
  Data.cpp
  Entry.cpp
  FenceMasks.cpp
  Formulas.cpp
  FreezeSizes.cpp
  Header.cpp
  Host.cpp
  Identifiers.cpp
  InstanceClass.cpp
  Interface.cpp
  Kernels.cpp
  Link.cpp
  LowerKernels.cpp
  Machine.cpp
  ObjectBuilder.cpp
  Optimize.cpp
  Partition.cpp
  Platform.cpp
  Profile.cpp
  Prototypes.cpp
  Runtime.cpp
  ScratchFiles.cpp
  SetTarget.cpp
  StackUsage.cpp
  Tables.cpp
  TfcompileClass.cpp
  WebModule.cpp
  Weights.cpp
  opencl/Expressions.cpp
  opencl/Plan.cpp
  opencl/Printer.cpp
  opencl/Source.cpp
  opencl/Steps.cpp
  opencl/Syntax.cpp
)
target_link_libraries(IngotCodegen PRIVATE lldCOFF lldELF lldWasm)
add_dependencies(IngotCodegen IngotRuntime)

ingot_tablegen(IngotCodegen Passes.td Passes.h.inc -gen-pass-decls -name=Codegen)
