#include "codegen/opencl/Expressions.h"

#include "kernels/opencl/Attributes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

#include <bit>

using namespace mlir;
using llvm::formatv;

namespace ingot::opencl {

using Text = std::optional<std::string>;

static bool isMask(Type type) { return getElementTypeOrSelf(type).isInteger(1); }

std::string Expressions::operand(Value value) const {
  std::string text = textOf(value);
  bool isWord = llvm::all_of(text, [](char c) { return llvm::isAlnum(c) || c == '.' || c == '_'; });
  return isWord ? text : "(" + text + ")";
}

std::string Expressions::asSigned(Value value) const {
  Type from = value.getType();
  if (type(from) == signedType(from))
    return operand(value);
  return lanesOf(from) > 1 ? formatv("as_{0}({1})", signedType(from), textOf(value)).str()
                           : formatv("({0}){1}", signedType(from), operand(value)).str();
}

std::string Expressions::asUnsigned(Value value) const {
  Type from = value.getType();
  llvm::APInt constant;
  bool isNatural = matchPattern(value, m_ConstantInt(&constant)) && !constant.isNegative();
  if (from.isIndex() && !isNatural)
    return formatv("({0}){1}", unsignedType(from), operand(value));
  return isMask(from) && lanesOf(from) > 1 ? formatv("-{0}", operand(value)).str() : operand(value);
}

std::string Expressions::asResult(const std::string &integers, Type result) const {
  return lanesOf(result) > 1 ? formatv("as_{0}({1})", type(result), integers).str() : integers;
}

std::string Expressions::resizeMask(const std::string &mask, Type from, Type to) const {
  if (lanesOf(from) == 1 || bitsOf(from) == bitsOf(to))
    return mask;
  std::string resized = formatv("convert_{0}({1})", signedType(to), mask);
  // Mesa 22 misreads the sign of what was widened to 64 bits.
  return bitsOf(to) == 64 ? "(" + resized + " != 0l)" : resized;
}

//===------------------------------------------------------------------------------------------===//
// Arithmetic
//===------------------------------------------------------------------------------------------===//

namespace {
enum class Sign : uint8_t { Any, Signed, Unsigned };

struct Operator {
  StringRef symbol;
  Sign sign = Sign::Any;
};
} // namespace

static Operator operatorOf(StringRef name) {
  return llvm::StringSwitch<Operator>(name)
      .Cases({"arith.addf", "arith.addi"}, {"+"})
      .Cases({"arith.subf", "arith.subi"}, {"-"})
      .Cases({"arith.mulf", "arith.muli"}, {"*"})
      .Case("arith.divf", {"/"})
      .Case("arith.divsi", {"/", Sign::Signed})
      .Case("arith.divui", {"/", Sign::Unsigned})
      .Case("arith.remsi", {"%", Sign::Signed})
      .Case("arith.remui", {"%", Sign::Unsigned})
      .Case("arith.andi", {"&"})
      .Case("arith.ori", {"|"})
      .Case("arith.xori", {"^"})
      .Case("arith.shli", {"<<"})
      .Case("arith.shrsi", {">>", Sign::Signed})
      .Case("arith.shrui", {">>", Sign::Unsigned})
      .Default({});
}

/// The built-in function for an op, or nothing.
static StringRef functionOf(StringRef name) {
  return llvm::StringSwitch<StringRef>(name)
      .Case("arith.remf", "fmod")
      .Case("math.absf", "fabs")
      .Case("math.powf", "pow")
      .Case("math.roundeven", "rint")
      .StartsWith("math.", name.split('.').second)
      .Default({});
}

Text Expressions::arithmetic(Operation *op) const {
  StringRef name = op->getName().getStringRef();
  auto x = [&](unsigned index) { return operand(op->getOperand(index)); };
  // `fma` would be emulated where there is no instruction. This is contracted where there is one.
  if (name == "math.fma" || name == "vector.fma")
    return formatv("{0} * {1} + {2}", x(0), x(1), x(2));
  if (StringRef function = functionOf(name); !function.empty()) {
    auto arguments = llvm::map_range(op->getOperands(), [&](Value each) { return textOf(each); });
    return formatv("{0}({1})", function, llvm::join(llvm::to_vector(arguments), ", "));
  }
  if (isa<arith::NegFOp>(op))
    return "-" + x(0);
  if (isa<arith::MinSIOp, arith::MaxSIOp>(op) && op->getResult(0).getType().isIndex())
    return formatv("{0} {2} {1} ? {0} : {1}", x(0), x(1), isa<arith::MinSIOp>(op) ? "<" : ">");

  auto [symbol, sign] = operatorOf(name);
  if (symbol.empty())
    return std::nullopt;
  Value lhs = op->getOperand(0), rhs = op->getOperand(1);
  Type result = lhs.getType();
  if (sign == Sign::Signed)
    return asResult(formatv("{0} {1} {2}", asSigned(lhs), symbol, asSigned(rhs)), result);
  if (sign == Sign::Unsigned)
    return formatv("{0} {1} {2}", asUnsigned(lhs), symbol, asUnsigned(rhs));
  if (result.isIndex() && symbol == "+")
    return formatv("{0} + {1}", textOf(lhs), textOf(rhs));
  // C would multiply these as `int`, which may overflow.
  return formatv("{0}{1} {2} {3}", result.isInteger(16) && symbol == "*" ? "(uint)" : "", x(0),
                 symbol, x(1));
}

Text Expressions::comparison(Operation *op) const {
  if (auto select = dyn_cast<arith::SelectOp>(op)) {
    Value condition = select.getCondition();
    return formatv("{0} ? {1} : {2}",
                   resizeMask(operand(condition), condition.getType(), select.getType()),
                   operand(select.getTrueValue()), operand(select.getFalseValue()));
  }
  StringRef predicate;
  if (auto reals = dyn_cast<arith::CmpFOp>(op))
    predicate = stringifyEnum(reals.getPredicate());
  else if (auto integers = dyn_cast<arith::CmpIOp>(op))
    predicate = stringifyEnum(integers.getPredicate());
  else
    return std::nullopt;
  StringRef symbol = llvm::StringSwitch<StringRef>(predicate.take_back(2))
                         .Case("eq", "==")
                         .Case("ne", "!=")
                         .Case("lt", "<")
                         .Case("le", "<=")
                         .Case("gt", ">")
                         .Case("ge", ">=")
                         .Default({});
  // In C, only `!=` holds for a NaN.
  if (symbol.empty() || (isa<arith::CmpFOp>(op) && predicate.starts_with("u") != (symbol == "!=")))
    return std::nullopt;
  auto x = [&](unsigned index) {
    Value value = op->getOperand(index);
    return predicate.starts_with("s") ? asSigned(value) : asUnsigned(value);
  };
  return resizeMask(formatv("{0} {1} {2}", x(0), symbol, x(1)), op->getOperand(0).getType(),
                    op->getResult(0).getType());
}

/// The arguments are the two signs, the two types of a byte, and that of the sum.
constexpr const char *kDot = R"(uint dot_{0}{1}(uint a, uint b) {{
#ifdef __opencl_c_integer_dot_product_input_4x8bit_packed
  return dot_4x8packed_{0}{1}_{4}(a, b);
#else
  int4 products = convert_int4(as_{2}4(a)) * convert_int4(as_{3}4(b));
  return products.x + products.y + products.z + products.w;
#endif
}
)";

