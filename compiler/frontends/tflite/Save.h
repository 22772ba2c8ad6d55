// Writes trained weights into a copy of a file. All else stays as it is, even what ingot does not
// read, such as metadata.

#ifndef INGOT_COMPILER_FRONTENDS_TFLITE_SAVE_H
#define INGOT_COMPILER_FRONTENDS_TFLITE_SAVE_H

#include "compiler/frontends/tflite/File.h"

#include "llvm/ADT/StringMap.h"

namespace ingot::tflite {

/// `values` go by the names of constants, whose types they must have. Other names are passed over.
llvm::Expected<std::string> withWeights(const File &file, const llvm::StringMap<Array> &values);

} // namespace ingot::tflite

#endif
