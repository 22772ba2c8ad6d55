#include "compiler/run/Runner.h"

#include "codegen/Link.h"
#include "compiler/files/InputFile.h"
#include "compiler/files/Paths.h"
#include "compiler/run/Description.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/TargetParser/Host.h"

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace ingot {
namespace {

/// Past the last if there is none.
template <typename Info>
size_t indexOf(StringRef name, const std::vector<Info> &all) {
  return llvm::find_if(all, [&](const Info &other) { return other.name == name; }) - all.begin();
}

Expected<std::unique_ptr<RunnerProcess>> startOn(StringRef path, StringRef name, StringRef weights,
                                                 const RunOptions &options) {
  // The loader would search its own folders for a bare name.
  std::vector<std::string> command = {options.runner.empty() ? helperPath("ingot-runner")
                                                             : options.runner,
                                      (path.contains('/') ? "" : "./") + path.str(),
                                      name.str(),
                                      std::to_string(options.threads),
                                      std::to_string(static_cast<uint64_t>(options.seed)),
                                      std::to_string(options.device)};
  if (!weights.empty())
    command.push_back(weights.str());
  return RunnerProcess::start(command);
}

Expected<StringRef> linkForRunner(const Library &library, ScratchFiles &files) {
  if (library.machine.platform->shared.empty())
    return files.add([&](llvm::raw_ostream &os) { writeStaticLibrary(os, library); });
  Expected<SharedLibrary> linked = linkSharedLibrary(library, files);
  if (!linked)
    return linked.takeError();
  return linked->library;
}

Expected<Interface> describe(RunnerProcess &process) {
  Expected<size_t> bytes = process.request({runner::Action::Describe});
  if (!bytes)
    return bytes.takeError();
  std::string text(*bytes, '\0');
  if (Error error = process.receive(text.data(), text.size()))
    return error;
  return parseDescription(text);
}

} // namespace

std::string helperPath(StringRef name) {
  // The build tree and an installation have the same layout.
  static char anchor;
  std::string program = llvm::sys::fs::getMainExecutable("ingot", &anchor);
  return (llvm::sys::path::parent_path(program) + "/../libexec/ingot/" + name).str();
}

Expected<std::unique_ptr<Runner>> Runner::start(const Library &library, const RunOptions &options) {
  if (!library.machine.isHost() && options.runner.empty())
    return makeError("code for " + library.machine.platform->name +
                     " cannot run on this machine; write a library with 'ingot compile', "
                     "or give a --runner that emulates it");
  ScratchFiles files;
  StringRef path, weights;
  if (Error error = linkForRunner(library, files).moveInto(path))
    return error;
  if (library.externalWeights)
    if (Error error = files.add([&](llvm::raw_ostream &os) { library.externalWeights->write(os); })
                          .moveInto(weights))
      return error;
  std::unique_ptr<RunnerProcess> process;
  if (Error error = startOn(path, library.name, weights, options).moveInto(process))
    return error;
  std::unique_ptr<Runner> runner(new Runner(library.interface, std::move(process)));
  runner->checks = library.checks;
  return runner;
}

Expected<std::unique_ptr<Runner>> Runner::load(StringRef path, const RunOptions &options) {
  auto file = readFile(path);
  if (!file)
    return file.takeError();
  Expected<SharedLibraryInfo> library = inspectSharedLibrary((*file)->getBuffer());
  if (!library)
    return inFile(path, library.takeError());
  if (library->arch != llvm::Triple(llvm::sys::getProcessTriple()).getArch() &&
      options.runner.empty())
    return fileError(path, "code for " + llvm::Triple::getArchTypeName(library->arch) +
                               " cannot run on this machine; give a --runner that emulates it");
  std::string weights = pathBeside(path, library->name + ".weights");
  auto process =
      startOn(path, library->name, llvm::sys::fs::exists(weights) ? weights : "", options);
  if (!process)
    return inFile(path, process.takeError());
  Expected<Interface> interface = describe(**process);
  if (!interface)
    return inFile(path, interface.takeError());
  return std::unique_ptr<Runner>(new Runner(std::move(*interface), std::move(*process)));
}

Expected<size_t> Runner::request(runner::Request request, ArrayRef<Array> payload) {
  Expected<size_t> bytes = process->request(request, payload);
  if (bytes)
    return bytes;
  std::string message = toMessages(bytes.takeError()).front().text;
  SourcePosition where = checks.lookup(message);
  return fileError(where.file, message, where.line, where.column);
}

Expected<size_t> Runner::requestCalls(runner::Action action, const FunctionInfo &function,
                                      ArrayRef<Array> inputs, int64_t amount) {
  Expected<CallSizes> call = function.sizesOf(inputs);
  if (!call)
    return call.takeError();
  Array sizes(DType::I64, {std::ssize(function.sizes)});
  llvm::copy(evaluate(function.sizes, call->named), sizes.elements<int64_t>().begin());
  Arrays payload = {sizes};
  llvm::append_range(payload, inputs);
  return request({action, indexOf(function.name, interface.functions), call->batch, amount,
                  restarts, indexOf(kProfileVariable, interface.variables)},
                 payload);
}

Expected<Array> Runner::receiveArray(DType dtype, Ints shape) {
  Array array(dtype, shape);
  if (Error error = process->receive(array.bytes().data(), array.bytes().size()))
    return error;
  return array;
}

Expected<Arrays> Runner::call(const FunctionInfo &function, ArrayRef<Array> inputs, int64_t times) {
  if (Error error = requestCalls(runner::Action::Call, function, inputs, times).takeError())
    return error;
  Arrays outputs;
  for (const TensorInfo &info : function.outputs) {
    IntVector shape(info.shape.size());
    if (Error error = process->receive(shape.data(), shape.size() * sizeof(int64_t)))
      return error;
    if (Error error = receiveArray(info.dtype, shape).moveInto(outputs.emplace_back()))
      return error;
  }
  return outputs;
}

template <typename Plain>
Expected<std::vector<Plain>> Runner::receiveList(Expected<size_t> bytes) {
  if (!bytes)
    return bytes.takeError();
  std::vector<Plain> list(*bytes / sizeof(Plain));
  if (Error error = process->receive(list.data(), *bytes))
    return error;
  return list;
}

Expected<std::vector<double>> Runner::time(const FunctionInfo &function, ArrayRef<Array> inputs,
                                           int64_t milliseconds) {
  return receiveList<double>(requestCalls(runner::Action::Time, function, inputs, milliseconds));
}

Expected<std::vector<runner::Trial>> Runner::tune() {
  return receiveList<runner::Trial>(request({runner::Action::Tune}));
}

Expected<Array> Runner::read(const TensorInfo &variable) {
  size_t index = indexOf(variable.name, interface.variables);
  if (Error error = request({runner::Action::Read, index}).takeError())
    return error;
  return receiveArray(variable.dtype, valuesOf(variable.shape));
}

Error Runner::write(const TensorInfo &variable, const Array &value) {
  if (Error error = FunctionInfo{.inputs = {variable}}.sizesOf(value).takeError())
    return error;
  return request({runner::Action::Write, indexOf(variable.name, interface.variables)}, value)
      .takeError();
}

} // namespace ingot
