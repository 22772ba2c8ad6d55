// Each thread has a lane that holds its share of the tasks, so that it meets the same data from one
// kernel to the next. It takes tasks from the front of its own lane, and then from the back of the
// others'. Nobody waits for a thread that has taken nothing, so one that sleeps costs only its
// help.

#include "runtime/pool.h"

#include "runtime/cpu.h"
#include "runtime/system.h"

#include <stdalign.h>
#include <stdatomic.h>

enum {
  /// Processors fetch cache lines in pairs, so what threads write lies this far apart.
  kApart = 128,
  /// About 100 microseconds: longer than the serial kernels between two parallel ones, and several
  /// times what a sleep and a wake-up cost.
  kSpins = 5000,
  /// A worker that waits offers its core to other threads every few microseconds.
  kSpinsPerYield = 250,
};

struct Lane {
  /// The tasks that nobody has taken: the first in the low half, and past the last in the high one.
  alignas(kApart) _Atomic uint64_t range;
  alignas(kApart) atomic_bool isAsleep;
  union Semaphore alarm;
  struct Thread thread;
  struct Pool *pool;
};

struct Pool {
  void *allocation;
  size_t laneCount, workerCount;
  ingot_parallel_for *parallelFor;
  void *context;
  atomic_bool isStopping;

  /// These stay as they are for as long as a task is unfinished, so whoever took one may read them.
  alignas(kApart) Kernel *kernel;
  void *const *buffers;
  FloatMode floatMode;

  alignas(kApart) _Atomic uint32_t unfinished;
  /// The first is the calling thread's.
  struct Lane lanes[];
};

static uint64_t makeRange(uint64_t begin, uint64_t end) { return end << 32 | begin; }
static uint32_t beginOf(uint64_t range) { return (uint32_t)range; }
static uint32_t endOf(uint64_t range) { return (uint32_t)(range >> 32); }
static bool isEmpty(uint64_t range) { return beginOf(range) == endOf(range); }

/// Any thread computes as the caller's would. It may be the application's, so its mode is put back.
static void runTasks(struct Pool *pool, size_t begin, size_t end) {
  FloatMode own = cpuFloatMode();
  bool differs = own != pool->floatMode;
  if (differs)
    cpuSetFloatMode(pool->floatMode);
  pool->kernel(pool->buffers, begin, end);
  if (differs)
    cpuSetFloatMode(own);
}

/// Runs half of what a lane has left, again and again until it is empty. Returns how many tasks.
static uint32_t drain(struct Pool *pool, struct Lane *lane, bool fromFront) {
  uint32_t done = 0;
  uint64_t range = atomic_load_explicit(&lane->range, memory_order_relaxed);
  while (!isEmpty(range)) {
    uint32_t begin = beginOf(range);
    uint32_t end = endOf(range);
    uint32_t count = end - begin - (end - begin) / 2;
    uint64_t rest = fromFront ? makeRange(begin + count, end) : makeRange(begin, end - count);
    if (!atomic_compare_exchange_weak(&lane->range, &range, rest))
      continue;
    size_t first = fromFront ? begin : end - count;
    runTasks(pool, first, first + count);
    done += count;
    range = atomic_load_explicit(&lane->range, memory_order_relaxed);
  }
  return done;
}

static void work(void *argument, size_t index) {
  struct Pool *pool = argument;
  uint32_t done = 0;
  for (size_t step = 0; step < pool->laneCount; ++step) {
    done += drain(pool, &pool->lanes[index], step == 0);
    index = index + 1 < pool->laneCount ? index + 1 : 0;
  }
  if (done != 0)
    atomic_fetch_sub(&pool->unfinished, done);
}

static bool isWanted(struct Lane *lane) {
  return !isEmpty(atomic_load(&lane->range)) || atomic_load(&lane->pool->isStopping);
}

static void awaitWork(struct Lane *lane) {
  for (int spin = 1; spin <= kSpins; ++spin) {
    if (isWanted(lane))
      return;
    if (spin % kSpinsPerYield == 0)
      threadYield();
    else
      cpuRelax();
  }
  atomic_store(&lane->isAsleep, true);
  // Whoever clears the flag decides: if that was `wake`, it has posted or is about to.
  if (isWanted(lane) && atomic_exchange(&lane->isAsleep, false))
    return;
  semaphoreWait(&lane->alarm);
}

static void wake(struct Pool *pool) {
  for (size_t i = 1; i <= pool->workerCount; ++i) {
    struct Lane *lane = &pool->lanes[i];
    if (atomic_load(&lane->isAsleep) && atomic_exchange(&lane->isAsleep, false))
      semaphorePost(&lane->alarm);
  }
}

static void serve(void *argument) {
  struct Lane *lane = argument;
  struct Pool *pool = lane->pool;
  while (!atomic_load(&pool->isStopping)) {
    work(pool, (size_t)(lane - pool->lanes));
    awaitWork(lane);
  }
}

static bool startWorkers(struct Pool *pool) {
  for (; pool->workerCount + 1 < pool->laneCount; ++pool->workerCount) {
    struct Lane *lane = &pool->lanes[pool->workerCount + 1];
    lane->pool = pool;
    lane->thread = (struct Thread){.run = serve, .argument = lane};
    if (!semaphoreCreate(&lane->alarm))
      return false;
    if (!threadStart(&lane->thread)) {
      semaphoreDestroy(&lane->alarm);
      return false;
    }
  }
  return true;
}

struct Pool *poolCreate(size_t threads, ingot_parallel_for *parallelFor, void *context) {
  size_t bytes = sizeof(struct Pool) + threads * sizeof(struct Lane);
  char *allocation = systemAllocate(kApart - 1 + bytes);
  if (!allocation)
    return NULL;
  struct Pool *pool = (struct Pool *)(allocation + -(uintptr_t)allocation % kApart);
  __builtin_memset(pool, 0, bytes);
  pool->allocation = allocation;
  pool->laneCount = threads;
  pool->parallelFor = parallelFor;
  pool->context = context;
  if (parallelFor || startWorkers(pool))
    return pool;
  poolDestroy(pool);
  return NULL;
}

void poolRun(struct Pool *pool, Kernel *kernel, void *const *buffers, uint32_t tasks) {
  pool->kernel = kernel;
  pool->buffers = buffers;
  pool->floatMode = cpuFloatMode();
  atomic_store_explicit(&pool->unfinished, tasks, memory_order_relaxed);
  size_t lanes = pool->laneCount < tasks ? pool->laneCount : tasks;
  for (uint64_t i = lanes; i-- > 0;)
    atomic_store(&pool->lanes[i].range, makeRange(tasks * i / lanes, tasks * (i + 1) / lanes));

  if (pool->parallelFor) {
    pool->parallelFor(pool->context, work, pool, lanes);
    return;
  }
  wake(pool);
  work(pool, 0);
  for (size_t spin = 0; atomic_load(&pool->unfinished) != 0; ++spin) {
    if (spin < kSpins)
      cpuRelax();
    else
      threadYield();
  }
}

void poolDestroy(struct Pool *pool) {
  atomic_store(&pool->isStopping, true);
  wake(pool);
  for (size_t i = 1; i <= pool->workerCount; ++i) {
    threadJoin(&pool->lanes[i].thread);
    semaphoreDestroy(&pool->lanes[i].alarm);
  }
  systemFree(pool->allocation);
}
