#include "compiler/driver/MemoryLimits.h"

#include "compiler/files/Diagnostics.h"
#include "dialect/Sizes.h"

#include <set>

using namespace mlir;
using llvm::Error;

namespace ingot {

/// No machine that could run the model is likely to have more, and sums of sizes cannot overflow.
constexpr int64_t kMaxBytes = int64_t{64} << 30;
/// All together. Every offset then fits a signed 32-bit integer, with room for code and a stack.
constexpr int64_t kMaxBytesIn32Bits = int64_t{2000} << 20;

/// What makes tensors with these sizes smaller.
static std::string adviceOn(Dims sizes) {
  llvm::SetVector<std::string, SmallVector<std::string>, std::set<std::string>> flags;
  for (const Dim &name : namesIn(sizes))
    flags.insert(dependsOnData(name) ? "--max-size" : "the bound of --size " + toString(name));
  return flags.empty()
             ? "use smaller shapes"
             : "memory is planned for the largest sizes, so lower " + llvm::join(flags, " or ");
}

Error MemoryLimits::checkSizes(const Interface &interface, const ProgramSizes &sizes) const {
  auto tooLarge = [&](const Twine &what, int64_t bytes, Dims causes) {
    return fileError(path, what + " would take " + Twine(bytes >> 30) + " GiB, and the limit is " +
                               Twine(kMaxBytes >> 30) + " GiB; " + adviceOn(causes));
  };
  for (const FunctionInfo &function : interface.functions)
    for (const TensorInfo &tensor : function.arguments())
      if (int64_t bytes = tensor.bytesFor(1).highest(); bytes > kMaxBytes)
        return tooLarge("the tensor '" + tensor.name + "'", bytes, tensor.shape);
  if (int64_t bytes = sizes.arenaBytes + sizes.variableBytes; bytes > kMaxBytes)
    return tooLarge("the variables and intermediate results", bytes, namedSizes);
  return Error::success();
}

Error MemoryLimits::checkAddresses(const Library &library) const {
  if (library.machine.targets.front().addressBits() == 64)
    return Error::success();
  int64_t argumentBytes = 0;
  for (const FunctionInfo &function : library.interface.functions) {
    int64_t total = 0;
    for (const TensorInfo &tensor : function.arguments())
      total += tensor.bytesFor(1).highest();
    argumentBytes = std::max(argumentBytes, total);
  }
  const ProgramSizes &sizes = library.sizes;
  int64_t bytes = argumentBytes + sizes.arenaBytes + sizes.variableBytes + sizes.weightBytes;
  if (bytes <= kMaxBytesIn32Bits)
    return Error::success();
  return fileError(
      path, llvm::formatv("the weights, variables, intermediate results and arguments would "
                          "take {0} MiB, and the limit for {1} is {2} MiB; {3}",
                          llvm::divideCeilSigned(bytes, 1 << 20), library.machine.platform->name,
                          kMaxBytesIn32Bits >> 20, adviceOn(namedSizes)));
}

} // namespace ingot
