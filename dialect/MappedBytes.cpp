#include "dialect/MappedBytes.h"

#include "llvm/Support/Process.h"

#include <sys/mman.h>

using namespace llvm;

namespace ingot {

/// LLVM's `dontNeedIfMmap` goes through `posix_madvise`, which in glibc does nothing.
static void releasePages(const MemoryBuffer &file) {
  if (file.getBufferKind() != MemoryBuffer::MemoryBuffer_MMap)
    return;
  char *start = const_cast<char *>(file.getBufferStart());
  size_t intoPage = reinterpret_cast<uintptr_t>(start) % sys::Process::getPageSizeEstimate();
  madvise(start - intoPage, intoPage + file.getBufferSize(), MADV_DONTNEED);
}

void forEachBlock(StringRef bytes, MemoryBuffer *file, function_ref<void(StringRef)> visit) {
  // Less than the first is not worth a system call.
  constexpr size_t kLeastBytes = 256 << 10, kBlockBytes = 16 << 20;
  for (; !bytes.empty(); bytes = bytes.substr(kBlockBytes)) {
    visit(bytes.take_front(kBlockBytes));
    if (file && bytes.size() >= kLeastBytes)
      releasePages(*file);
  }
}

} // namespace ingot
