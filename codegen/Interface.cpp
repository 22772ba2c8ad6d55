#include "codegen/Interface.h"

#include "dialect/FunctionNames.h"
#include "dialect/Sizes.h"

using namespace mlir;

namespace ingot {
namespace {

TensorInfo describeTensor(StringRef name, Type type, bool isShape = false) {
  return {name.str(), dtypeOf(type), Shape(shapeOf(type)), isShape};
}

FunctionInfo describeFunction(func::FuncOp function) {
  FunctionInfo info{.name = publicNameOf(function).str(), .sizes = givenSizesOf(function)};
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes())) {
    auto name = function.getArgAttrOfType<StringAttr>(index, kNameAttr);
    if (!name || function.getArgAttr(index, kVariableAttr))
      continue;
    auto tensor = function.getArgAttrOfType<TypeAttr>(index, kTypeAttr);
    (function.getArgAttr(index, kWritesAttr) ? info.outputs : info.inputs)
        .push_back(describeTensor(name, tensor ? tensor.getValue() : type,
                                  function.getArgAttr(index, kIsShapeAttr) != nullptr));
  }
  for (auto [index, type] : llvm::enumerate(function.getResultTypes()))
    if (auto name = function.getResultAttrOfType<StringAttr>(index, kNameAttr))
      info.outputs.push_back(
          describeTensor(name, type, function.getResultAttr(index, kIsShapeAttr) != nullptr));
  return info;
}

template <typename Info>
const Info *findByName(const std::vector<Info> &all, StringRef name) {
  auto found = llvm::find_if(all, [&](const Info &info) { return info.name == name; });
  return found == all.end() ? nullptr : &*found;
}

} // namespace

Shape TensorInfo::shapeFor(int64_t batch) const {
  Shape sizes = shape;
  if (isBatched())
    sizes.front() = batch;
  return sizes;
}

std::vector<TensorInfo> FunctionInfo::arguments() const {
  std::vector<TensorInfo> all = inputs;
  llvm::append_range(all, outputs);
  return all;
}

bool FunctionInfo::isBatched() const {
  return llvm::any_of(inputs, std::mem_fn(&TensorInfo::isBatched));
}

bool FunctionInfo::tells(Dims formulas) const {
  return llvm::all_of(namesIn(formulas),
                      [&](const Dim &name) { return llvm::is_contained(sizes, name); });
}

Shape FunctionInfo::roomFor(const TensorInfo &argument) const {
  return llvm::map_to_vector<6>(argument.shape, [&](const Dim &size) {
    return size.isFixed() ? size : maximum(size.boundIn(sizes), 0);
  });
}

IntVector FunctionInfo::roomFor(const TensorInfo &argument, const CallSizes &call) const {
  IntVector room = evaluate(roomFor(argument), call.named);
  if (argument.isBatched())
    room.front() = call.batch;
  return room;
}

llvm::Expected<CallSizes> FunctionInfo::sizesOf(ArrayRef<Array> values) const {
  CallSizes call;
  bool hasBatch = false;
  for (auto [feed, value] : llvm::zip_equal(inputs, values)) {
    if (feed.isBatched() && value.rank() > 0 && !std::exchange(hasBatch, true))
      call.batch = value.shape().front();
    Shape shape = feed.shapeFor(call.batch);
    auto fits = [](const Dim &size, int64_t given) { return !size.isFixed() || size == given; };
    if (value.dtype() != feed.dtype || !llvm::equal(shape, value.shape(), fits))
      return llvm::createStringError("'" + feed.name + "' is given a " +
                                     describeType(value.dtype(), value.shape()) +
                                     ", but must be a " + describeType(feed.dtype, shape));
    if (llvm::Error error = bindSizes(feed.name, shape, value.shape(), call.named))
      return error;
  }
  return call;
}

Interface Interface::of(ModuleOp module) {
  Interface interface;
  for (auto function : module.getOps<func::FuncOp>())
    if (function.isPublic())
      interface.functions.push_back(describeFunction(function));
  for (auto variable : module.getOps<VariableOp>())
    if (!variable.getHidden())
      interface.variables.push_back(describeTensor(variable.getSymName(), variable.getType()));
  return interface;
}

const FunctionInfo *Interface::findFunction(StringRef name) const {
  return findByName(functions, name);
}

const TensorInfo *Interface::findVariable(StringRef name) const {
  return findByName(variables, name);
}

} // namespace ingot
