#include "dialect/Sizes.h"

using namespace mlir;

namespace ingot {

Shape sizesOf(ModuleOp module) {
  Attribute names = module->getAttr(kSizesAttr);
  return names ? fromSizesAttr(names) : Shape();
}

void setSizes(ModuleOp module, Dims names) {
  if (names.empty())
    module->removeAttr(kSizesAttr);
  else
    module->setAttr(kSizesAttr, toSizesAttr(module.getContext(), names));
}

Shape givenSizesOf(func::FuncOp function) {
  Shape sizes;
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes())) {
    auto tensor = function.getArgAttrOfType<TypeAttr>(index, kTypeAttr);
    if (!function.getArgAttr(index, kWritesAttr))
      llvm::append_range(sizes, shapeOf(tensor ? tensor.getValue() : type));
  }
  Shape names = namesIn(sizes), order = sizesOf(function->getParentOfType<ModuleOp>());
  llvm::erase_if(order, [&](const Dim &name) { return !llvm::is_contained(names, name); });
  llvm::append_range(order, names);
  return namesIn(order);
}

bool dependsOnData(const Dim &size) {
  return llvm::any_of(namesIn(size),
                      [](const Dim &name) { return name.name().starts_with(kDataSizePrefix); });
}

/// Visits the lists of sizes that are not all fixed.
static void forEachFormula(Operation *op, function_ref<void(Dims)> visit) {
  auto visitAttribute = [&](Attribute attribute) {
    if (auto sizes = dyn_cast_if_present<SizesAttr>(attribute))
      visit(sizes.getSizes());
  };
  for (Value value : llvm::concat<Value>(op->getOperands(), op->getResults()))
    if (auto tensor = dyn_cast<RankedTensorType>(value.getType()))
      visitAttribute(tensor.getEncoding());
  NamedAttrList attributes;
  op->getName().populateInherentAttrs(op, attributes);
  for (NamedAttribute attribute : attributes)
    visitAttribute(attribute.getValue());
}

bool hasFixedSizes(Operation *op) {
  bool isFixed = true;
  forEachFormula(op, [&](Dims) { isFixed = false; });
  return isFixed;
}

Shape namesIn(Operation *op) {
  Shape sizes;
  if (!isa<DefineSizeOp>(op))
    forEachFormula(op, [&](Dims more) { llvm::append_range(sizes, more); });
  return namesIn(sizes);
}

Shape namesDefinedIn(Operation *op) {
  Shape names;
  op->walk([&](DefineSizeOp definition) { names.push_back(definition.getSize()); });
  return namesIn(names);
}

bool usesAnyOf(Operation *op, Dims names) {
  return !names.empty() && llvm::any_of(namesIn(op), [&](const Dim &name) {
    return llvm::is_contained(names, name);
  });
}

llvm::Error bindSizes(StringRef feed, Dims shape, Ints actual, SizeValues &values) {
  auto fail = [&](const Twine &why) {
    return llvm::createStringError("the feed '" + feed + "' is " + toString(actual) + ", but " +
                                   why);
  };
  auto mayMatch = [](const Dim &size, int64_t given) { return !size.isFixed() || size == given; };
  if (!llvm::equal(shape, actual, mayMatch))
    return fail("was compiled as " + toString(shape));
  for (auto [size, given] : llvm::zip_equal(shape, actual)) {
    if (size.isFixed())
      continue;
    // Labels have the shape of a result, in sizes that the feeds before them gave.
    if (size.name().empty()) {
      auto isGiven = [&](const Dim &name) { return values.contains(name.name()); };
      if (!llvm::all_of(namesIn(size), isGiven) || size.evaluate(values) != given)
        return fail("was compiled as " + toString(shape));
      continue;
    }
    if (given < size.lowest() || given > size.highest())
      return fail("the size '" + size.name() + "' was compiled for " + Twine(size.lowest()) + ".." +
                  Twine(size.highest()));
    if (int64_t earlier = values.try_emplace(size.name(), given).first->second; earlier != given)
      return fail("another axis makes the size '" + size.name() + "' " + Twine(earlier));
  }
  return llvm::Error::success();
}

FixedOp::FixedOp(Operation *original, const SizeValues &values) : copy(original->clone()) {
  MLIRContext *context = original->getContext();
  auto fix = [&](Dims sizes) { return toShape(evaluate(sizes, values)); };
  auto typeOf = [&](Value value) {
    return tensorType(context, dtypeOf(value), fix(shapeOf(value)));
  };
  for (OpOperand &operand : copy->getOpOperands())
    operand.set(operands.addArgument(typeOf(operand.get()), copy->getLoc()));
  for (Value result : copy->getResults())
    result.setType(typeOf(result));
  for (NamedAttribute attribute : original->getAttrDictionary())
    if (auto sizes = dyn_cast<SizesAttr>(attribute.getValue()))
      copy->setAttr(attribute.getName(), toSizesAttr(context, fix(sizes.getSizes())));
}

} // namespace ingot
