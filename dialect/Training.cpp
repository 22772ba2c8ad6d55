#include "dialect/Training.h"

#include "dialect/EnumNames.h"
#include "dialect/Fields.h"
#include "dialect/Ops.h"

#include "mlir/IR/Builders.h"

using namespace mlir;

namespace ingot {

constexpr std::pair<StringLiteral, std::optional<double> Training::*> kOptionalNumbers[] = {
    {"momentum", &Training::momentum},        {"decay", &Training::decay},
    {"weight_decay", &Training::weightDecay}, {"clip_value", &Training::clipValue},
    {"clip_norm", &Training::clipNorm},
};

std::optional<Loss> findLoss(StringRef name) { return findByName<Loss>(kLossNames, name); }

std::optional<Optimizer> findOptimizer(StringRef name) {
  return findByName<Optimizer>(kOptimizerNames, name);
}

void Training::attachTo(ModuleOp module) const {
  mlir::Builder builder(module);
  NamedAttrList fields;
  fields.set("loss", builder.getStringAttr(kLossNames[static_cast<size_t>(loss)]));
  fields.set("labels", builder.getStringAttr(labels));
  if (labelType)
    fields.set("label_type", TypeAttr::get(elementType(module.getContext(), *labelType)));
  if (labelShape)
    fields.set("label_shape", toSizesAttr(builder.getContext(), *labelShape));
  fields.set("optimizer", builder.getStringAttr(kOptimizerNames[static_cast<size_t>(optimizer)]));
  for (auto [name, member] : kOptionalNumbers)
    if (const std::optional<double> &number = this->*member)
      fields.set(name, builder.getF64FloatAttr(*number));
  fields.set("epsilon", builder.getF64FloatAttr(epsilon));
  if (splitsStep)
    fields.set("split_step", builder.getUnitAttr());
  module->setAttr(kTrainingAttr, builder.getDictionaryAttr(fields));
}

/// False if there is no such field, or it cannot have that value.
static bool setField(Training &training, StringRef field, Attribute value) {
  auto set = [](auto &member, auto found) {
    if (found)
      member = *found;
    return found.has_value();
  };
  if (auto text = dyn_cast<StringAttr>(value))
    return (field == "loss" && set(training.loss, findLoss(text))) ||
           (field == "labels" && set(training.labels, std::optional(text.str()))) ||
           (field == "optimizer" && set(training.optimizer, findOptimizer(text)));
  if (auto attribute = dyn_cast<FloatAttr>(value)) {
    std::optional number = attribute.getValueAsDouble();
    for (auto [name, member] : kOptionalNumbers)
      if (field == name)
        return set(training.*member, number);
    return field == "epsilon" && set(training.epsilon, number);
  }
  if (auto type = dyn_cast<TypeAttr>(value))
    return field == "label_type" && set(training.labelType, findDType(type.getValue()));
  if (isa<DenseI64ArrayAttr, SizesAttr>(value))
    return field == "label_shape" && set(training.labelShape, std::optional(fromSizesAttr(value)));
  return field == "split_step" && isa<UnitAttr>(value) &&
         set(training.splitsStep, std::optional(true));
}

FailureOr<Training> Training::of(ModuleOp module) {
  return readFields(module, kTrainingAttr, setField);
}

} // namespace ingot
