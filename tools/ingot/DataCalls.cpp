#include "tools/ingot/DataCalls.h"

#include "codegen/Link.h"
#include "compiler/run/RunOnce.h"
#include "tools/ingot/LibraryFlags.h"
#include "tools/ingot/Terminal.h"

using llvm::Error;

namespace ingot {

DataCalls::DataCalls(Command command) : flags(command), command(command) {
  flags.columns.addLabels();
  Command group = command.group("Data");
  group.option("--batch", "N", batch, "Examples in a call, if the model lets it vary (default 32)")
      .within(1, INT32_MAX)
      .needs(flags.flag);
}

Error DataCalls::chooseFunction(const ModelFlags &model) {
  auto functions =
      selectFunctions(instance->interface, isLibraryFile(model.path) ? model.selection.signatures
                                                                     : std::vector<std::string>());
  if (!functions)
    return inFile(model.path, functions.takeError());
  if (functions->size() != 1)
    return usageError("--data is for one function; choose it with a single --signature");
  function = functions->front();
  return Error::success();
}

Error DataCalls::prepareLibrary(ModelFlags &model, const RunOptions &runOptions) {
  if (Error error = loadLibrary(command, model, runOptions).moveInto(instance))
    return error;
  if (Error error = chooseFunction(model))
    return error;
  flags.resolve(model);
  if (Error error = TableLayout::read(model.path).moveInto(flags.options.trained))
    return error;
  return readDataset(flags.options, listDataFeeds(*function, model.inputs), printMessage)
      .moveInto(data);
}

Error DataCalls::prepareModel(ModelFlags &model, CompileFlags &compiling,
                              const RunOptions &runOptions) {
  if (Error error = compiling.resolve())
    return error;
  if (Error error = model.resolve())
    return error;
  flags.resolve(model);
  std::vector<DataFeed> feeds;
  auto read = model.readModel();
  if (!read)
    return read.takeError();
  if (Error error = listDataFeeds(**read, model.selection, model.inputs).moveInto(feeds))
    return error;
  if (Error error = TableLayout::read(**read).moveInto(flags.options.trained))
    return error;
  read->reset();
  if (Error error = readDataset(flags.options, feeds, printMessage).moveInto(data))
    return error;

  batch = std::min(batch, data.size());
  for (const DataFeed &feed : feeds)
    if (Shape shape = feed.type.shape.value_or(Shape());
        !shape.empty() && shape.front().isFixed() && shape.front().value() > 0)
      batch = shape.front().value();
  for (const DataArray &array : data.arrays)
    if (array.name != flags.options.labels || containsBy(feeds, array.name, &DataFeed::name))
      addDataFeed(model.selection, array, batch);
  if (Error error = compiling.calibrate(model, flags.options))
    return error;
  if (Error error = model.instantiate(compiling.options, runOptions).moveInto(instance))
    return error;
  return chooseFunction(model);
}

Error DataCalls::prepare(ModelFlags &model, CompileFlags &compiling, const RunOptions &runOptions) {
  if (Error error = isLibraryFile(model.path) ? prepareLibrary(model, runOptions)
                                              : prepareModel(model, compiling, runOptions))
    return error;
  if (Error error = data.checkTypes(function->inputs))
    return error;
  const FunctionInfo *init = instance->interface.findFunction("init");
  return init ? Predictor(*instance, *init, data, batch).call(data.rows.front()).takeError()
              : Error::success();
}

} // namespace ingot
