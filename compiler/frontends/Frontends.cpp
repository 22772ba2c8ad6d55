// The table of frontends. No other file outside a frontend's folder includes a header from it.

#include "compiler/frontends/Frontend.h"
#include "compiler/frontends/onnx/Onnx.h"
#include "compiler/frontends/tensorflow/TensorFlow.h"
#include "compiler/frontends/tflite/Tflite.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using llvm::StringRef;

namespace ingot {

llvm::ArrayRef<Frontend> frontends() {
  static const std::array kTable = {
      tfliteFrontend(),
      onnxFrontend(),
      tensorFlowFrontend(),
  };
  return kTable;
}

/// Empty for a folder, and for a pipe, which can be read only once.
static std::string readStart(StringRef path) {
  // Room for any format's magic number or first fields.
  constexpr uint64_t kStartBytes = 4096;
  llvm::sys::fs::file_status status;
  if (llvm::sys::fs::status(path, status) || !llvm::sys::fs::is_regular_file(status))
    return "";
  auto start = llvm::MemoryBuffer::getFileSlice(path, std::min(status.getSize(), kStartBytes), 0);
  return start ? (*start)->getBuffer().str() : "";
}

const Frontend &frontendOf(StringRef path, llvm::ArrayRef<Frontend> table) {
  std::string start = readStart(path);
  for (const Frontend &frontend : table.drop_back())
    if (frontend.recognizes(start))
      return frontend;
  return table.back();
}

llvm::Expected<std::unique_ptr<Model>> readModel(StringRef path, StringRef checkpoint,
                                                 const Selection &selection,
                                                 llvm::ArrayRef<Frontend> table) {
  return frontendOf(path, table).read(path, checkpoint, selection);
}

llvm::Error readConfig(StringRef path, Selection &selection, ShortNames &names) {
  for (const Frontend &frontend : frontends())
    if (frontend.readConfig)
      return frontend.readConfig(path, selection, names);
  return fileError(path, "no frontend reads configuration files");
}

bool isModelExtension(StringRef extension, llvm::ArrayRef<Frontend> table) {
  return llvm::any_of(table, [&](const Frontend &frontend) {
    return llvm::is_contained(frontend.extensions, extension) ||
           llvm::is_contained(frontend.extensionAliases, extension);
  });
}

} // namespace ingot
