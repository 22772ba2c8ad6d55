// What every reader of a model format gives: a GraphDef, variable values and signatures.

#ifndef INGOT_COMPILER_FRONTENDS_TENSORFLOW_FORMATS_GRAPHDEFMODEL_H
#define INGOT_COMPILER_FRONTENDS_TENSORFLOW_FORMATS_GRAPHDEFMODEL_H

#include "compiler/frontends/Signature.h"
#include "compiler/frontends/tensorflow/formats/graph.pb.h"
#include "dialect/Array.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace ingot {

/// Where a checkpoint holds a variable.
struct SavedAs {
  std::string key;
  /// For one part of a partitioned variable, text such as "10 4 0,5:-": the whole shape, then a
  /// start and a length for each axis.
  std::string slice;
  /// The variable's shape, if its saver takes any tensor with as many elements.
  std::optional<IntVector> reshapedTo;
};

struct GraphDefModel {
  /// The file that holds the graph, for messages.
  std::string path;
  /// The format in words, such as "SavedModel".
  std::string format;
  /// The graph is on the heap so that `positions` survives a move.
  std::unique_ptr<proto::GraphDef> graph;
  /// The line and column of each node of a text file, counted from one.
  llvm::DenseMap<const proto::NodeDef *, std::pair<unsigned, unsigned>> positions;
  /// The keys of each are sorted.
  std::map<std::string, Signature> signatures;
  /// Reads a variable's first value, by the name of its node in `graph`.
  llvm::StringMap<std::function<llvm::Expected<Array>()>> variables;
  /// The checkpoint that `variables` come from, if there is one.
  std::string checkpoint;
  llvm::StringMap<SavedAs> savedAs;
  /// Every key that the model's own saver reads. Some hold no variable, but a table for instance.
  std::vector<std::string> saverKeys;

  /// The node that a SavedModel's loader runs once the variables are restored, if there is one.
  std::string initOp;
  /// Whether `ingot train` saved the checkpoint, whose values are then from after the init op.
  bool isTrained = false;
  /// The variables that the init op assigns, once it has run.
  std::vector<std::string> setByInitOp;
  /// Whether it may have frozen layers whose variables are not marked so.
  bool hidesFrozenLayers = false;
};

/// Reads a file or folder in any supported format, told by its content. A `checkpoint` prefix
/// gives the variables' values, in place of any that the model has.
llvm::Expected<GraphDefModel> readGraphDefModel(llvm::StringRef path,
                                                llvm::StringRef checkpoint = "");

/// A reader gives a node that cannot be run this attribute. It says why, continuing a sentence
/// about the node, and is an error only if the node is needed.
constexpr const char *kDefectAttribute = "_defect";
/// A boolean on a variable, and on the constant that freezing makes of it: whether training may
/// change it. A variable without one is trainable.
constexpr const char *kTrainableAttribute = "_trainable";

bool isVariable(const proto::NodeDef &node);

/// Nothing for a type that is not a real number or a boolean. Reference types count as what they
/// refer to, and quantised types as the integers that store them.
std::optional<DType> toDType(proto::DataType type);
proto::DataType toDataType(DType dtype);
/// A type as messages show it, such as "float32" or "string".
std::string describeType(proto::DataType type);

/// Nothing if the rank is unknown. The sizes are not checked; an unknown one is -1.
std::optional<IntVector> toInts(const proto::TensorShapeProto &shape);
std::optional<Shape> toSizes(const proto::TensorShapeProto &shape);
proto::TensorShapeProto toShapeProto(Ints sizes);

/// Checks a tensor's type, shape and contents, and returns its elements. An error continues a
/// sentence about the node. A complex tensor gets a last axis of two: real, then imaginary.
llvm::Expected<Array> toArray(const proto::TensorProto &tensor);
/// The one element of a valid tensor that lists no more than one for its whole shape, as a scalar.
std::optional<Array> toSplat(const proto::TensorProto &tensor);
proto::TensorProto toTensorProto(const Array &array);

} // namespace ingot

#endif
