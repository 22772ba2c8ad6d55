#include "compiler/frontends/tflite/Save.h"

#include "compiler/files/Diagnostics.h"
#include "compiler/files/Elements.h"

using flatbuffers::Offset;
using llvm::StringRef;

namespace ingot::tflite {

/// What converters align weights to, so that kernels can read them in place.
constexpr size_t kAlignment = 16;

/// Whether new values in a tensor's buffer would also change an unrelated tensor. Converters give
/// equal constants one buffer. Another signature that uses it is taken to share the weights.
static bool sharesByChance(const FileTensor &tensor, llvm::ArrayRef<const FileTensor *> users) {
  return llvm::any_of(users, [&](const FileTensor *other) {
    return other != &tensor && (other->subgraph == tensor.subgraph || !other->subgraph->isEntry);
  });
}

/// For the bytes after the flatbuffer, whose places count from the start of the file.
static void shiftOffsets(schema::Model &root, uint64_t shift) {
  for (size_t index : llvm::seq(sizeOf(root.buffers())))
    if (schema::Buffer *buffer = root.mutable_buffers()->GetMutableObject(index);
        buffer->offset() > 1)
      buffer->mutate_offset(buffer->offset() + shift);
  for (size_t outer : llvm::seq(sizeOf(root.subgraphs()))) {
    auto *ops = root.mutable_subgraphs()->GetMutableObject(outer)->mutable_operators();
    for (size_t index : llvm::seq(sizeOf(ops)))
      if (schema::Operator *op = ops->GetMutableObject(index);
          op->large_custom_options_offset() > 1)
        op->mutate_large_custom_options_offset(op->large_custom_options_offset() + shift);
  }
}

/// A flatbuffer's offsets only lead forwards. So new tables go in front of the old file, whose
/// tables they can then refer to: a root, and a list of buffers that has `added` at its end.
static std::string withMoreBuffers(StringRef old, llvm::ArrayRef<StringRef> added) {
  const schema::Model &root = *schema::GetModel(old.data());
  flatbuffers::FlatBufferBuilder builder(old.size());
  builder.PreAlign(old.size(), kAlignment);
  builder.PushBytes(old.bytes_begin(), old.size());
  size_t end = builder.GetSize();
  auto kept = [&]<typename T>(const T *object) {
    return Offset<T>(object ? end - (reinterpret_cast<const char *>(object) - old.data()) : 0);
  };

  std::vector<Offset<schema::Buffer>> buffers;
  for (const schema::Buffer *buffer : *root.buffers())
    buffers.push_back(kept(buffer));
  for (StringRef bytes : added) {
    builder.ForceVectorAlignment(bytes.size(), 1, kAlignment);
    buffers.push_back(
        schema::CreateBuffer(builder, builder.CreateVector(bytes.bytes_begin(), bytes.size())));
  }
  schema::FinishModelBuffer(
      builder, schema::CreateModel(
                   builder, root.version(), kept(root.operator_codes()), kept(root.subgraphs()),
                   kept(root.description()), builder.CreateVector(buffers),
                   kept(root.metadata_buffer()), kept(root.metadata()), kept(root.signature_defs()),
                   kept(root.external_buffer_groups()), kept(root.external_buffers())));
  shiftOffsets(*schema::GetMutableModel(builder.GetBufferPointer()), builder.GetSize() - end);
  return {reinterpret_cast<const char *>(builder.GetBufferPointer()), builder.GetSize()};
}

llvm::Expected<std::string> withWeights(const File &file, const llvm::StringMap<Array> &values) {
  std::string copy = file.bytes->getBuffer().str();
  auto inCopy = [&](const void *original) {
    return &copy[static_cast<const char *>(original) - file.bytes->getBufferStart()];
  };
  std::map<uint32_t, FileTensors> users;
  for (const Subgraph &subgraph : file.subgraphs)
    for (const FileTensor &tensor : subgraph.tensors)
      if (!tensor.data.empty())
        users[tensor.stored->buffer()].push_back(&tensor);

  std::vector<StringRef> added;
  size_t size = copy.size();
  for (const FileTensors &sharers : llvm::make_second_range(users)) {
    for (const FileTensor *tensor : sharers) {
      auto value = values.find(tensor->name);
      if (value == values.end() || tensor->isComputed || tensor->isState())
        continue;
      if (tensor->stored->sparsity())
        return fileError(file.path,
                         "'" + tensor->name + "' is sparse, so it cannot be saved dense");
      StringRef bytes = rawBytes(value->second);
      if (!sharesByChance(*tensor, sharers)) {
        llvm::copy(bytes.take_front(tensor->data.size()), inCopy(tensor->data.data()));
        continue;
      }
      auto index = static_cast<uint32_t>(file.root().buffers()->size() + added.size());
      reinterpret_cast<schema::Tensor *>(inCopy(tensor->stored))->mutate_buffer(index);
      added.push_back(bytes);
      size += bytes.size();
    }
  }
  if (added.empty())
    return copy;
  // Half of what a flatbuffer can hold leaves room for the new tables.
  if (size > FLATBUFFERS_MAX_BUFFER_SIZE / 2)
    return fileError(file.path, "trained weights that share a buffer need one each, which ingot "
                                "can add only to a file of up to 1 GiB");
  return withMoreBuffers(copy, added);
}

} // namespace ingot::tflite
