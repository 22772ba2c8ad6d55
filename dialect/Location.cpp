#include "dialect/Location.h"

#include "dialect/NodeNames.h"

#include "mlir/IR/BuiltinAttributes.h"

using namespace mlir;

namespace ingot {

std::string NodeOrigin::describe() const {
  return ("'" + shortName(name) + "' (" + op + ")").str();
}

Location nodeLocation(MLIRContext *context, const NodeOrigin &origin) {
  Location position = FileLineColLoc::get(context, origin.file, origin.line, origin.column);
  return NameLoc::get(StringAttr::get(context, origin.name),
                      NameLoc::get(StringAttr::get(context, origin.op), position));
}

SmallVector<NodeOrigin> originsOf(Location location) {
  SmallVector<NodeOrigin> origins;
  location->walk([&](Location part) {
    auto node = dyn_cast<NameLoc>(part);
    auto op = node ? dyn_cast<NameLoc>(node.getChildLoc()) : nullptr;
    auto position = op ? dyn_cast<FileLineColLoc>(op.getChildLoc()) : nullptr;
    if (position)
      origins.push_back({node.getName(), op.getName(), position.getFilename(), position.getLine(),
                         position.getColumn()});
    return WalkResult::advance();
  });
  return origins;
}

} // namespace ingot
