#ifndef INGOT_DIALECT_FIELDS_H
#define INGOT_DIALECT_FIELDS_H

#include "mlir/IR/BuiltinOps.h"

namespace ingot {

/// The options in the module's dictionary of that name, or their defaults. Reports an error for a
/// field that `setField` does not take.
template <typename Options>
mlir::FailureOr<Options> readFields(mlir::ModuleOp module, llvm::StringRef name,
                                    bool (*setField)(Options &, llvm::StringRef, mlir::Attribute)) {
  Options options;
  if (auto fields = module->getAttrOfType<mlir::DictionaryAttr>(name))
    for (mlir::NamedAttribute field : fields)
      if (!setField(options, field.getName(), field.getValue()))
        return mlir::emitError(module.getLoc())
               << name << " cannot have " << field.getName().strref() << " = " << field.getValue();
  return options;
}

} // namespace ingot

#endif
