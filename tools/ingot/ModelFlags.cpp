#include "tools/ingot/ModelFlags.h"

#include "compiler/files/Diagnostics.h"
#include "compiler/files/Npy.h"
#include "tools/ingot/ColumnFlags.h"
#include "tools/ingot/Terminal.h"

using llvm::Error;
using llvm::StringRef;

namespace ingot {
namespace {

std::optional<Array> parseNumber(StringRef text) {
  if (text == "true" || text == "false")
    return Array::fromInts(DType::I64, {}, int64_t{text == "true"});
  if (int64_t integer = 0; !text.getAsInteger(10, integer))
    return Array::fromInts(DType::I64, {}, integer);
  if (double real = 0; !text.getAsDouble(real))
    return Array::fromDoubles(DType::F64, {}, real);
  return std::nullopt;
}

llvm::Expected<Array> readFeed(StringRef name, StringRef file) {
  llvm::Expected<Array> value = readNpy(file);
  if (!value)
    return fileError(file,
                     "cannot feed '" + name + "': " + toMessages(value.takeError()).front().text);
  return value;
}

} // namespace

ModelFlags::ModelFlags(Command command) : command(command) {
  Flag model =
      command.option("MODEL", "", path, "A TensorFlow, TensorFlow.js, ONNX or TFLite model");
  command.option("--graph", "FILE", path, "tfcompile's way to name it").hidden().excludes(model);
  Command group = command.group("What to compile");
  group.option("--feed", "NAME[=SHAPE]", feedFlags,
               "An argument; SHAPE is like 1,28,28 or ?,784 or batch,length");
  group.option("--size", "NAME=LO..HI", sizes.flags,
               "The bounds of a size that each call gives; NAME=N fixes it");
  group
      .option("--max-size", "N", selection.maxSize,
              "Room for a size that depends on data and has no bound (default " +
                  std::to_string(selection.maxSize) + ")")
      .within(1, INT32_MAX);
  group.option("--input", "NAME=FILE.npy", inputFlags, "A feed whose shape and value a file gives");
  group.option("--constant", "NAME=VALUE", constantFlags, "Fix a feed to a number or a .npy file");
  group.option("--fetch", "NAME", selection.fetches, "A result: node or node:1");
  group.option("--state", "FEED=FETCH", stateFlags,
               "The result is that feed in the next call; a * in both pairs several");
  Flag wrt = group.option("--wrt", "NAME", selection.wrt, "A tensor to take derivatives by");
  group.option("--grad", "OF", selection.gradientOf, "Add the gradient of the sum of OF")
      .needs(wrt);
  group.option("--jacobian", "OF", selection.jacobianOf, "Add the Jacobian of OF").needs(wrt);
  group.option("--hessian", "OF", selection.hessianOf, "Add the Hessian of the sum of OF")
      .needs(wrt);
  group
      .option("--row-jacobian", "OF", selection.rowJacobianOf,
              "Add the Jacobian of each row of OF by the same row")
      .needs(wrt);
  group
      .option("--row-hessian", "OF", selection.rowHessianOf,
              "Add the Hessian of the sum of each row of OF by the same row")
      .needs(wrt);
  group.flag("--ignore-custom-gradients", selection.ignoresCustomGradients,
             "Differentiate what is computed, not the model's own rules");
  group.option("--init", "NODE", selection.init, "A node that sets up state");
  group.option("--step", "NODE", selection.step, "A node that updates state");
  group.option("--checkpoint", "PREFIX", checkpoint, "The variables' values");
  group.option("--signature", "KEY", selection.signatures,
               "A SavedModel's signature; with several, each becomes NAME_KEY");
  group.option("--config", "FILE", config, "Feeds, fetches and variables from tfcompile's file");
}

Feed &ModelFlags::feedNamed(StringRef name) {
  auto found = llvm::find_if(selection.feeds, [&](const Feed &feed) { return feed.name == name; });
  return found != selection.feeds.end() ? *found : selection.feeds.emplace_back(Feed{name.str()});
}

Error ModelFlags::addFeed(StringRef text) {
  auto [name, sizes] = text.rsplit('=');
  Feed &feed = feedNamed(name);
  if (name == text)
    return Error::success();
  std::optional<Shape> shape = parseShape(sizes);
  if (!shape)
    return usageError("--feed " + text + ": write a shape like 1,224,224,3, or like ?,784 for a " +
                      "batch size given at run time, or like 1,length with --size length=1..512");
  if (feed.shape && feed.shape != shape)
    return usageError("--feed gives '" + name + "' two different shapes");
  feed.shape = shape;
  return Error::success();
}

Error ModelFlags::addInput(StringRef text) {
  // Both a node's name and a path may hold '=', but paths far more often do.
  auto [name, file] = text.split('=');
  if (name.empty() || file.empty())
    return usageError("--input " + text + ": write NAME=FILE.npy");
  llvm::Expected<Array> value = readFeed(name, file);
  if (!value)
    return value.takeError();
  if (!inputs.try_emplace(name, *value).second)
    return usageError("--input gives '" + name + "' twice");
  feedNamed(name).dtype = value->dtype();
  return Error::success();
}

Error ModelFlags::addConstant(StringRef text) {
  auto [name, value] = text.split('=');
  std::optional<Array> number = parseNumber(value);
  if (name.empty() || (!number && !value.ends_with(".npy")))
    return usageError("--constant " + text + ": write NAME=NUMBER or NAME=FILE.npy");
  if (inputs.contains(name) || containsBy(selection.constants, name, &ConstantFeed::name))
    return usageError("--constant gives '" + name + "' a second value");
  llvm::Expected<Array> array = number ? *number : readFeed(name, value);
  if (!array)
    return array.takeError();
  selection.constants.push_back({name.str(), *array, number.has_value(), value.str()});
  return Error::success();
}

Error ModelFlags::addState(StringRef text) {
  auto [feed, fetch] = text.split('=');
  if (feed.empty() || fetch.empty())
    return usageError("--state " + text + ": write FEED=FETCH");
  if (feed.count('*') > 1 || feed.count('*') != fetch.count('*'))
    return usageError("--state " + text + ": write one * on each side, or none");
  auto [prefix, suffix] = feed.split('*');
  for (StringRef name : inputs.keys())
    if (StringRef rest = name;
        feed.contains('*') ? rest.consume_front(prefix) && rest.ends_with(suffix) : name == feed)
      return usageError("--input cannot give '" + name + "', which is --state and starts as zeros");
  selection.states.push_back({feed.str(), fetch.str()});
  return Error::success();
}

Error ModelFlags::resolve() {
  if (path.empty())
    return usageError("MODEL is required");
  if (!selection.wrt.empty() && selection.gradientOf.empty() && selection.jacobianOf.empty() &&
      selection.hessianOf.empty() && selection.rowJacobianOf.empty() &&
      selection.rowHessianOf.empty())
    return usageError(
        "--wrt requires --grad, --jacobian or --hessian, or one of their --row forms");
  if (Error error = ColumnFlags::checkAreUsed(command))
    return error;
  if (!config.empty())
    if (Error error = readConfig(config, selection, shortNames))
      return error;

  // The arguments come in command-line order, across both flags.
  llvm::ArrayRef<std::string> feeds = feedFlags, files = inputFlags;
  for (const std::string &flag : command.flagsGiven())
    if (flag == "--feed" || flag == "--input")
      if (Error error =
              flag == "--feed" ? addFeed(feeds.consume_front()) : addInput(files.consume_front()))
        return error;

  for (const std::string &text : constantFlags)
    if (Error error = addConstant(text))
      return error;
  for (const std::string &text : stateFlags)
    if (Error error = addState(text))
      return error;
  if (Error error = sizes.parse(selection))
    return error;
  return sizes.bind(selection, inputs);
}

llvm::Expected<std::unique_ptr<Model>> ModelFlags::readModel() const {
  llvm::Expected<std::unique_ptr<Model>> model = ingot::readModel(path, checkpoint, selection);
  if (model)
    if (Error error = sizes.checkUsed(**model))
      return error;
  return model;
}

llvm::Expected<Library> ModelFlags::compile(const CompileOptions &options) const {
  llvm::Expected<std::unique_ptr<Model>> model = readModel();
  if (!model)
    return model.takeError();
  return Session(options, terminalListener()).compile(std::move(*model), selection);
}

llvm::Expected<std::unique_ptr<Instance>>
ModelFlags::instantiate(const CompileOptions &options, const RunOptions &runOptions) const {
  llvm::Expected<std::unique_ptr<Model>> model = readModel();
  if (!model)
    return model.takeError();
  return Session(options, terminalListener()).instantiate(std::move(*model), selection, runOptions);
}

} // namespace ingot
