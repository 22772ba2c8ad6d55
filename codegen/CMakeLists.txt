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
  Profile.cpp
  Prototypes.cpp
  Runtime.cpp
  SetTarget.cpp
  Tables.cpp
  TfcompileClass.cpp
  opencl/Expressions.cpp
  opencl/Plan.cpp
  opencl/Source.cpp
  opencl/Steps.cpp
  opencl/Syntax.cpp
)
target_link_libraries(IngotCodegen PRIVATE lldELF)
add_dependencies(IngotCodegen IngotRuntime)

ingot_tablegen(IngotCodegen Passes.td Passes.h.inc -gen-pass-decls -name=Codegen)
