// Files that are not models that ingot reads, and what to do about each.

#include "compiler/frontends/tensorflow/formats/Readers.h"

namespace ingot {

constexpr llvm::StringLiteral kKerasAdvice =
    ", which holds layers but no graph; load it with keras.models.load_model, call "
    "model.export(\"saved_model\"), and compile that folder";

static bool isWebPage(llvm::StringRef bytes) {
  llvm::StringRef start = bytes.ltrim();
  return start.starts_with_insensitive("<!doctype html") || start.starts_with_insensitive("<html");
}

static std::string describeZip(llvm::StringRef bytes) {
  if (bytes.contains("model.weights.h5"))
    return "this is a Keras .keras file" + kKerasAdvice.str();
  if (bytes.contains("data.pkl"))
    return "this is a PyTorch file; load it, call torch.onnx.export, and compile the .onnx file";
  if (bytes.contains("\x93NUMPY") || bytes.contains(".npy"))
    return "this is an archive of NumPy arrays, not a model";
  return "this is a zip archive; unpack it, and name the model inside";
}

std::optional<std::string> recognizeOtherFormat(llvm::StringRef bytes) {
  constexpr size_t kTarMagicOffset = 257;
  if (bytes.empty())
    return "the file is empty; copy or export it again";
  if (bytes.starts_with("version https://git-lfs"))
    return "this is a Git LFS pointer, not the file itself; fetch that with 'git lfs pull'";
  if (isWebPage(bytes))
    return "this is a web page, not the file itself; download the raw file";
  if (bytes.starts_with("\x89HDF\r\n"))
    return "this is a Keras HDF5 (.h5) file" + kKerasAdvice.str();
  if (bytes.starts_with("PK\3\4"))
    return describeZip(bytes);
  if (bytes.substr(4).starts_with("TFL3"))
    return "this is a TFLite model, which ingot reads only from a plain file of its own";
  if (bytes.substr(4).starts_with("ORTM"))
    return "this is in ONNX Runtime's own format; compile the .onnx file that it was made from";
  if (bytes.starts_with("\x93NUMPY"))
    return "this is a NumPy array, not a model; give it as --input NAME=FILE";
  if (bytes.starts_with("\x1f\x8b\x08") ||
      bytes.substr(kTarMagicOffset).starts_with({"ustar\0", 6}) ||
      bytes.substr(kTarMagicOffset).starts_with({"ustar  \0", 8}))
    return "this is a gzip or tar archive; unpack it, and name the model inside";
  return std::nullopt;
}

} // namespace ingot
