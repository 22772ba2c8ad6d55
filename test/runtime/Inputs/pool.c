/* Chains kernels whose tasks read what other threads wrote, so a missing edge is a data race. */

#include "runtime/pool.h"
#include "expect.h"

#include <unistd.h>

enum { kMostTasks = 67, kRounds = 3000 };

static size_t taskCount;

static void rotate(void *const *buffers, size_t begin, size_t end) {
  const int *from = buffers[0];
  int *to = buffers[1];
  int *runs = buffers[2];
  for (size_t i = begin; i < end; ++i) {
    to[i] = from[(i + taskCount / 2) % taskCount] + 1;
    ++runs[i];
  }
}

static void test(size_t threads, size_t tasks) {
  struct Pool *pool = poolCreate(threads, NULL, NULL);
  int values[2][kMostTasks] = {{0}};
  int runs[kMostTasks] = {0};
  EXPECT(pool);
  taskCount = tasks;
  for (int round = 0; round < kRounds; ++round) {
    void *buffers[] = {values[round % 2], values[1 - round % 2], runs};
    poolRun(pool, rotate, buffers, tasks);
    /* Long enough for the workers to fall asleep. */
    if (round % 1000 == 0)
      usleep(20000);
  }
  for (size_t i = 0; i < tasks; ++i)
    EXPECT(values[0][i] == kRounds && runs[i] == kRounds);
  poolDestroy(pool);
}

int main(void) {
  test(2, kMostTasks);
  test(3, 2);
  test(8, kMostTasks);
  test(2, 0);
  return 0;
}
