#include "tools/ingot/PrintTimings.h"

#include "compiler/files/Diagnostics.h"
#include "dialect/NodeNames.h"

#include "llvm/Support/JSON.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace ingot {
namespace {

/// For output that is no terminal, and the least that leaves room for a node.
constexpr size_t kUsualColumns = 100, kLeastColumns = 72;

std::string labelOf(const KernelTiming &kernel) {
  return kernel.launch.isCopy() ? formatv("copy of {0:F0} bytes", kernel.work).str()
                                : printable(kernel.launch.kernel);
}

void printKernel(json::OStream &json, const KernelTiming &kernel) {
  if (!kernel.launch.isCopy())
    json.attribute("name", labelOf(kernel));
  auto asText = [](StringRef node) { return printable(node); };
  json.attribute("nodes", json::Array(map_range(kernel.launch.nodes, asText)));
  json.attribute("seconds", kernel.seconds);
  json.attribute("share", kernel.share);
  json.attribute("runs", kernel.runs);
  if (kernel.launch.isCopy())
    return json.attribute("bytes", kernel.work);
  json.attribute("gflops", kernel.gigaflops());
  json.attribute("tasks", kernel.launch.tasks);
}

void printProfile(raw_ostream &os, std::vector<KernelTiming> kernels) {
  std::ranges::sort(kernels, std::greater(), &KernelTiming::seconds);
  // A kernel is named after a node, so its number says all that the next column does not.
  auto briefLabelOf = [](const KernelTiming &kernel) {
    return StringRef(labelOf(kernel)).split('_').first.str();
  };
  size_t width = StringRef("kernel").size();
  std::vector<StringRef> lastNodes;
  for (const KernelTiming &kernel : kernels) {
    width = std::max(width, briefLabelOf(kernel).size());
    if (!kernel.launch.nodes.empty())
      lastNodes.push_back(shortName(kernel.launch.nodes.back()));
  }
  StringRef scope = sharedScope(lastNodes);
  size_t columns = tableColumns();

  double copiedBytes = 0;
  os << "      time   share  GFLOP/s  " << left_justify("kernel", width) << "  nodes\n";
  for (const KernelTiming &kernel : kernels) {
    bool isCopy = kernel.launch.isCopy();
    copiedBytes += isCopy ? kernel.work : 0;
    std::string start =
        formatv("{0,10}  {1,6:P1}  {2,7}  {3}  ", describeSeconds(kernel.seconds), kernel.share,
                isCopy ? "" : formatv("{0:F1}", kernel.gigaflops()).str(),
                left_justify(briefLabelOf(kernel), width));
    os << start << describeNodes(kernel.launch.nodes, scope, columns - start.size()) << '\n';
  }
  os << formatv("\n{0:F0} bytes are copied between kernels\n", copiedBytes);
}

} // namespace

std::string describeSeconds(double seconds) {
  for (auto [unit, length] : {std::pair{"s", 1.0}, {"ms", 1e-3}, {"us", 1e-6}})
    if (seconds >= length)
      return formatv("{0:F2} {1}", seconds / length, unit);
  return formatv("{0:F1} ns", seconds * 1e9);
}

std::string describeNodes(ArrayRef<std::string> nodes, StringRef scope, size_t width) {
  auto rest = [&](size_t shown) {
    return shown < nodes.size() ? formatv(" +{0}", nodes.size() - shown).str() : "";
  };
  std::string text;
  size_t shown = 0;
  for (; shown < nodes.size(); ++shown) {
    StringRef node = shortName(nodes[shown]);
    node.consume_front(scope);
    size_t room = width - rest(shown + 1).size();
    std::string longer = text + (shown == 0 ? "" : ", ") + printable(node);
    if (longer.size() > room && shown > 0)
      break;
    text = longer.size() > room ? "..." + printable(StringRef(longer).take_back(room - 3)) : longer;
  }
  return text + rest(shown);
}

size_t tableColumns() {
  size_t columns = sys::Process::StandardOutColumns();
  return std::max(columns == 0 ? kUsualColumns : columns, kLeastColumns);
}

void printTable(raw_ostream &os, const Timings &timings) {
  if (!timings.kernels.empty())
    printProfile(os, timings.kernels);
  os << printable(timings.function);
  const char *separator = " at ";
  for (const auto &[name, value] : timings.callSizes)
    os << std::exchange(separator, ", ") << printable(name) << '=' << value;
  os << formatv(": median {0}, least {1} ({2} samples, {3} {4})\n",
                describeSeconds(timings.median()), describeSeconds(timings.samples.front()),
                timings.samples.size(), timings.threads,
                timings.threads == 1 ? "thread" : "threads");
}

void printJson(raw_ostream &os, const Timings &timings) {
  json::OStream json(os, 2);
  json.object([&] {
    json.attribute("function", timings.function);
    json.attribute("threads", timings.threads);
    json.attributeObject("sizes", [&] {
      for (const auto &[name, value] : timings.callSizes)
        json.attribute(name, value);
    });
    json.attribute("median_seconds", timings.median());
    json.attribute("min_seconds", timings.samples.front());
    json.attribute("samples", std::ssize(timings.samples));
    if (timings.sizes) {
      json.attribute("kernel_count", timings.sizes->kernels);
      json.attribute("weight_bytes", timings.sizes->weightBytes);
      json.attribute("arena_bytes", timings.sizes->arenaBytes);
    }
    if (timings.kernels.empty())
      return;
    for (bool areCopies : {false, true}) {
      json.attributeArray(areCopies ? "copies" : "kernels", [&] {
        for (const KernelTiming &kernel : timings.kernels)
          if (kernel.launch.isCopy() == areCopies)
            json.object([&] { printKernel(json, kernel); });
      });
    }
  });
  os << '\n';
}

} // namespace ingot