Text Expressions::dot(Operation *op) {
  auto call = dyn_cast<func::CallOp>(op);
  StringRef signs = call ? call.getCallee() : "";
  if (!signs.consume_front(kDotPrefix))
    return std::nullopt;
  auto byteOf = [](char sign) { return sign == 'u' ? "uchar" : "char"; };
  helpers.insert(formatv(kDot, signs[0], signs[1], byteOf(signs[0]), byteOf(signs[1]),
                         signs == "uu" ? "uint" : "int"));
  return formatv("dot_{0}({1}, {2})", signs, textOf(op->getOperand(0)), textOf(op->getOperand(1)));
}

//===------------------------------------------------------------------------------------------===//
// Conversions
//===------------------------------------------------------------------------------------------===//

// The runtime defines EXACT_HALVES where `cl_khr_fp16` keeps denormals and rounds to nearest.
// Without it, a float16 can only be converted on its way through memory.

constexpr const char *kFromHalves = R"(float{0} from_half{0}(ushort{0} bits) {{
#ifdef EXACT_HALVES
  return convert_float{0}(as_half{0}(bits));
#else
  return vload_half{0}(0, (const private half *)&bits);
#endif
}
)";

constexpr const char *kToHalves = R"(ushort{0} to_half{0}(float{0} value) {{
#ifdef EXACT_HALVES
  return as_ushort{0}(convert_half{0}_rte(value));
#else
  ushort{0} bits;
  vstore_half{0}_rte(value, 0, (private half *)&bits);
  return bits;
#endif
}
)";

