// Looks for sizes of a model's feeds that the file leaves open, by importing with likely ones.

#ifndef INGOT_COMPILER_VIEW_SHAPESEARCH_H
#define INGOT_COMPILER_VIEW_SHAPESEARCH_H

#include "compiler/view/Analysis.h"

namespace ingot {

/// One attempt to import a selection.
struct Trial {
  bool works() const { return problem.empty(); }

  Selection selection;
  /// The first error.
  std::string problem;
  /// How many nodes were imported before it.
  size_t progress = 0;
};

/// All its searches share one limit on the number of imports.
class ShapeSearch {
public:
  explicit ShapeSearch(Analysis &analysis) : analysis(analysis) {}

  /// Gives every feed a whole shape. Returns the first trial that works, or else the one that got
  /// furthest. The feeds' types come from the graph, as they do with `--feed`.
  Trial run(const Selection &open);
  /// Imports a selection whose shapes are whole.
  Trial attempt(Selection selection);
  bool isExhausted() const { return importsLeft <= 0; }

private:
  /// The sizes of the weights and of the constant shapes that follow a feed, nearest first.
  IntVector findHints(const Feed &feed) const;

  /// Most imports that fail do so in the first layers, so these take a few seconds at most.
  static constexpr int kMaxImports = 120;

  Analysis &analysis;
  int importsLeft = kMaxImports;
};

} // namespace ingot

#endif
