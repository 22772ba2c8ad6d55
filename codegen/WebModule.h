// Writes the JavaScript around NAME.wasm.

#ifndef INGOT_CODEGEN_WEBMODULE_H
#define INGOT_CODEGEN_WEBMODULE_H

#include "codegen/Library.h"

namespace ingot {

/// NAME.mjs
std::string generateWebModule(const Library &library);
/// NAME.d.ts
std::string generateWebTypes(const Library &library);

} // namespace ingot

#endif