std::string Expressions::convertHalves(Value value, Type result) {
  bool narrows = getElementTypeOrSelf(result).isF16();
  std::string lanes = withLanes("", lanesOf(result));
  helpers.insert(formatv(narrows ? kToHalves : kFromHalves, lanes));
  return formatv("{0}_half{1}({2})", narrows ? "to" : "from", lanes, textOf(value));
}

Text Expressions::conversion(Operation *op) {
  if (!isa<CastOpInterface>(op) || !isa<arith::ArithDialect>(op->getDialect()))
    return std::nullopt;
  Value value = op->getOperand(0);
  Type result = op->getResult(0).getType();
  auto convert = [&](const std::string &to, const std::string &text) -> std::string {
    return formatv(lanesOf(result) > 1 ? "convert_{0}({1})" : "({0}){1}", to, text);
  };
  if (isa<arith::BitcastOp>(op))
    return formatv("as_{0}({1})", type(result), textOf(value));
  if (getElementTypeOrSelf(value).isF16() || getElementTypeOrSelf(result).isF16())
    return convertHalves(value, result);
  if (isStoredAsBits(value.getType()) || isStoredAsBits(result))
    return std::nullopt;
  if (isa<arith::FPToSIOp>(op))
    return asResult(convert(signedType(result), operand(value)), result);
  bool keepsSign = isa<arith::ExtSIOp, arith::SIToFPOp, arith::IndexCastOp>(op);
  return convert(type(result), keepsSign ? asSigned(value) : asUnsigned(value));
}

//===------------------------------------------------------------------------------------------===//
// Lanes
//===------------------------------------------------------------------------------------------===//

static std::string swizzle(const std::string &vector, ArrayRef<int64_t> lanes) {
  std::string text = vector + ".s";
  for (int64_t lane : lanes)
    text += llvm::hexdigit(lane, /*LowerCase=*/true);
  return text;
}

Text Expressions::lanes(Operation *op) const {
  return llvm::TypeSwitch<Operation *, Text>(op)
      .Case([&](vector::BroadcastOp spread) {
        return formatv("({0})({1}{2})", type(spread.getType()),
                       isMask(spread.getType()) ? "-(int)" : "", operand(spread.getSource()));
      })
      .Case([&](vector::ExtractOp extract) {
        return swizzle(operand(extract.getSource()), extract.getStaticPosition());
      })
      .Case([&](vector::ShuffleOp shuffle) -> std::string {
        int64_t width = lanesOf(shuffle.getV1().getType());
        if (shuffle.getV1() == shuffle.getV2() || *llvm::max_element(shuffle.getMask()) < width)
          return swizzle(
              operand(shuffle.getV1()),
              llvm::map_to_vector(shuffle.getMask(), [&](int64_t lane) { return lane % width; }));
        auto picks = llvm::map_to_vector(shuffle.getMask(), [&](int64_t lane) {
          Value source = shuffle.getOperand(lane / width);
          if (SplatElementsAttr splat; matchPattern(source, m_Constant(&splat)))
            return scalar(cast<TypedAttr>(splat.getSplatValue<Attribute>()), /*isLane=*/true);
          return swizzle(operand(source), lane % width);
        });
        return formatv("({0})({1})", type(shuffle.getType()), llvm::join(picks, ", "));
      })
      .Default(std::nullopt);
}

//===------------------------------------------------------------------------------------------===//
// Memory
//===------------------------------------------------------------------------------------------===//

// The arguments of these two are a name, the element type, the lanes and the address space.

constexpr const char *kMaskedLoad = R"({1}{2} {0}(const {3} {1} *memory, long first, int{2} mask) {{
  if (all(mask))
    return vload{2}(0, memory + first);
  {1}{2} lanes = 0;
  for (int i = 0; i < {2}; ++i)
    if (((int *)&mask)[i])
      (({1} *)&lanes)[i] = memory[first + i];
  return lanes;
}
)";

/// The fifth argument is the type of an offset.
constexpr const char *kGather =
    R"({1}{2} {0}(const {3} {1} *memory, long first, int{2} mask, {4}{2} offsets) {{
  {1}{2} lanes = 0;
  for (int i = 0; i < {2}; ++i)
    if (((int *)&mask)[i])
      (({1} *)&lanes)[i] = memory[first + (({4} *)&offsets)[i]];
  return lanes;
}
)";

/// OpenCL's own `prefetch` wants an address within the buffer, and PoCL ignores it.
constexpr const char *kPrefetch =
    R"(#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define PREFETCH(address) __builtin_prefetch((const private void *)(size_t)(address), 0, 2)
#else
#define PREFETCH(address)
#endif
)";

