// Spreads the tasks of one kernel at a time over several threads.

#ifndef INGOT_RUNTIME_POOL_H
#define INGOT_RUNTIME_POOL_H

#include "runtime/program.h"

struct Pool;

/// Starts `threads - 1` workers, or none if the caller gives its own `parallelFor`. Returns null if
/// memory or a thread cannot be had.
struct Pool *poolCreate(size_t threads, ingot_parallel_for *parallelFor, void *context);
/// Returns when every task has run. The calling thread works too.
void poolRun(struct Pool *pool, Kernel *kernel, void *const *buffers, uint32_t tasks);
void poolDestroy(struct Pool *pool);

#endif
