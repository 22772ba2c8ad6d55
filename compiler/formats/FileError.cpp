#include "compiler/formats/FileError.h"

#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Unicode.h"

namespace ingot {

char FileError::ID;

void FileError::log(llvm::raw_ostream &os) const {
  os << printable(path);
  if (line != 0)
    os << ':' << line << ':' << column;
  os << ": error: " << printable(description);
}

llvm::Error fileError(const llvm::Twine &path, const llvm::Twine &description) {
  return llvm::make_error<FileError>(path.str(), description.str());
}

llvm::Error inFile(const llvm::Twine &path, llvm::Error error, const llvm::Twine &prefix) {
  if (!error || error.isA<FileError>())
    return error;
  return fileError(path, prefix + llvm::toString(std::move(error)));
}

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> readFile(const llvm::Twine &path) {
  auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!file)
    return fileError(path, "cannot read the file: " + file.getError().message());
  return std::move(*file);
}

std::string printable(llvm::StringRef text, llvm::StringRef kept) {
  std::string result;
  llvm::raw_string_ostream os(result);
  while (!text.empty()) {
    const llvm::UTF8 *next = text.bytes_begin();
    llvm::UTF32 character = 0;
    if (llvm::convertUTF8Sequence(&next, text.bytes_end(), &character, llvm::strictConversion) ==
            llvm::conversionOK &&
        (llvm::sys::unicode::isPrintable(static_cast<int>(character)) || kept.contains(text[0]))) {
      os << text.take_front(next - text.bytes_begin());
      text = text.drop_front(next - text.bytes_begin());
    } else {
      os << "\\x" << llvm::format_hex_no_prefix(*text.bytes_begin(), 2);
      text = text.drop_front();
    }
  }
  return result;
}

} // namespace ingot