std::string Expressions::load(Value memref, const std::string &index, int64_t count) const {
  return count == 1 ? formatv("{0}[{1}]", textOf(memref), index).str()
                    : formatv("vload{0}(0, &{1}[{2}])", count, textOf(memref), index).str();
}

/// If a constant mask is true for its first lanes alone, those in pieces that are whole vectors.
static SmallVector<SmallVector<int64_t>> piecesOf(Value mask) {
  DenseElementsAttr constant;
  if (!matchPattern(mask, m_Constant(&constant)) ||
      !std::is_sorted(constant.value_begin<bool>(), constant.value_end<bool>(), std::greater()))
    return {};
  SmallVector<SmallVector<int64_t>> pieces;
  int64_t used = llvm::count(constant.getValues<bool>(), true);
  for (int64_t first = 0; first < used; first += std::ssize(pieces.back()))
    pieces.push_back(llvm::to_vector(
        llvm::seq(first, first + static_cast<int64_t>(std::bit_floor<uint64_t>(used - first)))));
  return pieces;
}

/// `offsets` is null if the lanes are contiguous. Those that are masked off become zero.
std::string Expressions::maskedLoad(Value memref, Value index, Value offsets, Value mask,
                                    Type result) {
  std::string element = type(getElementTypeOrSelf(result));
  if (auto pieces = piecesOf(mask); !offsets && !pieces.empty()) {
    auto parts = llvm::map_to_vector(pieces, [&](ArrayRef<int64_t> piece) {
      return load(memref, formatv("{0} + {1}", textOf(index), piece.front()), std::ssize(piece));
    });
    parts.append(lanesOf(result) - 1 - pieces.back().back(), "(" + element + ")0");
    return formatv("({0})({1})", type(result), llvm::join(parts, ", "));
  }

  StringRef space = addressSpaceOf(memref);
  std::string arguments = formatv("{0}, {1}, {2}", textOf(memref), textOf(index), textOf(mask));
  std::string name =
      formatv("{0}_{1}_{2}", offsets ? "gather" : "masked_load", space, type(result));
  if (offsets) {
    std::string offset = signedType(getElementTypeOrSelf(offsets));
    name += "_by_" + offset;
    arguments += ", " + asSigned(offsets);
    helpers.insert(formatv(kGather, name, element, lanesOf(result), space, offset));
  } else {
    helpers.insert(formatv(kMaskedLoad, name, element, lanesOf(result), space));
  }
  return formatv("{0}({1})", name, arguments);
}

Text Expressions::memory(Operation *op) {
  auto at = [&](auto access) { return textOf(access.getIndices().front()); };
  return llvm::TypeSwitch<Operation *, Text>(op)
      .Case<memref::LoadOp, vector::LoadOp>(
          [&](auto read) { return load(op->getOperand(0), at(read), lanesOf(read.getType())); })
      .Case<memref::StoreOp, vector::StoreOp>([&](auto write) {
        int64_t count = lanesOf(op->getOperand(0).getType());
        std::string value = textOf(op->getOperand(0));
        std::string place = formatv("{0}[{1}]", textOf(op->getOperand(1)), at(write));
        return count == 1 ? place + " = " + value
                          : formatv("vstore{0}({1}, 0, &{2})", count, value, place).str();
      })
      .Case([&](vector::MaskedLoadOp read) {
        return maskedLoad(read.getBase(), read.getIndices().front(), nullptr, read.getMask(),
                          read.getType());
      })
      .Case([&](vector::GatherOp read) {
        return maskedLoad(read.getBase(), read.getOffsets().front(), read.getIndices(),
                          read.getMask(), read.getType());
      })
      .Case([&](memref::PrefetchOp hint) {
        helpers.insert(kPrefetch);
        return formatv("PREFETCH(&{0}[{1}])", textOf(hint.getMemref()), at(hint));
      })
      .Default(std::nullopt);
}

Text Expressions::print(Operation *op) {
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return literal(constant.getValue());
  StringRef id = llvm::StringSwitch<StringRef>(op->getName().getStringRef())
                     .Case("gpu.global_id", "get_global_id(0)")
                     .Case("gpu.block_id", "get_group_id(0)")
                     .Case("gpu.thread_id", "get_local_id(0)")
                     .Default({});
  Text text = id.empty() ? arithmetic(op) : id.str();
  text = text ? text : comparison(op);
  text = text ? text : dot(op);
  text = text ? text : conversion(op);
  text = text ? text : lanes(op);
  return text ? text : memory(op);
}

} // namespace ingot::opencl
