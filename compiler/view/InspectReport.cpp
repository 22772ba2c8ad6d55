// An inspection for people to read.

#include "compiler/files/Diagnostics.h"
#include "compiler/frontends/Wording.h"
#include "compiler/view/Inspect.h"
#include "dialect/Sizes.h"

#include "llvm/Support/Unicode.h"

namespace ingot {

using llvm::StringRef;

using Row = std::vector<std::string>;
using InspectedTensors = llvm::ArrayRef<Inspection::Tensor>;

/// A longer list on a terminal hides the rest of the report. The JSON has everything.
constexpr size_t kMaxRows = 24;

static std::string withCommas(int64_t number) { return llvm::formatv("{0:N}", number); }

static std::string counted(int64_t number, StringRef noun) {
  return withCommas(number) + " " + noun.str() + (number == 1 ? "" : "s");
}

/// Prints nothing if there are no rows.
static void printTable(llvm::raw_ostream &os, StringRef title, std::vector<Row> rows,
                       size_t limit = SIZE_MAX) {
  if (rows.empty())
    return;
  size_t omitted = rows.size() - std::min(rows.size(), limit);
  rows.resize(rows.size() - omitted);
  std::vector<int> widths;
  for (Row &row : rows) {
    while (row.size() > 1 && row.back().empty())
      row.pop_back();
    widths.resize(std::max(widths.size(), row.size()));
    for (auto [cell, width] : llvm::zip(row, widths))
      width = std::max(width, llvm::sys::unicode::columnWidthUTF8(cell = printable(cell)));
  }
  os << '\n' << printable(title) << '\n';
  for (const Row &row : rows) {
    int gap = 0;
    for (auto [cell, width] : llvm::zip(row, widths)) {
      os.indent(2 + gap) << cell;
      gap = width - llvm::sys::unicode::columnWidthUTF8(cell);
    }
    os << '\n';
  }
  if (omitted != 0)
    os << "  and " << omitted << " more, which --json lists\n";
}

static std::vector<Row> tensorRows(InspectedTensors tensors, StringRef role = "") {
  std::vector<Row> rows;
  for (const auto &[name, source, type, kind] : tensors) {
    rows.push_back({name, type.str(), source == name ? "" : "is " + source});
    if (!kind.empty())
      rows.back().back() += (source == name ? "(" : " (") + kind + ")";
    if (!role.empty())
      rows.back().insert(rows.back().begin(), role.str());
  }
  return rows;
}

static void printVariables(llvm::raw_ostream &os, const Inspection &inspection) {
  std::vector<Row> rows;
  for (bool isNeeded : {true, false})
    for (const Inspection::Variable &variable : inspection.variables)
      if (variable.isNeeded == isNeeded)
        rows.push_back({variable.name, variable.type.str(),
                        !isNeeded          ? "not needed"
                        : variable.isSaved ? ""
                                           : "no saved value"});
  printTable(
      os, inspection.checkpoint.empty() ? "Variables" : "Variables, from " + inspection.checkpoint,
      rows, kMaxRows);
}

static void printOps(llvm::raw_ostream &os, const Inspection &inspection) {
  std::vector<std::pair<std::string, Inspection::OpUse>> ops(inspection.ops.begin(),
                                                             inspection.ops.end());
  llvm::sort(ops, [](const auto &left, const auto &right) {
    return std::tie(right.second.needed, left.first) < std::tie(left.second.needed, right.first);
  });
  std::vector<Row> needed, unsupported;
  Row elsewhere;
  for (const auto &[op, use] : ops) {
    if (use.needed > 0)
      needed.push_back({op, withCommas(use.needed)});
    if (!use.isSupported && use.needed > 0)
      unsupported.push_back({op, counted(use.needed, "node"), "such as '" + use.example + "'"});
    else if (!use.isSupported)
      elsewhere.push_back(op);
  }
  printTable(os, "Ops that the outputs need", needed);
  printTable(os, "Unsupported ops; --feed what comes after them, or --fetch what comes before",
             unsupported);
  if (!elsewhere.empty())
    printTable(os, "Unsupported, but not needed for these outputs",
               {{llvm::join(elsewhere, ", ")}});
}

static bool hasOpenBatch(InspectedTensors inputs) {
  return llvm::any_of(inputs, [](const Inspection::Tensor &input) {
    return input.type.shape && !input.type.shape->empty() && isOpen(input.type.shape->front());
  });
}

void printInspection(llvm::raw_ostream &os, const Inspection &inspection) {
  os << printable(inspection.path) << ": " << inspection.format << ", "
     << counted(inspection.nodes, "node");
  os << (inspection.functions == 0 ? "" : ", " + counted(inspection.functions, "function")) << '\n';
  for (const auto &[key, signature] : inspection.signatures) {
    std::vector<Row> rows = tensorRows(signature.inputs, "input");
    llvm::append_range(rows, tensorRows(signature.outputs, "output"));
    printTable(os, "Signature " + key, rows);
  }
  std::string batch = hasOpenBatch(inspection.inputs) ? ", for a batch of 1" : "";
  printTable(os, "Inputs", tensorRows(inspection.inputs), kMaxRows);
  printTable(os, "Outputs" + (inspection.flops ? batch : ""), tensorRows(inspection.outputs),
             kMaxRows);
  std::vector<Row> bounds;
  for (const Dim &size : inspection.sizes)
    bounds.push_back({size.name().str(), llvm::formatv("{0}..{1}", size.lowest(), size.highest()),
                      dependsOnData(size) ? "depends on data" : ""});
  printTable(os, "Sizes at run time", bounds, kMaxRows);
  printVariables(os, inspection);

  std::vector<Row> size = {{"parameters", withCommas(inspection.parameters) + " (" +
                                              describeBytes(inspection.parameterBytes) + ")"}};
  if (inspection.flops)
    size.push_back(
        {"FLOPs", withCommas(*inspection.flops) + batch +
                      (bounds.empty() ? "" : ", at the upper bounds") +
                      (inspection.hasControlFlow ? ", counting each loop and branch once" : "")});
  printTable(os, "Size", size);
  printOps(os, inspection);

  std::vector<Row> problems;
  for (const std::string &problem : inspection.problems)
    problems.push_back({problem});
  printTable(os, "Why it does not compile yet" + batch, problems, kMaxRows);
  const Suggestion &suggestion = inspection.suggestion;
  printTable(os, suggestion.works ? "To compile" : "To compile, once what is missing is there",
             {{suggestion.command}});
  std::vector<Row> notes;
  for (const std::string &note : suggestion.notes)
    notes.push_back({note});
  printTable(os, suggestion.works ? "About that command" : "What is missing", notes);
}

} // namespace ingot
