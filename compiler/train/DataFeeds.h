// The feeds that a model takes from a file of examples.

#ifndef INGOT_COMPILER_TRAIN_DATAFEEDS_H
#define INGOT_COMPILER_TRAIN_DATAFEEDS_H

#include "compiler/frontends/Model.h"
#include "compiler/train/Dataset.h"

namespace ingot {

struct DataFeed {
  std::string name;
  /// Its first axis is the batch.
  PartialType type;
};

/// Those that the selection needs, whether or not it names them, but for `constants`. Labels are
/// not among them.
llvm::Expected<std::vector<DataFeed>> listDataFeeds(const Model &model, Selection selection,
                                                    const llvm::StringMap<Array> &constants);
std::vector<DataFeed> listDataFeeds(const FunctionInfo &function,
                                    const llvm::StringMap<Array> &constants);

/// Gives the selection a feed that takes `batch` rows of the array.
Feed &addDataFeed(Selection &selection, const DataArray &array, const Dim &batch);

/// The constant that a feed has when it is not fed, such as a flag that training feeds to turn
/// dropout on. Null if there is none.
const GraphNode *findDefaultOf(const Graph &graph, llvm::StringRef feed);

} // namespace ingot

#endif
