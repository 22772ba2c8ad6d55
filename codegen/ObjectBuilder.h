// Gathers planned modules and the runtime into one LLVM module, and turns that into object files.

#ifndef INGOT_CODEGEN_OBJECTBUILDER_H
#define INGOT_CODEGEN_OBJECTBUILDER_H

#include "codegen/Entry.h"
#include "codegen/Library.h"
#include "codegen/opencl/Steps.h"

namespace llvm {
class LLVMContext;
} // namespace llvm

namespace ingot {

/// Its methods are called in the order that they have here.
class ObjectBuilder {
public:
  /// `name` is the prefix of the exported symbols. Unless it `holdsWeights`, they go to a file.
  static llvm::Expected<std::unique_ptr<ObjectBuilder>>
  create(const Machine &machine, llvm::StringRef name, bool holdsWeights);
  ~ObjectBuilder();

  /// Frees the memory of large weights, before the next module is made with its own.
  void spillWeights() { constants.weights.spill(); }
  /// Adds a module that has been through `lower-kernels`, as the code for one of the machine's
  /// processors and, in functions with a batch size, for that many `rows`. Modules come by
  /// processor, and then from the most rows down to one. They share equal weights, and variables of
  /// the same name.
  llvm::Error add(mlir::ModuleOp source, size_t processor, int64_t rows);
  /// In place of that for OpenCL: adds the functions of `source`, which is one of `families`.
  llvm::Error add(mlir::ModuleOp source, opencl::Families families, int64_t rows);
  /// Adds what is exported.
  llvm::Error finish(const Interface &interface);
  ProgramSizes sizes() const;
  /// Also splits a large module, so that this and the rest run on all cores.
  void optimize();

  const opencl::Script &openCl() const { return script; }
  /// These leave out the weights.
  void printIr(llvm::raw_ostream &os) const;
  void printAssembly(llvm::raw_ostream &os) const;

  /// Gives the library its objects, and what is only known with those.
  void emitObject(Library &library);

private:
  /// Some of the kernels, with all that a thread needs to compile them.
  struct Partition;

  ObjectBuilder(const Machine &machine, llvm::StringRef name, bool holdsWeights,
                std::unique_ptr<llvm::LLVMContext> context, std::unique_ptr<llvm::Module> runtime);
  /// Lays out a module's variables and arena around `emit`, which adds its functions.
  llvm::Error withStorage(mlir::ModuleOp source, llvm::function_ref<void()> emit);
  llvm::Error finishOpenCl(const Interface &interface);

  Machine machine;
  std::string name;
  std::unique_ptr<llvm::TargetMachine> targetMachine;
  std::unique_ptr<llvm::LLVMContext> context;
  std::unique_ptr<llvm::Module> module;
  std::vector<llvm::Function *> kernelFunctions;
  std::vector<Partition> partitions;
  Constants constants;
  InstanceLayout storage;
  /// By the name of their function.
  llvm::StringMap<std::vector<Body>> bodies;
  opencl::Script script;
  int64_t kernelCount = 0;
  bool isParallel = false;
};

} // namespace ingot

#endif
