#include "tools/ingot/PrintTimings.h"

#include "compiler/files/Diagnostics.h"

#include "llvm/Support/JSON.h"

using namespace llvm;

namespace ingot {
namespace {

/// More would not fit on a line. JSON has them all.
constexpr size_t kMostNodesShown = 3;

std::string describeSeconds(double seconds) {
  for (auto [unit, length] : {std::pair{"s", 1.0}, {"ms", 1e-3}, {"us", 1e-6}})
    if (seconds >= length)
      return formatv("{0:F2} {1}", seconds / length, unit);
  return formatv("{0:F1} ns", seconds * 1e9);
}

std::string describeNodes(ArrayRef<std::string> nodes) {
  std::string text = join(nodes.take_front(kMostNodesShown), ", ");
  if (nodes.size() > kMostNodesShown)
    text += formatv(" and {0} more", nodes.size() - kMostNodesShown);
  return printable(text);
}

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

void printProfile(raw_ostream &os, ArrayRef<KernelTiming> kernels) {
  size_t width = 0;
  for (const KernelTiming &kernel : kernels)
    width = std::max(width, labelOf(kernel).size());
  double copiedBytes = 0;
  os << "      time   share  GFLOP/s  " << left_justify("kernel", width) << "  nodes\n";
  for (const KernelTiming &kernel : kernels) {
    bool isCopy = kernel.launch.isCopy();
    copiedBytes += isCopy ? kernel.work : 0;
    os << formatv("{0,10}  {1,6:P1}  {2,7}  ", describeSeconds(kernel.seconds), kernel.share,
                  isCopy ? "" : formatv("{0:F1}", kernel.gigaflops()).str())
       << left_justify(labelOf(kernel), width) << "  " << describeNodes(kernel.launch.nodes)
       << '\n';
  }
  os << formatv("\n{0:F0} bytes are copied between kernels\n", copiedBytes);
}

} // namespace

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
