// Tables of text with named columns, as people and spreadsheets save them.

#ifndef INGOT_COMPILER_FILES_CSV_H
#define INGOT_COMPILER_FILES_CSV_H

#include "compiler/files/Diagnostics.h"

namespace ingot {

struct CsvRow {
  /// Without their quotes, and the spaces around them.
  llvm::SmallVector<llvm::StringRef> cells() const;

  /// Each cell is followed by a zero, which takes far less memory than a string for each.
  std::string text;
  /// Counted from one.
  unsigned line = 0;
};

struct CsvTable {
  /// Finds the separator, and leaves out empty rows, titles above the header and repeats of the
  /// header. Takes UTF-8, UTF-16 and Latin-1. `onNote` hears of what was guessed.
  static llvm::Expected<CsvTable> read(llvm::StringRef path, const MessageHandler &onNote);

  std::string path;
  char separator = ',';
  bool hasHeader = true;
  /// Any may be empty. Without a header they are "1", "2" and so on.
  std::vector<std::string> names;
  /// There is at least one, and each has a cell for every name.
  std::vector<CsvRow> rows;
};

/// An error about a cell. `column` is counted from zero.
llvm::Error cellError(llvm::StringRef path, unsigned line, size_t column, llvm::StringRef name,
                      const llvm::Twine &text);

/// The text as a cell of a file that commas separate.
std::string toCsvCell(llvm::StringRef text);

} // namespace ingot

#endif
