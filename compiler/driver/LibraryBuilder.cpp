#include "compiler/driver/LibraryBuilder.h"

#include "codegen/Host.h"
#include "codegen/Passes.h"
#include "compiler/driver/Rows.h"
#include "compiler/run/Reference.h"
#include "dialect/FunctionNames.h"
#include "dialect/Location.h"
#include "dialect/Sizes.h"

using namespace mlir;
using llvm::Error;
using llvm::Expected;

namespace ingot {

/// A batch is run in pieces of these sizes. Products reach their speed by the largest, and the
/// middle one bounds how many rows are left to go singly.
constexpr std::array<int64_t, 3> kPieceRows = {32, 4, 1};
/// Rows that are large fill the kernels' tiles alone, and more at once would only spill the cache.
constexpr int64_t kMaxPieceElements = 1 << 17;

static SmallVector<int64_t> choosePieces(const Interface &interface) {
  int64_t rowElements = 0;
  for (const FunctionInfo &function : interface.functions)
    for (const TensorInfo &tensor : function.arguments())
      if (tensor.isBatched())
        rowElements = std::max(rowElements, product(tensor.shapeFor(1)).highest());
  return llvm::filter_to_vector(kPieceRows, [&](int64_t rows) {
    return rows == 1 || rowElements <= kMaxPieceElements / rows;
  });
}

struct LibraryBuilder::Form {
  explicit Form(MessageHandler handler)
      : diagnostics(std::make_unique<DiagnosticCollector>(*context, std::move(handler))) {
    context->loadDialect<IngotDialect>();
  }

  Error takeError() const { return diagnostics->takeError(); }

