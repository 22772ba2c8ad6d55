#include "dialect/Ops.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

#include <limits>

using namespace mlir;

namespace ingot {

/// The terms of an anchor that takes a block of `sizes` for each result.
static Dim termsOf(Value result, Dims sizes) { return sizeOf(result) * product(sizes); }

/// Fixed sizes are a bare list, such as `[0, 4]`.
static void printSizes(OpAsmPrinter &printer, Operation *, Attribute sizes) {
  if (auto numbers = dyn_cast<DenseI64ArrayAttr>(sizes))
    numbers.print(printer);
  else
    printer << sizes;
}

static ParseResult parseSizes(OpAsmParser &parser, Attribute &sizes) {
  if (failed(parser.parseOptionalLSquare()))
    return parser.parseAttribute(sizes);
  if (succeeded(parser.parseOptionalRSquare())) {
    sizes = parser.getBuilder().getDenseI64ArrayAttr({});
    return success();
  }
  sizes = DenseI64ArrayAttr::parseWithoutBraces(parser, {});
  return failure(!sizes || parser.parseRSquare());
}

} // namespace ingot

#include "dialect/Dialect.cpp.inc"
#include "dialect/Enums.cpp.inc"
#include "dialect/Interfaces.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "dialect/Attributes.cpp.inc"

#define GET_OP_CLASSES
#include "dialect/Ops.cpp.inc"

namespace ingot {

void IngotDialect::initialize() {
  registerShapes(getContext());
  addAttributes<SizesAttr, TargetAttr>();
  addOperations<
#define GET_OP_LIST
#include "dialect/Ops.cpp.inc"
      >();
}

void SizesAttr::print(AsmPrinter &printer) const {
  printer << "<\"" << toStringWithBounds(getSizes()) << "\">";
}

Attribute SizesAttr::parse(AsmParser &parser, Type) {
  std::string text;
  if (parser.parseLess() || parser.parseString(&text) || parser.parseGreater())
    return nullptr;
  std::optional<Shape> sizes = parseSizes(text);
  if (sizes && !areFixed(*sizes))
    return get(parser.getContext(), *sizes);
  parser.emitError(parser.getNameLoc(), "expected formulas such as \"2 * length<1..512>, 8\"");
  return nullptr;
}

bool isFree(Operation *op) {
  return op && (isa<ViewOp, IotaOp, SizeOp>(op) || op->hasTrait<trait::Decodes>());
}

Array identityOf(Binary combiner, DType dtype) {
  Array scalar(dtype, {});
  withElementType(dtype, [&]<typename T>(T) {
    T lowest{}, highest{};
    if constexpr (std::is_integral_v<T>) {
      lowest = std::numeric_limits<T>::lowest();
      highest = std::numeric_limits<T>::max();
    } else {
      highest = static_cast<T>(std::numeric_limits<float>::infinity());
      lowest = static_cast<T>(-std::numeric_limits<float>::infinity());
    }
    T &identity = scalar.elements<T>().front();
    switch (combiner) {
    case Binary::Mul:
      identity = static_cast<T>(1);
      break;
    case Binary::Max:
      identity = lowest;
      break;
    case Binary::Min:
      identity = highest;
      break;
    case Binary::And:
      identity = static_cast<T>(-1);
      break;
    default:
      break;
    }
  });
  return scalar;
}

std::string unsetVariableMessage(StringRef variable) {
  return "the variable '" + variable.str() +
         "' is read before it is set; give a --checkpoint, or run its initializer with --init";
}

std::optional<double> splatOf(Value value) {
  while (auto view = value.getDefiningOp<ViewOp>())
    value = view->getOperand(0);
  auto constant = value.getDefiningOp<ConstantOp>();
  if (!constant || sizeOf(value) != 1)
    return std::nullopt;
  return toArray(constant.getValue()).doubleAt(0);
}

} // namespace ingot
