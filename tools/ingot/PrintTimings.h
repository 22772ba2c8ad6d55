// The two ways that `ingot bench` shows what it measures, and what other tables share
// with those.

#ifndef INGOT_TOOLS_INGOT_PRINTTIMINGS_H
#define INGOT_TOOLS_INGOT_PRINTTIMINGS_H

#include "compiler/run/Benchmark.h"

namespace ingot {

void printTable(llvm::raw_ostream &os, const Timings &timings);
void printJson(llvm::raw_ostream &os, const Timings &timings);

std::string describeSeconds(double seconds);
/// As many as fit in `width`, and the end of the first if it does not. JSON has them all.
std::string describeNodes(llvm::ArrayRef<std::string> nodes, llvm::StringRef scope, size_t width);
/// The width that a line of a table may have.
size_t tableColumns();

} // namespace ingot

#endif
