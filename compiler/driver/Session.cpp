#include "compiler/driver/Session.h"

#include "compiler/driver/LibraryBuilder.h"
#include "compiler/run/Runner.h"

using namespace mlir;
using llvm::Error;
using llvm::Expected;

namespace ingot {

Selection withRows(Selection selection, const Dim &rows) {
  for (Feed &feed : selection.feeds) {
    if (!hasBatch(feed))
      continue;
    feed.overridesBatch = true;
    feed.shape->front() = rows;
  }
  return selection;
}

/// For `add-loss` and `add-optimizer`. One of `feeds` may give the labels' type.
static void attachTraining(ModuleOp module, Training training, ArrayRef<Feed> feeds) {
  for (const Feed &feed : feeds) {
    if (training.isLabels(feed.name)) {
      training.labelType = feed.dtype;
      training.labelShape = feed.shape;
    }
  }
  training.attachTo(module);
}

static Forms formsOf(std::unique_ptr<Model> &model, Selection selection,
                     const CompileOptions &options) {
  selection.maxIterations = options.maxIterations;
  auto import = [&model, selection](MLIRContext &context, const Dim &rows, bool isLast) {
    Selection form = withRows(selection, rows);
    OwningOpRef<ModuleOp> module = importModel(context, *model, form);
    if (module && form.training)
      attachTraining(*module, *form.training, form.feeds);
    if (isLast)
      model.reset();
    return module;
  };
  return {model->path, llvm::any_of(selection.feeds, hasBatch), import};
}

static Expected<Library> compileForms(const Session &session, Forms forms) {
  const CompileOptions &options = session.options;
  if (Error error = options.check())
    return error;
  if (options.interprets)
    return usageError("--target reference gives no library; use it with 'ingot run'");
  if (options.profile && (forms.isBatched || options.cpus.size() > 1))
    return usageError("a profile needs one --cpu, and shapes without '?'");
  return LibraryBuilder(std::move(forms), options, session.listener).build();
}

Expected<Library> Session::compile(std::unique_ptr<Model> model, const Selection &selection) const {
  return compileForms(*this, formsOf(model, selection, options));
}

Expected<Library> Session::compile(ModuleSource source) const {
  auto import = [source](MLIRContext &context, const Dim &, bool) { return source(context); };
  return compileForms(*this, {.import = import});
}

Expected<std::unique_ptr<Instance>> Session::instantiate(std::unique_ptr<Model> model,
                                                         const Selection &selection,
                                                         const RunOptions &runOptions) const {
  if (options.interprets)
    return LibraryBuilder(formsOf(model, selection, options), options, listener)
        .interpret(runOptions);
  Expected<Library> library = compile(std::move(model), selection);
  if (!library)
    return library.takeError();
  return Runner::start(*library, runOptions);
}

} // namespace ingot
