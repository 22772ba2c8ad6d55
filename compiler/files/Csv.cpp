#include "compiler/files/Csv.h"

#include "compiler/files/Decimals.h"
#include "compiler/files/InputFile.h"
#include "compiler/files/Text.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/ConvertUTF.h"

#include <csv.h>

using namespace llvm;

namespace ingot {
namespace {

/// Enough to outvote a title, and few enough to parse once for each separator.
constexpr size_t kSampleRows = 64;

/// Spreadsheets still save a code page by default. Names from one must match those from flags and
/// from other files, which are UTF-8. The result may point into `storage`.
std::optional<StringRef> decodeTable(StringRef bytes, std::string &storage) {
  std::optional<StringRef> text = decodeText(bytes, storage);
  if (!text || text->contains('\0'))
    return std::nullopt;
  if (const UTF8 *next = text->bytes_begin(); isLegalUTF8String(&next, text->bytes_end()))
    return text;
  std::vector<UTF32> latin1(text->bytes_begin(), text->bytes_end());
  storage.clear();
  convertUTF32ToUTF8String(latin1, storage);
  return storage;
}

struct ParsedRows {
  std::vector<CsvRow> rows;
  /// The line of a row whose quotes are wrong, at which parsing stopped.
  unsigned brokenLine = 0;
  CsvRow next;
};

/// Rows with nothing in them are left out.
ParsedRows parseRows(StringRef text, char separator, size_t limit = SIZE_MAX) {
  auto onCell = [](void *cell, size_t size, void *parsed) {
    std::string &row = static_cast<ParsedRows *>(parsed)->next.text;
    row += StringRef(static_cast<char *>(cell), size).trim();
    row += '\0';
  };
  auto onRow = [](int, void *data) {
    auto &parsed = *static_cast<ParsedRows *>(data);
    if (CsvRow row = std::exchange(parsed.next, {}); !StringRef(row.text).trim('\0').empty())
      parsed.rows.push_back(std::move(row));
  };
  csv_parser parser;
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
  scope_exit release([&] { csv_free(&parser); });
  csv_set_delim(&parser, separator);

  ParsedRows parsed;
  // The parser does not count lines, so it gets one at a time.
  for (unsigned line = 1; !text.empty() && parsed.rows.size() < limit; ++line) {
    size_t length = text.take_until([](char c) { return c == '\n' || c == '\r'; }).size();
    StringRef piece = text.take_front(length + (text.substr(length).starts_with("\r\n") ? 2 : 1));
    text = text.drop_front(piece.size());
    if (parsed.next.line == 0 && piece.starts_with("# "))
      continue;
    parsed.next.line = parsed.next.line == 0 ? line : parsed.next.line;
    if (csv_parse(&parser, piece.data(), piece.size(), onCell, onRow, &parsed) != piece.size())
      break;
  }
  if (csv_error(&parser) != CSV_SUCCESS || csv_fini(&parser, onCell, onRow, &parsed) != 0)
    parsed.brokenLine = parsed.next.line;
  return parsed;
}

size_t countCells(const CsvRow &row) { return count(row.text, '\0'); }

size_t countFilledCells(const CsvRow &row) {
  return count_if(row.cells(), [](StringRef cell) { return !cell.empty(); });
}

/// The most common measure of the first rows, the largest at a tie, and how many have it.
std::pair<size_t, size_t> findMode(ArrayRef<CsvRow> rows, size_t (*measure)(const CsvRow &)) {
  std::map<size_t, size_t> counts;
  for (const CsvRow &row : rows.take_front(kSampleRows))
    ++counts[measure(row)];
  std::pair<size_t, size_t> mode;
  for (auto [value, rowCount] : counts)
    if (rowCount >= mode.second)
      mode = {value, rowCount};
  return mode;
}

/// The one that gives the most rows of one width. A comma comes late, as numbers may hold it too.
char findSeparator(StringRef text) {
  char best = ',';
  size_t mostRows = 0;
  for (char separator : {'\t', ';', '|', ',', ' '}) {
    if (separator == ' ' && mostRows > 0)
      break;
    auto [width, rows] = findMode(parseRows(text, separator, kSampleRows).rows, countCells);
    // In a single column, a space is more likely a part of a label than a separator.
    if (width > (separator == ' ' ? 2 : 1) && rows > mostRows)
      std::tie(best, mostRows) = std::pair(separator, rows);
  }
  return best;
}

/// Numbers are names only if they count from zero, as pandas writes them. Words are not if they
/// come again in their columns, as labels do.
bool isHeader(ArrayRef<CsvRow> rows) {
  SmallVector<StringRef> cells = rows.front().cells();
  SmallVector<size_t> words;
  for (auto [column, cell] : enumerate(cells))
    if (!cell.empty() && !parseDecimal(cell, '.') && !parseDecimal(cell, ','))
      words.push_back(column);
  if (words.empty())
    return cells.size() > 2 &&
           all_of(enumerate(ArrayRef(cells).drop_front(cells[0].empty())),
                  [](auto cell) { return cell.value() == utostr(cell.index()); });
  return words.size() == countFilledCells(rows.front()) ||
         none_of(rows.drop_front(), [&](const CsvRow &row) {
           SmallVector<StringRef> own = row.cells();
           return row.text != rows.front().text && all_of(words, [&](size_t column) {
                    return column < own.size() && own[column] == cells[column];
                  });
         });
}

void takeHeader(CsvTable &table, const MessageHandler &onNote) {
  auto note = [&](const Twine &text) {
    if (onNote)
      onNote({Severity::Note, text.str(), table.path});
  };
  std::vector<CsvRow> &rows = table.rows;
  size_t usual = findMode(rows, countFilledCells).first;
  auto first = find_if(rows, [&](const CsvRow &row) {
    // A header may lack the name of an index.
    size_t filled = countFilledCells(row);
    return filled >= usual || (filled > 1 && filled + 1 == usual) ||
           any_of(row.cells(),
                  [](StringRef cell) { return cell.contains('.') && parseDecimal(cell, '.'); });
  });
  if (first != rows.begin())
    note("leaving out the text above line " + Twine(first->line));
  rows.erase(rows.begin(), first);
  table.hasHeader = isHeader(rows);
  if (!table.hasHeader) {
    for (size_t column : seq(countCells(rows.front())))
      table.names.push_back(utostr(column + 1));
    return note("there is no header, so the columns are called 1 to " + table.names.back());
  }
  CsvRow header = rows.front();
  for (StringRef name : header.cells())
    table.names.push_back(name.str());
  erase_if(rows, [&](const CsvRow &row) { return row.text == header.text; });
}

/// Only empty cells at its end may make a row differ from the header.
Error evenOutRows(CsvTable &table) {
  while (table.names.back().empty())
    table.names.pop_back();
  size_t width = table.names.size();
  for (CsvRow &row : table.rows) {
    size_t cells = countCells(row);
    for (; cells > width && StringRef(row.text).ends_with({"\0\0", 2}); --cells)
      row.text.pop_back();
    if (cells != width)
      return fileError(table.path,
                       formatv("row {0} has {1} {2}, but there are {3} columns{4}", row.line, cells,
                               cells == 1 ? "cell" : "cells", width,
                               cells > width && table.separator == ','
                                   ? "; a value that has a comma in it needs quotes"
                                   : ""),
                       row.line, 1);
  }
  return Error::success();
}

} // namespace

SmallVector<StringRef> CsvRow::cells() const {
  SmallVector<StringRef> all;
  StringRef(text).drop_back().split(all, '\0');
  return all;
}

Expected<CsvTable> CsvTable::read(StringRef path, const MessageHandler &onNote) {
  auto file = readFile(path);
  if (!file)
    return file.takeError();
  std::string storage;
  std::optional<StringRef> text = decodeTable((*file)->getBuffer(), storage);
  if (!text)
    return fileError(path, "this is neither NumPy's arrays nor text; save it as CSV in UTF-8");

  CsvTable table{path.str(), findSeparator(*text)};
  ParsedRows parsed = parseRows(*text, table.separator);
  if (parsed.brokenLine != 0)
    return fileError(path,
                     "row " + Twine(parsed.brokenLine) +
                         " has a quote that is not closed, or is in the middle of a value",
                     parsed.brokenLine, 1);
  table.rows = std::move(parsed.rows);
  if (!table.rows.empty())
    takeHeader(table, onNote);
  if (table.rows.empty())
    return fileError(path, "there are no rows of data in it");
  if (Error error = evenOutRows(table))
    return error;
  return table;
}

Error cellError(StringRef path, unsigned line, size_t column, StringRef name, const Twine &text) {
  return fileError(path, "row " + Twine(line) + ", column '" + name + "': " + text, line,
                   column + 1);
}

std::string toCsvCell(StringRef text) {
  if (text.find_first_of(",\"\r\n") == StringRef::npos)
    return text.str();
  std::string quoted(csv_write(nullptr, 0, text.data(), text.size()), '\0');
  csv_write(quoted.data(), quoted.size(), text.data(), text.size());
  return quoted;
}

} // namespace ingot
