#include "codegen/Machine.h"

#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/ARMTargetParser.h"
#include "llvm/TargetParser/Host.h"

#include <mutex>
#include <unistd.h>

using namespace llvm;

namespace ingot {
namespace {

constexpr StringLiteral kX86Features[] = {
#define INGOT_X86_FEATURE(name, ...) name,
#include "runtime/features.def"
};
constexpr StringLiteral kAArch64Features[] = {
#define INGOT_AARCH64_FEATURE(name, ...) name,
#include "runtime/features.def"
};
constexpr StringLiteral kArmFeatures[] = {
#define INGOT_ARM_FEATURE(name, ...) name,
#include "runtime/features.def"
};

/// Where the processor is only named, its caches are the smallest that its kind commonly has.
constexpr int64_t kLevel1Bytes = 32 << 10, kLevel2Bytes = 256 << 10, kAvx512Level2Bytes = 1 << 20;

using HasFeature = function_ref<bool(StringRef)>;

/// LLVM 22 merges the loads of three lanes into one `vldm`, takes that for four words, and so may
/// fold an increment of 16 bytes into one of 12. Only a global option turns that pass off.
void disableArmLoadStoreOptimizer() {
  static_cast<cl::opt<bool> *>(cl::getRegisteredOptions().at("arm-load-store-opt"))
      ->setValue(false);
}

const llvm::Target &backendOf(const Triple &triple) {
  // LLVM's registry of backends is global.
  static std::mutex registry;
  std::scoped_lock lock(registry);
#define INGOT_BACKEND(name, isWanted)                                                              \
  if (isWanted) {                                                                                  \
    LLVMInitialize##name##TargetInfo();                                                            \
    LLVMInitialize##name##Target();                                                                \
    LLVMInitialize##name##TargetMC();                                                              \
    LLVMInitialize##name##AsmPrinter();                                                            \
    LLVMInitialize##name##AsmParser();                                                             \
  }
  INGOT_BACKEND(X86, triple.isX86())
  INGOT_BACKEND(AArch64, triple.isAArch64())
  INGOT_BACKEND(ARM, triple.isARM() || triple.isThumb())
  INGOT_BACKEND(WebAssembly, triple.isWasm())
#undef INGOT_BACKEND
  if (static std::once_flag once; triple.isARM() || triple.isThumb())
    std::call_once(once, disableArmLoadStoreOptimizer);
  std::string unused;
  return *TargetRegistry::lookupTarget(triple, unused);
}

/// Those that a library looks for when it starts.
ArrayRef<StringLiteral> testedFeaturesOf(const Triple &triple) {
  if (triple.isX86())
    return kX86Features;
  if (triple.isAArch64())
    return kAArch64Features;
  return triple.isARM() ? ArrayRef(kArmFeatures) : ArrayRef<StringLiteral>();
}

std::string spell(ArrayRef<StringLiteral> candidates, HasFeature has) {
  SmallVector<std::string> features;
  for (StringRef feature : candidates)
    if (has(feature))
      features.push_back("+" + feature.str());
  return join(features, ",");
}

Target describeX86(HasFeature has) {
  // Kernels need all of these from AVX-512, and the Xeon Phi has only some.
  bool hasAvx512 = has("avx512f") && has("avx512bw") && has("avx512dq") && has("avx512vl");
  auto isUsed = [&](StringRef name) {
    return has(name) && (hasAvx512 || !name.starts_with("avx512"));
  };
  int64_t narrowBytes = has("avx") ? 32 : 16;
  return {.features = spell(kX86Features, isUsed),
          .vectorBytes = hasAvx512 ? 64 : narrowBytes,
          .vectorRegisters = hasAvx512 ? 32 : 16,
          .level2Bytes = hasAvx512 ? kAvx512Level2Bytes : kLevel2Bytes,
          .hasFma = hasAvx512 || has("fma")};
}

Target describeAArch64(HasFeature has) {
  std::string extensions = spell(kAArch64Features, has);
  return {.features = extensions.empty() ? "+neon" : "+neon," + extensions,
          .vectorBytes = 16,
          .vectorRegisters = 32,
          .hasFma = true};
}

/// LLVM leaves NEON out where a chip's maker could, but few did.
Target describeArm(HasFeature has) {
  auto isUsed = [&](StringRef name) { return name == "neon" || has(name); };
  return {.features = spell(kArmFeatures, isUsed),
          .vectorBytes = 16,
          .vectorRegisters = 16,
          .hasFma = has("vfp4")};
}

/// Without Helium a vector is one float. There are 32 registers for those, but a tile that used
/// them all would cost more flash than it saves time.
Target describeCortexM(HasFeature has) {
  bool hasHelium = has("mve.fp");
  return {.features = spell({"dsp", "fp64", "mve.fp"}, has),
          .vectorBytes = hasHelium ? 16 : 4,
          .vectorRegisters = hasHelium ? 8 : 16,
          .hasFma = true};
}

/// An engine maps locals to registers. x86 has the fewest: V8 keeps one of its 16, and loads all
/// that a step needs before it computes.
Target describeWebAssembly() {
  return {.features = "+simd128", .vectorBytes = 16, .vectorRegisters = 12};
}

Target describeProcessor(const Triple &triple, StringRef name, HasFeature has) {
  Target target = triple.isX86()         ? describeX86(has)
                  : triple.isAArch64()   ? describeAArch64(has)
                  : triple.isArmMClass() ? describeCortexM(has)
                  : triple.isARM()       ? describeArm(has)
                                         : describeWebAssembly();
  target.cpu = name;
  target.level1Bytes = kLevel1Bytes;
  target.level2Bytes = std::max(target.level2Bytes, kLevel2Bytes);
  return target;
}

Target describeHost(const Triple &triple) {
  StringMap<bool> features = sys::getHostCPUFeatures();
  Target target = describeProcessor(triple, sys::getHostCPUName(),
                                    [&](StringRef word) { return features.lookup(word); });
  if (long bytes = sysconf(_SC_LEVEL1_DCACHE_SIZE); bytes > 0)
    target.level1Bytes = bytes;
  if (long bytes = sysconf(_SC_LEVEL2_CACHE_SIZE); bytes > 0)
    target.level2Bytes = bytes;
  return target;
}

/// LLVM's lists of processors go by backend, which may serve more than one platform.
bool suits(const Triple &triple, StringRef name) {
  ARM::ArchKind arch = ARM::parseCPUArch(name);
  if (triple.isArmMClass())
    return arch == ARM::parseArch(triple.getArchName());
  if (triple.isARM())
    return name == "generic" ||
           ARM::parseArchProfile(ARM::getArchName(arch)) == ARM::ProfileKind::A;
  return !triple.isWasm() || name == "generic";
}

Expected<Target> describe(const Platform &platform, const Triple &triple, StringRef name) {
  if (name == "native" && triple.getArch() == Triple(sys::getProcessTriple()).getArch())
    return describeHost(triple);
  auto subtarget = [&](StringRef cpu) {
    return std::unique_ptr<MCSubtargetInfo>(
        backendOf(triple).createMCSubtargetInfo(triple, cpu, ""));
  };
  if (!subtarget(platform.leastProcessor())->isCPUStringValid(name) || !suits(triple, name))
    return createStringError("'" + name + "' is not a processor for " + platform.name + "; try " +
                             platform.processors);
  std::unique_ptr<MCSubtargetInfo> info = subtarget(name);
  return describeProcessor(triple, name,
                           [&](StringRef word) { return info->checkFeatures("+" + word.str()); });
}

/// Apple's linker compares the system's version in an object with the program's.
Triple withVersionOf(const Triple &given, const Platform &platform) {
  Triple triple(platform.triple);
  if (given.isOSDarwin() && given.getOS() != Triple::Darwin && given.getOSMajorVersion() != 0)
    triple.setOSName(
        (Triple::getOSTypeName(triple.getOS()) + given.getOSVersion().getAsString()).str());
  return triple;
}

bool isHostPlatform(const Platform &platform) {
  Expected<const Platform &> host = Platform::find(Triple(sys::getProcessTriple()));
  if (host)
    return &*host == &platform;
  consumeError(host.takeError());
  return false;
}

} // namespace

uint64_t featureMaskOf(const Target &target) {
  uint64_t mask = 0;
  for (auto [bit, feature] : enumerate(testedFeaturesOf(Triple(target.triple))))
    if (target.has(feature))
      mask |= uint64_t{1} << bit;
  return mask;
}

Expected<Machine> Machine::create(StringRef tripleName, ArrayRef<std::string> cpus, Device device) {
  Triple given(tripleName.empty() ? sys::getProcessTriple() : Triple::normalize(tripleName));
  Expected<const Platform &> platform = Platform::find(given);
  if (!platform)
    return platform.takeError();
  Triple triple = withVersionOf(given, *platform);
  if (cpus.size() > 1 && testedFeaturesOf(triple).empty())
    return createStringError("a library for " + platform->name +
                             " cannot choose its processor at run time; give one --cpu");

  Machine machine{&*platform};
  std::string fallback = machine.isHost() ? "native" : platform->leastProcessor().str();
  // Programs count on it that a library for one such processor runs on all of them.
  bool onlyTunes = cpus.size() <= 1 && triple.isAArch64() && triple.isGNUEnvironment();
  for (const std::string &name : cpus.empty() ? ArrayRef(fallback) : cpus) {
    Expected<Target> target = describe(*platform, triple, name);
    if (!target)
      return target.takeError();
    if (onlyTunes)
      target->features = describeAArch64([](StringRef) { return false; }).features;
    target->triple = triple.str();
    target->device = device;
    // Of two with the same extensions, the second would never be chosen.
    if (none_of(machine.targets,
                [&](const Target &other) { return other.features == target->features; }))
      machine.targets.push_back(*target);
  }
  // Later bits are later extensions.
  sort(machine.targets,
       [](const Target &a, const Target &b) { return featureMaskOf(a) > featureMaskOf(b); });
  return machine;
}

bool Machine::isHost() const { return isHostPlatform(*platform); }

std::unique_ptr<TargetMachine> Machine::createTargetMachine() const {
  const Target &target = targets.front();
  TargetOptions options;
  // These let an application's linker drop the functions that it does not call.
  options.FunctionSections = options.DataSections = !triple().isOSWindows();
  // Where a library does not choose, all of it is for the one processor.
  bool chooses = !testedFeaturesOf(triple()).empty();
  return std::unique_ptr<TargetMachine>(backendOf(triple()).createTargetMachine(
      triple(), chooses ? platform->leastProcessor() : target.cpu, chooses ? "" : target.features,
      options, target.isMicrocontroller() || triple().isWasm() ? Reloc::Static : Reloc::PIC_));
}

} // namespace ingot