  std::unique_ptr<MLIRContext> context =
      std::make_unique<MLIRContext>(MLIRContext::Threading::DISABLED);
  std::unique_ptr<DiagnosticCollector> diagnostics;
};

/// Every form would give the same notes and remarks, so only the first that has them does. The
/// first may end before a pass that warns.
MessageHandler LibraryBuilder::handlerForForm(bool hasRemarks) {
  bool showsNotes = !std::exchange(hasShownNotes, true);
  bool showsRemarks = options.remarks && hasRemarks && !std::exchange(hasShownRemarks, true);
  return [this, showsNotes, showsRemarks](const Message &message) {
    bool shows = message.severity == Severity::Warning  ? shownWarnings.insert(message.str()).second
                 : message.severity == Severity::Remark ? showsRemarks
                                                        : showsNotes;
    if (listener.onMessage && shows)
      listener.onMessage(message);
  };
}

Expected<OwningOpRef<ModuleOp>> LibraryBuilder::lower(Form &form, const Dim &rows, Phase last,
                                                      const Target *target, bool isLastImport) {
  OwningOpRef<ModuleOp> module;
  {
    TimingScope stage = stages.start("import");
    module = forms.import(*form.context, rows, isLastImport);
    if (module)
      keepFunctionsApartFromVariables(*module);
  }
  if (module && target)
    target->attachTo(*module);
  if (module && options.quantization)
    options.quantization->attachTo(*module);
  PassList passes = passesOf(Phase::Imported, last, options, forms.isBatched);
  if (!module || failed(stages.run(*module, std::move(passes), "import")))
    return form.takeError();
  limits.namedSizes = sizesOf(*module);
  llvm::append_range(limits.namedSizes, namesDefinedIn(*module));
  return module;
}

Expected<std::unique_ptr<Instance>> LibraryBuilder::interpret(const RunOptions &runOptions) {
  if (forms.isBatched)
    return makeError(
        "--target reference needs fixed shapes or named sizes; replace '?' with a size");
  Form form(handlerForForm(/*hasRemarks=*/false));
  // Weights are rounded as a library has them, after scales are folded into them.
  Phase last = options.quantization ? Phase::Optimized : Phase::Differentiated;
  auto module = lower(form, 1, last, nullptr, /*isLastImport=*/true);
  if (!module)
    return module.takeError();
  if (Error error = limits.checkSizes(Interface::of(**module), {}))
    return error;
  form.diagnostics.reset();
  return createReference(std::move(form.context), std::move(*module), runOptions);
}

Expected<Library> LibraryBuilder::build() {
  Expected<Machine> machine = Machine::create(options.triple, options.cpus, options.device);
  if (!machine)
    return machine.takeError();
  if (options.profile && machine->targets.front().isMicrocontroller())
    return makeError("a profile needs a clock, and a microcontroller's library has none");
  Library library{options.name, *machine};
  Expected<std::unique_ptr<ObjectBuilder>> object =
      ObjectBuilder::create(*machine, options.name, !options.externalWeights);
  if (!object)
    return object.takeError();

  SmallVector<int64_t> pieces = {1};
  if (forms.isBatched) {
    if (Error error = proveBatch().moveInto(library.interface))
      return error;
    // Each size of piece costs its own code, and the largest its arena.
    if (!machine->targets.front().isMicrocontroller())
      pieces = choosePieces(library.interface);
  }
  for (size_t processor : llvm::seq(machine->targets.size()))
    for (int64_t rows : pieces)
      if (Error error = addForm(**object, library, processor, rows))
        return error;

  library.sizes = (*object)->sizes();
  if (Error error = limits.checkSizes(library.interface, library.sizes))
    return error;
  if (Error error = limits.checkAddresses(library))
    return error;
  if (Error error = (*object)->finish(library.interface))
    return error;
  if (Error error = emitObject(**object, library))
    return error;
  return library;
}

Expected<Interface> LibraryBuilder::proveBatch() {
  Form form(handlerForForm(/*hasRemarks=*/false));
  // No user's size can have this name together with a `?`.
  Dim batch = Dim::unbounded("batch");
  auto module = lower(form, batch, Phase::Decomposed, nullptr, /*isLastImport=*/false);
  if (!module)
    return module.takeError();
  FailureOr<Interface> proved = proveRowsIndependent(**module, batch);
  if (failed(proved))
    return form.takeError();
  for (FunctionInfo &function : proved->functions)
    llvm::erase(function.sizes, batch);
  return std::move(*proved);
}

/// A piece must have the sizes that the proof expects. Functions with no batch are kept only in the
/// form with one row.
Error LibraryBuilder::fitToBatch(ModuleOp module, const Interface &batched, int64_t rows) const {
  Interface piece = Interface::of(module);
  for (auto [whole, part] : llvm::zip_equal(batched.functions, piece.functions)) {
    for (auto [wanted, given] : llvm::zip_equal(whole.outputs, part.outputs)) {
      if (wanted.isBatched() && !whole.tells(wanted.shape))
        return fileError(forms.path,
                         "the shape of the result '" + given.name +
                             "' depends on data, so its rows cannot be computed in "
                             "pieces; give the batch bounds with --size in place of '?'");
      if (Shape room = whole.roomFor({.shape = wanted.shapeFor(rows)});
          product(room) != product(part.roomFor(given)))
        return fileError(forms.path,
                         llvm::formatv("the result '{0}' is {1} for a batch of {2}, not {3}, so "
                                       "the batch size cannot be left to run time",
                                       given.name, toString(given.shape), rows, toString(room)));
    }
    if (rows != 1 && !whole.isBatched())
      findFunction(module, whole.name)->erase();
  }
  return Error::success();
}

/// Gives a planned module the kernels of one of OpenCL's families.
LogicalResult LibraryBuilder::schedule(ModuleOp module, Target target, Device device) {
  CompileOptions family = options;
  family.device = target.device = device;
  target.attachTo(module);
  return stages.run(module, passesOf(Phase::Scheduled, Phase::Scheduled, family));
}

Error LibraryBuilder::addForm(ObjectBuilder &object, Library &library, size_t processor,
                              int64_t rows) {
  object.spillWeights();
  Form form(handlerForForm(/*hasRemarks=*/true));
  const Target &target = library.machine.targets[processor];
  bool hasBothFamilies = target.device == Device::Opencl;
  bool isLast = processor + 1 == library.machine.targets.size() && rows == 1;
  OwningOpRef<ModuleOp> module, copy;
  if (Error error =
          lower(form, rows, hasBothFamilies ? Phase::Planned : Phase::Scheduled, &target, isLast)
              .moveInto(module))
    return error;
  opencl::Families families;
  (target.device == Device::OpenclGpu ? families.gpu : families.cpu) = *module;
  if (hasBothFamilies) {
    families.gpu = *(copy = module->clone());
    if (failed(schedule(families.cpu, target, Device::OpenclCpu)) ||
        failed(schedule(families.gpu, target, Device::OpenclGpu)))
      return form.takeError();
  }

  if (options.profile)
    library.launches = addTimers(*module);
  if (!forms.isBatched)
    library.interface = Interface::of(*module);
  else if (Error error = fitToBatch(*module, library.interface, rows))
    return error;
  auto locate = [&](auto check) {
    for (const NodeOrigin &node : originsOf(check.getLoc()))
      library.checks.try_emplace(messageOf(check), node.file.str(), node.line, node.column);
  };
  module->walk([&](CheckOp check) { locate(check); });
  module->walk([&](RequireOp requirement) { locate(requirement); });

  if (target.usesOpenCl()) {
    Error error = object.add(*module, families, rows);
    // A kernel that cannot be written has told the context why.
    for (Message &reason : form.diagnostics->takeErrors())
      error = llvm::joinErrors(llvm::make_error<LocatedError>(std::move(reason)), std::move(error));
    return error;
  }
  PassList toLlvm;
  toLlvm.push_back(createLowerKernels());
  if (failed(stages.run(*module, std::move(toLlvm))))
    return form.takeError();
  TimingScope stage = stages.start("translate");
  return object.add(*module, processor, rows);
}

Error LibraryBuilder::emitObject(ObjectBuilder &object, Library &library) {
  for (auto [file, source] :
       {std::pair{"gpu.cl", &object.openCl().gpu}, {"cpu.cl", &object.openCl().cpu}})
    if (!source->kernels.empty())
      if (Error error = stages.dump(file, [&](raw_ostream &os) { os << source->text(); }))
        return error;
  auto printIr = [&](raw_ostream &os) { object.printIr(os); };
  if (Error error = stages.dump("translate.ll", printIr))
    return error;
  {
    TimingScope stage = stages.start("optimize");
    object.optimize();
  }
  if (Error error = stages.dump("optimize.ll", printIr))
    return error;
  if (Error error =
          stages.dump("machine-code.s", [&](raw_ostream &os) { object.printAssembly(os); }))
    return error;
  TimingScope stage = stages.start("machine-code");
  object.emitObject(library);
  return Error::success();
}

} // namespace ingot
