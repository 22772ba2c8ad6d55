// The shape of an ONNX graph: what its nodes use, and the graphs inside them.

#ifndef INGOT_COMPILER_FRONTENDS_ONNX_STRUCTURE_H
#define INGOT_COMPILER_FRONTENDS_ONNX_STRUCTURE_H

#include "compiler/frontends/onnx/onnx.pb.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Error.h"

namespace ingot::onnx {

/// The standard domain, which files spell in two ways, is the empty one.
llvm::StringRef normalDomain(llvm::StringRef domain);
/// The op's name in the table, such as "Add" or "com.microsoft.Gelu".
std::string qualifiedOp(const proto::NodeProto &node);

/// A node's branches or its body.
llvm::SmallVector<const proto::GraphProto *, 2> graphsIn(const proto::NodeProto &node);
llvm::SmallVector<proto::GraphProto *, 2> graphsIn(proto::NodeProto &node);

/// The inputs that are there, in order, and then what the graphs inside take from around the node.
llvm::SmallVector<llvm::StringRef> namesUsedBy(const proto::NodeProto &node);
/// The inputs that no initializer gives a value.
llvm::SmallVector<const proto::ValueInfoProto *> realInputsOf(const proto::GraphProto &graph);

/// `name`, or that with a number if it is among `taken`, which it joins.
std::string takeName(llvm::StringRef name, llvm::StringSet<> &taken);

/// In a graph and all those inside it: gives each node a name of its own, puts each after those
/// that it uses, and checks that every tensor has one definition.
llvm::Error normalize(proto::GraphProto &graph);

} // namespace ingot::onnx

#endif
