#ifndef INGOT_PASSES_ATTENTIONGROUPS_H
#define INGOT_PASSES_ATTENTIONGROUPS_H

#include "passes/Grouping.h"

namespace ingot {

/// Makes one kernel of those that compute attention's scores, its softmax and its output.
void mergeAttention(std::vector<Group> &groups, bool remarks);

} // namespace ingot

#endif
