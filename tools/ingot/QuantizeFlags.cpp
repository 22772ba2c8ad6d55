#include "tools/ingot/QuantizeFlags.h"

#include "tools/ingot/ModelFlags.h"
#include "tools/ingot/PrintCalibration.h"
#include "tools/ingot/Terminal.h"

namespace ingot {

void QuantizeFlags::addTo(Command command) {
  Command group = command.group("Precision");
  Flag quantize = group.option("--quantize", "FORM", narrowForm, llvm::join(kNarrowFormNames, ", "))
                      .oneOf({kNarrowFormNames.begin(), kNarrowFormNames.end()});
  group
      .option("--calibrate", "FILE", files,
              "Examples, as for train --data: fix int8's ranges, and report the errors")
      .needs(quantize);
  group.option("--keep-float", "NODE", keptFloat, "A layer to leave in float, like 'head/*'")
      .needs(quantize);
}

void QuantizeFlags::resolve(CompileOptions &options) const {
  if (std::optional<NarrowForm> form = findNarrowForm(narrowForm))
    options.quantization = {*form, keptFloat};
}

llvm::Error QuantizeFlags::calibrate(CompileOptions &options, const ModelFlags &model,
                                     DataOptions form) const {
  if (files.empty())
    return llvm::Error::success();
  form.files = files;
  form.constants = model.inputs;
  llvm::Expected<Calibration> calibration = ingot::calibrate(
      Session(options, terminalListener()), [&] { return model.readModel(); }, model.selection,
      form);
  if (!calibration)
    return calibration.takeError();
  printCalibration(llvm::errs(), *calibration);
  options.quantization = std::move(calibration->plan);
  return llvm::Error::success();
}

} // namespace ingot
