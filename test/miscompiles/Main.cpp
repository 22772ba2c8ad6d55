#include "test/miscompiles/Miscompiles.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/TargetParser/Host.h"

namespace cl = llvm::cl;
using namespace ingot;

static llvm::SmallVector<Variant> allVariants() {
  llvm::SmallVector<Variant> variants = {
      {"optimized", /*native=*/false}, {"fused"}, {"unfused", true, /*fused=*/false}};
  if (llvm::sys::getHostCPUFeatures().lookup("avx512f"))
    variants.append(
        {{"fused-avx2", true, true, "x86-64-v3"}, {"unfused-avx2", true, false, "x86-64-v3"}});
  variants.append({{.name = "opencl-gpu", .device = Device::OpenclGpu},
                   {.name = "opencl-cpu", .device = Device::OpenclCpu}});
  return variants;
}

/// Compiling is most of a search's time, so by default the variants in native code take turns,
/// with the most for the one that users get. A saved graph, which has no seed, gets them all.
static llvm::SmallVector<Variant> chooseVariants(llvm::ArrayRef<std::string> names,
                                                 std::optional<uint64_t> seed) {
  auto variants = llvm::filter_to_vector(allVariants(), [&](const Variant &variant) {
    return names.empty() ? variant.device == Device::Host : llvm::is_contained(names, variant.name);
  });
  if (!names.empty() || !seed)
    return variants;
  // No other choice follows the seed's remainder by seven.
  uint64_t turn = *seed % 7 + 1;
  return {variants[turn < variants.size() ? turn : 1]};
}

/// Repeats the variants in native code for each of those processors.
static llvm::SmallVector<Variant> forEachCpu(llvm::ArrayRef<Variant> variants,
                                             llvm::ArrayRef<std::string> cpus) {
  llvm::SmallVector<Variant> all;
  for (const Variant &variant : variants) {
    if (!variant.native || variant.device != Device::Host || cpus.empty())
      all.push_back(variant);
    else
      for (const std::string &cpu : cpus)
        all.emplace_back(variant).cpu = cpu;
  }
  return all;
}

static std::string nameOf(const Variant &variant) {
  return (variant.name + (variant.cpu.empty() ? "" : "@") + variant.cpu).str();
}

/// Whether all variants get the graph right. If not, it is saved at `path`.
static bool passes(std::string graph, llvm::ArrayRef<Variant> variants, const std::string &path,
                   bool shrinks) {
  std::optional<size_t> fault = findFault(graph, variants, /*explain=*/true);
  if (!fault)
    return true;
  bool isOracle = *fault == variants.size();
  if (shrinks && !isOracle) {
    llvm::ArrayRef<Variant> culprit = variants[*fault];
    graph = shrink(graph, [&](llvm::StringRef smaller) {
      return findFault(smaller, culprit, /*explain=*/false) == 0;
    });
    llvm::errs() << abridge(graph);
    findFault(graph, culprit, /*explain=*/true);
  }
  llvm::ExitOnError("error: ")(llvm::writeToOutput(path, [&](llvm::raw_ostream &os) {
    os << graph;
    return llvm::Error::success();
  }));
  llvm::errs() << path << " fails as " << (isOracle ? "the oracle" : nameOf(variants[*fault]))
               << '\n';
  return false;
}

int main(int argc, char **argv) {
  cl::OptionCategory category("Options");
  cl::opt<uint64_t> first("seed", cl::desc("The first graph's seed"), cl::cat(category));
  cl::opt<uint64_t> count("graphs", cl::desc("How many graphs to make"), cl::cat(category));
  cl::opt<bool> shrinks("shrink", cl::desc("Shrink a graph that fails; a saved one, only if asked"),
                        cl::init(true), cl::cat(category));
  cl::opt<bool> prints("print", cl::desc("Print the graphs instead of running them"),
                       cl::cat(category));
  cl::list<std::string> names("variants", cl::CommaSeparated, cl::cat(category),
                              cl::desc("Some of optimized, fused, unfused, fused-avx2, "
                                       "unfused-avx2, opencl-gpu and opencl-cpu"));
  cl::opt<bool> quantized("quantized", cl::desc("Make only quantised networks"), cl::cat(category));
  cl::list<std::string> cpus("cpu", cl::CommaSeparated, cl::cat(category),
                             cl::desc("Run each graph as compiled for each of these processors"));
  cl::opt<std::string> triple("triple", cl::desc("Another platform"), cl::cat(category));
  cl::opt<std::string> runner("runner", cl::desc("What runs that platform's code"),
                              cl::cat(category));
  cl::opt<std::string> dumps("dump", cl::desc("A folder for the stages of a saved graph"),
                             cl::cat(category));
  cl::list<std::string> files(cl::Positional, cl::desc("<saved graphs>"), cl::cat(category));
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argc, argv, "Compares compiled graphs with the interpreter\n");

  if (names.empty() && !(cpus.empty() && triple.empty()))
    names.push_back("fused");
  // Linking a library resets all of LLVM's options.
  std::string platform = std::move(triple.getValue()), program = std::move(runner.getValue());
  auto variantsFor = [&](std::optional<uint64_t> seed) {
    llvm::SmallVector<Variant> variants = forEachCpu(chooseVariants(names, seed), cpus);
    for (Variant &variant : variants) {
      variant.triple = platform;
      variant.runner = program;
    }
    return variants;
  };

  llvm::ExitOnError orExit("error: ");
  int failures = 0;
  for (const std::string &file : files) {
    auto text = orExit(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(file)));
    llvm::SmallVector<Variant> variants = variantsFor({});
    for (Variant &variant : variants)
      variant.dumpDirectory = dumps.empty() ? "" : dumps + "/" + nameOf(variant);
    if (prints)
      llvm::outs() << abridge(text->getBuffer());
    else if (!passes(text->getBuffer().str(), variants, file,
                     shrinks.getNumOccurrences() && shrinks))
      ++failures;
  }
  for (uint64_t seed : llvm::seq<uint64_t>(first, first + count)) {
    // A crash of the builder is one failure, and not the end of the search.
    std::optional<int> failed = runInChild(0, [&] {
      std::string graph = generateGraph(seed, quantized);
      if (prints)
        llvm::outs() << graph << "\n// -----\n";
      return !prints && !passes(graph, variantsFor(seed),
                                "miscompile-" + std::to_string(seed) + ".mlir", shrinks);
    });
    if (!failed)
      llvm::errs() << "seed " << seed << " fails in the builder\n";
    failures += failed.value_or(1);
  }
  llvm::errs() << failures << " of " << files.size() + count << " graphs failed\n";
  return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
