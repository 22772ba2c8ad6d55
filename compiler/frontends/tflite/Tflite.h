// TFLite's (LiteRT's) row in the table of frontends.

#ifndef INGOT_COMPILER_FRONTENDS_TFLITE_TFLITE_H
#define INGOT_COMPILER_FRONTENDS_TFLITE_TFLITE_H

#include "compiler/frontends/Frontend.h"

namespace ingot {

Frontend tfliteFrontend();

} // namespace ingot

#endif
