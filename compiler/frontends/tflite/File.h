// A .tflite file, verified, with its indices turned into pointers and its tensors given unique
// names. Whatever is reachable from a `File` can be followed without further checks.

#ifndef INGOT_COMPILER_FRONTENDS_TFLITE_FILE_H
#define INGOT_COMPILER_FRONTENDS_TFLITE_FILE_H

#include "compiler/frontends/Signature.h"
#include "compiler/frontends/tflite/schema_generated.h"
#include "dialect/Array.h"
#include "dialect/Location.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

#include <map>

namespace ingot::tflite {

struct FileNode;
struct Subgraph;

struct FileTensor {
  const schema::Tensor *stored = nullptr;
  const Subgraph *subgraph = nullptr;
  std::string name;
  /// A constant's bytes, and the file that they lie in.
  llvm::StringRef data;
  llvm::MemoryBuffer *file = nullptr;
  /// Whether it is an input of its subgraph, or the output of a `producer`.
  bool isComputed = false;
  const FileNode *producer = nullptr;

  /// Whether it is the state of a fused recurrent op, which that op changes in place.
  bool isState() const { return !isComputed && stored->is_variable(); }
};

using FileTensors = llvm::SmallVector<const FileTensor *, 2>;

/// An operator. It has the name of its first output, if it has one.
struct FileNode {
  const schema::Operator *stored = nullptr;
  /// A builtin op's name, such as "CONV_2D", or a custom op's own.
  llvm::StringRef op;
  std::string name;
  /// An optional input that is left out is null.
  FileTensors inputs, outputs;
  llvm::StringRef customOptions;
  /// Its branches, its condition and body, or whatever else it runs, in the order of its options.
  llvm::SmallVector<const Subgraph *, 0> callees;

  /// The defaults, if the node has no options of this type.
  template <typename Options>
  const Options &options() const;
};

/// Each node comes after those that compute its inputs, and no subgraph calls itself.
struct Subgraph {
  std::vector<FileTensor> tensors;
  std::vector<FileNode> nodes;
  FileTensors inputs, outputs;
  /// Whether users call it: it is the first, or has a signature.
  bool isEntry = false;
};

struct File {
  std::string path;
  std::unique_ptr<llvm::MemoryBuffer> bytes;
  std::vector<Subgraph> subgraphs;
  std::map<std::string, Signature> signatures;

  const schema::Model &root() const { return *schema::GetModel(bytes->getBufferStart()); }
  NodeOrigin originOf(const FileNode &node) const { return {node.name, node.op, path}; }
};

bool isTflite(llvm::StringRef start);
llvm::Expected<File> parseFile(llvm::StringRef path, std::unique_ptr<llvm::MemoryBuffer> bytes);

inline llvm::StringRef textOf(const flatbuffers::String *text) {
  return text ? llvm::StringRef(text->c_str(), text->size()) : "";
}

template <typename T>
size_t sizeOf(const flatbuffers::Vector<T> *vector) {
  return vector ? vector->size() : 0;
}

/// A vector's numbers, which the verifier allows to be misaligned. One that is left out has none.
template <typename To = int64_t, typename From>
llvm::SmallVector<To, 6> numbersOf(const flatbuffers::Vector<From> *vector) {
  llvm::SmallVector<To, 6> numbers(sizeOf(vector));
  for (auto [index, number] : llvm::enumerate(numbers)) {
    From stored;
    std::memcpy(&stored, vector->Data() + index * sizeof(From), sizeof(From));
    number = flatbuffers::EndianScalar(stored);
  }
  return numbers;
}

/// A table that has none of its fields.
const void *emptyTable();

template <typename Options>
const Options &FileNode::options() const {
  const void *found = nullptr;
  if constexpr (schema::BuiltinOptionsTraits<Options>::enum_value != schema::BuiltinOptions::NONE)
    found = stored->builtin_options_as<Options>();
  else
    found = stored->builtin_options_2_as<Options>();
  return *static_cast<const Options *>(found ? found : emptyTable());
}

} // namespace ingot::tflite

#endif
