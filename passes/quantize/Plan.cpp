#include "passes/quantize/Plan.h"

#include "dialect/EnumNames.h"
#include "dialect/Fields.h"
#include "dialect/Training.h"
#include "passes/quantize/Layers.h"

#include "mlir/IR/Builders.h"

using namespace mlir;

namespace ingot {

/// In the order of `Probe`.
constexpr std::array<StringLiteral, 3> kProbeNames = {"none", "inputs", "errors"};

std::optional<NarrowForm> findNarrowForm(StringRef name) {
  return findByName<NarrowForm>(kNarrowFormNames, name);
}

void QuantizationPlan::attachTo(ModuleOp module) const {
  mlir::Builder builder(module);
  NamedAttrList fields, spans;
  for (const auto &[key, range] : ranges)
    spans.append(key, builder.getDenseF64ArrayAttr({range.low, range.high}));
  fields.set("form", builder.getStringAttr(nameOf(form)));
  fields.set("keep_float", builder.getStrArrayAttr(llvm::to_vector_of<StringRef>(keptFloat)));
  fields.set("ranges", builder.getDictionaryAttr(spans));
  fields.set("probe", builder.getStringAttr(kProbeNames[static_cast<size_t>(probe)]));
  fields.set("own_tables", builder.getStrArrayAttr(findNodesWithOwnTables(module)));
  fields.set("trains", builder.getBoolAttr(module->hasAttr(kTrainingAttr)));
  module->setAttr(kQuantizationAttr, builder.getDictionaryAttr(fields));
}

static bool setNames(std::vector<std::string> &names, ArrayAttr list) {
  if (!llvm::all_of(list, llvm::IsaPred<StringAttr>))
    return false;
  for (StringRef name : list.getAsValueRange<StringAttr>())
    names.push_back(name.str());
  return true;
}

static bool setRanges(QuantizationPlan &plan, DictionaryAttr spans) {
  return llvm::all_of(spans, [&](NamedAttribute span) {
    auto ends = dyn_cast<DenseF64ArrayAttr>(span.getValue());
    if (!ends || ends.size() != 2 || !(ends[0] <= 0 && ends[1] >= 0 && ends[0] < ends[1]))
      return false;
    plan.ranges[span.getName().str()] = {ends[0], ends[1]};
    return true;
  });
}

/// False if there is no such field, or it cannot have that value.
static bool setField(QuantizationPlan &plan, StringRef field, Attribute value) {
  auto set = [](auto &member, auto found) {
    member = found.value_or(member);
    return found.has_value();
  };
  if (auto text = dyn_cast<StringAttr>(value))
    return (field == "form" && set(plan.form, findNarrowForm(text))) ||
           (field == "probe" && set(plan.probe, findByName<Probe>(kProbeNames, text)));
  if (auto list = dyn_cast<ArrayAttr>(value))
    return (field == "keep_float" && setNames(plan.keptFloat, list)) ||
           (field == "own_tables" && setNames(plan.ownTables, list));
  if (auto truth = dyn_cast<BoolAttr>(value))
    return field == "trains" && set(plan.trains, std::optional(truth.getValue()));
  auto spans = dyn_cast<DictionaryAttr>(value);
  return spans && field == "ranges" && setRanges(plan, spans);
}

FailureOr<QuantizationPlan> QuantizationPlan::of(ModuleOp module) {
  return readFields(module, kQuantizationAttr, setField);
}

} // namespace ingot
