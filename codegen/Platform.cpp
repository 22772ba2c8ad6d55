#include "codegen/Platform.h"

using namespace llvm;

namespace ingot {

constexpr StringLiteral kX86 = "x86-64, x86-64-v3, x86-64-v4, skylake, znver4";
constexpr StringLiteral kAArch64 = "generic, cortex-a72, cortex-a76, neoverse-n1";
constexpr StringLiteral kPosixFlags = "-lm -lpthread";

// Apple's versions are the first that tell a processor's features by today's names.
// clang-format off
constexpr Platform kPlatforms[] = {
    {"x86_64-linux-gnu", "x86_64-unknown-linux-gnu", "linux-x86_64", kX86,
     "lib*.a", "lib*.so", "", kPosixFlags, "libm.so.6 libpthread.so.0 libc.so.6"},
    {"aarch64-linux-gnu", "aarch64-unknown-linux-gnu", "linux-aarch64", kAArch64,
     "lib*.a", "lib*.so", "", kPosixFlags, "libm.so.6 libpthread.so.0 libc.so.6"},
    {"x86_64-linux-musl", "x86_64-unknown-linux-musl", "linux-x86_64", kX86,
     "lib*.a", "lib*.so", "", kPosixFlags, "libc.so"},
    {"aarch64-linux-musl", "aarch64-unknown-linux-musl", "linux-aarch64", kAArch64,
     "lib*.a", "lib*.so", "", kPosixFlags, "libc.so"},
    {"armv7-linux-gnueabihf", "armv7-unknown-linux-gnueabihf", "linux-arm",
     "generic, cortex-a7, cortex-a9, cortex-a15",
     "lib*.a", "lib*.so", "", kPosixFlags, "libm.so.6 libpthread.so.0 libgcc_s.so.1 libc.so.6"},
    {"aarch64-linux-android", "aarch64-unknown-linux-android23", "linux-aarch64", kAArch64,
     "lib*.a", "lib*.so", "", "-lm", "libm.so libc.so"},
    {"x86_64-windows-gnu", "x86_64-unknown-windows-gnu", "windows", kX86,
     "lib*.a", "*.dll", "lib*.dll.a", "", ""},
    {"x86_64-windows-msvc", "x86_64-unknown-windows-msvc", "windows", kX86,
     "*.lib", "*.dll", "*.lib", "", ""},
    {"arm64-apple-macos", "arm64-apple-macosx12.0.0", "darwin", "apple-m1, apple-m2, apple-m4",
     "lib*.a", "", "", "", ""},
    {"arm64-apple-ios", "arm64-apple-ios15.0.0", "darwin", "apple-a7, apple-a13, apple-a17",
     "lib*.a", "", "", "", ""},
    {"arm64-apple-ios-simulator", "arm64-apple-ios15.0.0-simulator", "darwin", "apple-m1, apple-m4",
     "lib*.a", "", "", "", ""},
    {"wasm32-wasip1", "wasm32-unknown-wasip1", "wasi", "generic",
     "lib*.a", "*.wasm", "", "", ""},
    {"thumbv7em-none-eabihf", "thumbv7em-unknown-none-eabihf", "cortex-m", "cortex-m4, cortex-m7",
     "lib*.a", "", "", "-lm", ""},
    {"thumbv8.1m.main-none-eabihf", "thumbv8.1m.main-unknown-none-eabihf", "cortex-m",
     "cortex-m55, cortex-m52, cortex-m85",
     "lib*.a", "", "", "-lm", ""},
};
// clang-format on

/// What tells platforms apart, with one value for each set of synonyms.
static auto keyOf(const Triple &triple) {
  // Debian's `arm` is ARMv7, and either instruction set can call the other.
  bool isArm = triple.getArch() == Triple::arm || triple.getArch() == Triple::thumb;
  bool isPlainArm = isArm && triple.getSubArch() == Triple::NoSubArch;
  Triple::OSType system = triple.isMacOSX() ? Triple::MacOSX : triple.getOS();
  bool isPlainLinux = triple.isOSLinux() && !triple.hasEnvironment();
  return std::tuple(isArm ? Triple::arm : triple.getArch(),
                    isPlainArm ? Triple::ARMSubArch_v7 : triple.getSubArch(),
                    system == Triple::WASI ? Triple::WASIp1 : system,
                    isPlainLinux ? Triple::GNU : triple.getEnvironment());
}

Expected<const Platform &> Platform::find(const Triple &triple) {
  for (const Platform &platform : kPlatforms)
    if (keyOf(Triple(platform.triple)) == keyOf(triple))
      return platform;
  auto names = map_range(kPlatforms, [](const Platform &each) { return StringRef(each.name); });
  return createStringError("cannot compile for '" + triple.str() + "'; the triples are " +
                           join(names, ", "));
}

std::string fileNameOf(StringRef pattern, StringRef name) {
  auto [before, after] = pattern.split('*');
  return (before + name + after).str();
}

} // namespace ingot
