// The report that `--calibrate` gives.

#ifndef INGOT_TOOLS_INGOT_PRINTCALIBRATION_H
#define INGOT_TOOLS_INGOT_PRINTCALIBRATION_H

#include "compiler/train/Calibration.h"

namespace ingot {

void printCalibration(llvm::raw_ostream &os, const Calibration &calibration);

} // namespace ingot

#endif
