// The feeds of a selection: those that the user lists, constants, state, and the model's inputs.

#ifndef INGOT_COMPILER_FRONTENDS_FEEDRESOLVER_H
#define INGOT_COMPILER_FRONTENDS_FEEDRESOLVER_H

#include "compiler/frontends/NameLookup.h"

namespace ingot {

/// Sets `feeds`, `feedsAreOpen`, `sizes`, and `states` with each `*` spelt out. An error sets
/// `names.hasFailed`.
void resolveFeeds(mlir::MLIRContext &context, const Model &model, const Selection &selection,
                  NameLookup &names, ResolvedSelection &selected);

} // namespace ingot

#endif
