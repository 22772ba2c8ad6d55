// The TensorArray and TensorList ops.

#ifndef INGOT_COMPILER_IMPORT_LISTS_H
#define INGOT_COMPILER_IMPORT_LISTS_H

#include "compiler/import/Output.h"

namespace ingot {

namespace proto {
class NodeDef;
} // namespace proto

bool isListOp(llvm::StringRef op);
std::vector<llvm::StringRef> listOps();

Outputs importListNode(const proto::NodeDef &def, llvm::ArrayRef<Output> inputs, Builder &builder,
                       NodeContext &context);

} // namespace ingot

#endif
