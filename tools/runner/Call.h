// The arguments of a call, each before a guard page.

#ifndef INGOT_TOOLS_RUNNER_CALL_H
#define INGOT_TOOLS_RUNNER_CALL_H

#include "tools/runner/Library.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <sys/mman.h>
#include <unistd.h>
#include <vector>

namespace ingot::runner {

/// Memory that ends at a page which cannot be touched and starts out as NaNs, so that code which
/// strays past its end, or reads what it never wrote, does not go unnoticed.
class Buffer {
public:
  Buffer(size_t bytes, size_t alignment) : bytes(bytes), alignment(alignment) {
    auto page = static_cast<size_t>(getpagesize());
    size_t usable = roundUp(bytes, page);
    mappedBytes = usable + page;
    mapping = mmap(nullptr, mappedBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (mapping == MAP_FAILED)
      giveUp("there is not enough memory to run the model: it needs a block of " +
             std::to_string(bytes >> 20) + " MiB");
    char *guard = static_cast<char *>(mapping) + usable;
    mprotect(guard, page, PROT_NONE);
    data = guard - roundUp(bytes, alignment);
    std::memset(data, -1, bytes);
  }
  Buffer(const Buffer &) = delete;
  Buffer &operator=(const Buffer &) = delete;
  ~Buffer() { munmap(mapping, mappedBytes); }

  const size_t bytes, alignment;
  char *data;

private:
  static size_t roundUp(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

  void *mapping;
  size_t mappedBytes;
};

inline size_t bytesOf(const ingot_tensor &tensor, std::span<const int64_t> shape) {
  // `tensor.bytes` is for its largest shape, and one row.
  size_t bytes = tensor.bytes;
  for (size_t axis = 0; axis < shape.size() && bytes != 0; ++axis)
    bytes = bytes / std::abs(tensor.shape[axis]) * shape[axis];
  return bytes;
}

/// A function with its sizes and arguments.
class Call {
public:
  Call(const Library &library, size_t index)
      : library(library), index(index), function(library.interface()->functions[index]),
        sizes(library.sizeCountOf(index)), buffers(function.input_count + function.output_count) {}

  /// Each buffer has just the room that these sizes need. One that still has is kept.
  void receiveInputs(int64_t rows, size_t alignment) {
    batch = rows;
    receive(sizes.data(), sizes.size() * sizeof(int64_t));
    pointers.clear();
    for (size_t i = 0; i < buffers.size(); ++i) {
      size_t bytes = bytesOf(function.arguments[i], roomOf(i));
      if (!buffers[i] || buffers[i]->bytes != bytes || buffers[i]->alignment != alignment)
        buffers[i] = std::make_unique<Buffer>(bytes, alignment);
      if (i < function.input_count)
        receive(buffers[i]->data, bytes);
      pointers.push_back(buffers[i]->data);
    }
  }

  bool run(void *model) const {
    return INGOT_OK ==
           (sizes.empty() ? library.call(model, index, batch, pointers.data())
                          : library.callSized(model, index, batch, sizes.data(), pointers.data()));
  }

  void sendOutputs() const {
    for (size_t i = function.input_count; i < buffers.size(); ++i) {
      std::vector<int64_t> shape = roomOf(i);
      if (library.formulasOf(index, i).is_bound != 0)
        narrow(shape, *buffers[i + 1]);
      send(shape.data(), shape.size() * sizeof(int64_t));
      send(buffers[i]->data, bytesOf(function.arguments[i], shape));
    }
  }

private:
  std::vector<int64_t> roomOf(size_t argument) const {
    const ingot_tensor &tensor = function.arguments[argument];
    std::vector<int64_t> shape(tensor.shape, tensor.shape + tensor.rank);
    if (!library.argumentShape)
      std::ranges::replace(shape, -1, batch);
    else if (library.argumentShape(index, argument, batch, sizes.data(), shape.data(), nullptr) !=
             INGOT_OK)
      giveUp(library.lastError(nullptr));
    return shape;
  }

  /// A call with a batch of no rows writes nothing, and so leaves sizes of -1.
  static void narrow(std::vector<int64_t> &room, const Buffer &written) {
    const auto *shape = reinterpret_cast<const int64_t *>(written.data);
    for (size_t axis = 0; axis < room.size(); ++axis)
      room[axis] = std::max<int64_t>(shape[axis], 0);
  }

  const Library &library;
  size_t index;
  const ingot_function &function;
  int64_t batch = 0;
  std::vector<int64_t> sizes;
  std::vector<std::unique_ptr<Buffer>> buffers;
  std::vector<void *> pointers;
};

} // namespace ingot::runner

#endif
