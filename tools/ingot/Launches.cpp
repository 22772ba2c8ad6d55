// ingot launches

#include "compiler/files/Diagnostics.h"
#include "tools/ingot/Commands.h"
#include "tools/ingot/PrintTimings.h"
#include "tools/ingot/TimedModel.h"
#include "tools/ingot/TrainingFlags.h"

#include "llvm/Support/JSON.h"

using namespace llvm;

namespace ingot {
namespace {

using opencl::DeviceStep;
using opencl::FunctionTraffic;

constexpr size_t kLeastRoomForNodes = 16;

StringRef nameOf(DeviceStep::Kind kind) {
  return kind == DeviceStep::Launch ? "launch" : kind == DeviceStep::Copy ? "copy" : "wait";
}

/// Gives the steps numbers for their sizes, and drops those that then do nothing.
void fixSizes(FunctionTraffic &traffic, const SizeValues &values) {
  auto valueOf = [&](const Dim &name) -> Dim {
    return values.contains(name.name()) ? values.at(name.name()) : name.highest();
  };
  for (DeviceStep &step : traffic.steps)
    for (Dim *size : {&step.items, &step.operations, &step.chain})
      *size = size->substitute(valueOf);
  erase_if(traffic.steps,
           [](const DeviceStep &step) { return step.kind != DeviceStep::Wait && step.items == 0; });
}

/// "waits 3 (1 in loops)"
std::string describeCount(const FunctionTraffic &traffic, DeviceStep::Kind kind, StringRef label) {
  int64_t all = 0, inLoops = 0;
  for (const DeviceStep &step : traffic.steps) {
    all += step.kind == kind ? 1 : 0;
    inLoops += step.kind == kind && step.loops > 0 ? 1 : 0;
  }
  std::string text = formatv("{0} {1}", label, all);
  return inLoops == 0 ? text : formatv("{0} ({1} in loops)", text, inLoops).str();
}

void printTraffic(raw_ostream &os, const FunctionTraffic &traffic) {
  os << printable(traffic.function);
  if (traffic.rows > 1)
    os << ", for " << traffic.rows << " rows";
  os << formatv("\n{0,12} {1,15} {2,7}  {3,-12}  nodes\n", "items", "operations", "chain", "step");
  for (const DeviceStep &step : traffic.steps) {
    // A kernel is named after a node, so its number says all that the next column does not.
    std::string label = std::string(2 * step.loops, ' '), start;
    if (step.kind == DeviceStep::Launch) {
      StringRef name = step.name;
      label += name.starts_with("k") ? name.split('_').first : name;
      start = formatv("{0,12:N} {1,15:N} {2,7:N}", step.items.value(), step.operations.value(),
                      step.chain.value());
    } else {
      label += nameOf(step.kind);
      start = step.kind == DeviceStep::Copy ? formatv("{0:N} bytes", step.items.value()).str() : "";
    }
    start = formatv("{0,36}  {1,-12}  ", start, label);
    size_t room = std::max(tableColumns(), start.size() + kLeastRoomForNodes) - start.size();
    std::string nodes = describeNodes(step.nodes, "", room);
    os << StringRef(start + nodes).rtrim() << '\n';
  }
  os << describeCount(traffic, DeviceStep::Launch, "launches") << ", "
     << describeCount(traffic, DeviceStep::Copy, "copies") << ", "
     << describeCount(traffic, DeviceStep::Wait, "waits") << '\n';
}

json::Value toJson(const DeviceStep &step) {
  auto asText = [](StringRef node) { return printable(node); };
  json::Object object{{"kind", nameOf(step.kind)},
                      {"loops", step.loops},
                      {"nodes", json::Array(map_range(step.nodes, asText))}};
  if (step.kind == DeviceStep::Copy)
    object["bytes"] = step.items.value();
  if (step.kind == DeviceStep::Launch) {
    object["name"] = step.name;
    object["items"] = step.items.value();
    object["operations"] = step.operations.value();
    object["chain"] = step.chain.value();
  }
  return object;
}

json::Value toJson(const FunctionTraffic &traffic) {
  auto steps = map_range(traffic.steps, [](const DeviceStep &step) { return toJson(step); });
  return json::Object{{"function", printable(traffic.function)},
                      {"rows", traffic.rows},
                      {"steps", json::Array(steps)}};
}

class Launches {
public:
  explicit Launches(Command command)
      : model(command), training(command, TrainingFlags::Use::Compile), compiling("opencl") {
    command.option("--at", "SIZE=N", sizeFlags, "The value of a --size (default: its highest)");
    command.flag("--json", asJson, "Print one JSON object");
    compiling.addTo(command);
  }

  Error run() {
    if (Error error = resolve())
      return error;
    Expected<Library> library = model.compile(compiling.options);
    if (!library)
      return library.takeError();
    if (Error error = checkSizeValues(library->interface, sizes))
      return inFile(model.path, std::move(error));
    for (FunctionTraffic &traffic : library->traffic)
      fixSizes(traffic, sizes);
    print(library->traffic);
    return Error::success();
  }

private:
  Error resolve() {
    if (Error error = parseSizeValues(sizeFlags, sizes))
      return error;
    if (Error error = compiling.resolve())
      return error;
    if (!is_contained({Device::Opencl, Device::OpenclGpu}, compiling.options.device))
      return usageError("the report is of the schedules for GPUs, which --target opencl has");
    if (Error error = training.resolve(model.selection))
      return error;
    return model.resolve();
  }

  void print(ArrayRef<FunctionTraffic> all) const {
    if (!asJson)
      return interleave(
          all, outs(), [](const FunctionTraffic &each) { printTraffic(outs(), each); }, "\n");
    auto functions = map_range(all, [](const FunctionTraffic &each) { return toJson(each); });
    outs() << formatv("{0:2}\n", json::Value(json::Object{{"functions", json::Array(functions)}}));
  }

  ModelFlags model;
  TrainingFlags training;
  CompileFlags compiling;
  std::vector<std::string> sizeFlags;
  SizeValues sizes;
  bool asJson = false;
};

} // namespace

void addLaunchesCommand(Command program) {
  program
      .addCommand("launches", "List what a call has a GPU do, without running it",
                  {"ingot launches model.pb --feed x=32,224,224,3",
                   "ingot launches model.pb --loss cross-entropy --json"})
      .implement<Launches>();
}

} // namespace ingot
