#include "kernels/cpu/Dot.h"

#include "kernels/Code.h"
#include "kernels/opencl/Costs.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/TargetParser/Triple.h"

using namespace mlir;

namespace ingot {

/// The bytes of the shortest vector that any of the instructions takes.
constexpr int64_t kVectorBytes = 16;

static int64_t bytesIn(Element x) { return x.width() * bytesOf(x.dtype()); }

/// An intrinsic of LLVM's that gives `width` lanes of `dtype`.
static Element call(const Twine &name, DType dtype, int64_t width, ArrayRef<Element> operands) {
  Code &code = operands.front().code();
  auto op = LLVM::CallIntrinsicOp::create(
      code, registerType(code.getContext(), dtype, width), code.getStringAttr("llvm." + name),
      llvm::map_to_vector(operands, std::mem_fn(&Element::value)));
  return {code, op.getResult(0), dtype};
}

/// Every `step`th lane, from `first` on.
static Element everyNth(Element x, int64_t first, int64_t step) {
  if (step == 1)
    return x;
  if (x.width() == step)
    return lanesFrom(x, first).firstLanes(1);
  IntVector lanes;
  for (int64_t lane = first; lane < x.width(); lane += step)
    lanes.push_back(lane);
  return x.shuffle(x, lanes);
}

static Element addPlainly(Element sums, Element left, Element right, int64_t group) {
  for (int64_t first : llvm::seq(group))
    sums = sums + convert(everyNth(left, first, group), DType::I32) *
                      convert(everyNth(right, first, group), DType::I32);
  return sums;
}

//===------------------------------------------------------------------------------------------===//
// x86
//===------------------------------------------------------------------------------------------===//

/// An instruction's intrinsic has another name for each length of vector.
static std::string x86Name(Element x, StringRef shortest, StringRef longest, StringRef common) {
  int64_t bytes = bytesIn(x);
  return (bytes == 64 ? "x86.avx512." + longest + ".512"
                      : "x86." + (bytes == 32 ? "avx2" : shortest) + "." + common)
      .str();
}

static Element pmaddwd(Element sums, Element left, Element right) {
  return sums + call(x86Name(left, "sse2", "pmaddw.d", "pmadd.wd"), DType::I32, sums.width(),
                     {left, right});
}

static Element pmaddubsw(Element sums, Element left, Element right) {
  StringRef name = bytesIn(left) == kVectorBytes ? "pmadd.ub.sw.128" : "pmadd.ub.sw";
  Element pairs =
      call(x86Name(left, "ssse3", "pmaddubs.w", name), DType::I16, left.width() / 2, {left, right});
  return pmaddwd(sums, pairs, pairs.number(1).spread(pairs.width()));
}

static Element vnni(Element sums, Element left, Element right) {
  StringRef name = left.dtype() == DType::U8 ? "x86.avx512.vpdpbusd." : "x86.avx512.vpdpwssd.";
  return call(name + Twine(8 * bytesIn(sums)), DType::I32, sums.width(), {sums, left, right});
}

static SmallVector<Dot> dotsOfX86(const Target &target) {
  if (target.has("avx512vnni") || (target.has("avxvnni") && !target.has("avx512f")))
    return {{DType::U8, DType::I8, 4, vnni}, {DType::I16, DType::I16, 2, vnni}};
  // The first AVX has long vectors only for floats. LLVM splits the plain form for it.
  if (target.has("avx") && !target.has("avx2"))
    return {{DType::I16, DType::I16, 2, nullptr, 1}};
  SmallVector<Dot> dots = {{DType::I16, DType::I16, 2, pmaddwd, 1}};
  if (target.has("ssse3"))
    dots.insert(dots.begin(), {DType::U8, DType::I8, 4, pmaddubsw, 2, /*needsSmallPairs=*/true});
  return dots;
}

//===------------------------------------------------------------------------------------------===//
// Arm and WebAssembly
//===------------------------------------------------------------------------------------------===//

static Element sdot(Element sums, Element left, Element right) {
  return call("aarch64.neon.sdot", DType::I32, sums.width(), {sums, left, right});
}

/// One product of two bytes always fits 16 bits.
static Element smull(Element left, Element right) {
  return convert(left, DType::I16) * convert(right, DType::I16);
}

static Element sadalp(Element sums, Element left, Element right) {
  return sums + call("aarch64.neon.saddlp", DType::I32, sums.width(), {smull(left, right)});
}

static Element vpadal(Element sums, Element left, Element right) {
  return call("arm.neon.vpadals", DType::I32, sums.width(), {sums, smull(left, right)});
}

static Element wasmDot(Element sums, Element left, Element right) {
  return sums + call("wasm.dot", DType::I32, sums.width(), {left, right});
}

/// Bytes 0 and 2 of a word, and bytes 1 and 3, each become a pair of halfwords to multiply.
static Element smlad(Element sum, Element left, Element right) {
  for (double bits : {0, 8}) {
    auto halfwords = [&](Element bytes) {
      Element word = reinterpret(bytes, DType::I32);
      Element rotated = call("fshr", DType::I32, 1, {word, word, word.number(bits)});
      return call("arm.sxtb16", DType::I32, 1, {rotated});
    };
    sum = call("arm.smlad", DType::I32, 1, {halfwords(left), halfwords(right), sum});
  }
  return sum;
}

static Element vmlava(Element sum, Element left, Element right) {
  Element products = convert(left, DType::I32) * convert(right, DType::I32);
  return sum + call("vector.reduce.add", DType::I32, 1, {products});
}

/// The general registers hold four sums, beside addresses and the DSP's widened operands. The
/// temporaries leave a tile no more than that: 2 by 2 for the DSP, and 1 by 4 for Helium.
static SmallVector<Dot> dotsOfCortexM(const Target &target) {
  auto scalar = [&](DType dtype, int64_t group, Dot::Add instruction, int64_t registers) {
    return Dot{dtype,
               dtype,
               group,
               instruction,
               target.vectorRegisters - registers,
               /*needsSmallPairs=*/false,
               /*hasScalarSums=*/true};
  };
  const Dot bytes = {DType::I8, DType::I8, 1}, plain = {DType::I16, DType::I16, 1};
  if (target.has("mve.fp"))
    return {scalar(DType::I8, 16, vmlava, 2), scalar(DType::I8, 8, vmlava, 2), bytes,
            scalar(DType::I16, 8, vmlava, 2), plain};
  return {scalar(DType::I8, 4, smlad, 7), bytes, plain};
}

SmallVector<Dot> dotsOf(const Target &target) {
  const Dot plain = {DType::I16, DType::I16, 1};
  llvm::Triple triple(target.triple);
  // A GPU multiplies four bytes at once, however they are laid out. A group of them is one load,
  // but the family for CPUs has no vectors that are long enough for those.
  if (opencl::isForGpus(target))
    return {{DType::I8, DType::I8, target.device == Device::OpenclGpu ? 4 : 1}, plain};
  if (target.usesOpenCl())
    return {plain};
  if (triple.isX86())
    return dotsOfX86(target);
  if (triple.isWasm())
    return {{DType::I16, DType::I16, 2, wasmDot, 1}};
  if (target.isMicrocontroller())
    return dotsOfCortexM(target);
  if (triple.isAArch64() && target.has("dotprod"))
    return {{DType::I8, DType::I8, 4, sdot}, plain};
  return {{DType::I8, DType::I8, 2, triple.isAArch64() ? sadalp : vpadal, 1}, plain};
}

std::optional<Dot> findDot(const Target &target, DType left, DType right,
                           function_ref<bool(const Dot &)> suits) {
  for (const Dot &dot : dotsOf(target))
    if (dot.left == left && dot.right == right && suits(dot))
      return dot;
  return std::nullopt;
}

std::optional<Dot> dotOf(const Target &target, Operation *op) {
  auto product = dyn_cast<PackedMatMulOp>(op);
  if (!product || dtypeOf(product.getLhs()) == dtypeOf(product.getType()))
    return std::nullopt;
  Dot plain = {dtypeOf(product.getLhs()), dtypeOf(product.getRhs()), product.groupSize()};
  auto suits = [&](const Dot &dot) {
    return dot.group == plain.group && (product.getSmallPairs() || !dot.needsSmallPairs);
  };
  return findDot(target, plain.left, plain.right, suits).value_or(plain);
}

Element Dot::add(Element sums, Element lhs, Element rhs) const {
  if (!instruction || (bytesIn(sums) < kVectorBytes && !hasScalarSums))
    return addPlainly(sums, lhs, rhs, group);
  return instruction(sums, lhs.spread(group * sums.width()), rhs.spread(group * sums.width()));
}

} // namespace ingot
