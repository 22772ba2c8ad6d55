/* Uses two models as an application would: `dense` is y = tanh(x w), and `tally` keeps a total. */

#define _GNU_SOURCE
#include "dense.h"
#include "expect.h"
#include "tally.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

enum { kInputs = 200 * 150, kOutputs = 200 * 130, kThreads = 8 };

static float x[kInputs], expected[kOutputs], serial[kOutputs];

/* The linker sends the libraries' calls here, to be counted or refused. */
static int allocations, threadsLeft = 1000;
static bool isOutOfMemory;
void *__real_malloc(size_t bytes);
int __real_posix_memalign(void **memory, size_t alignment, size_t bytes);
int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

void *__wrap_malloc(size_t bytes) {
  __sync_fetch_and_add(&allocations, 1);
  return isOutOfMemory ? NULL : __real_malloc(bytes);
}
int __wrap_posix_memalign(void **memory, size_t alignment, size_t bytes) {
  __sync_fetch_and_add(&allocations, 1);
  return isOutOfMemory ? ENOMEM : __real_posix_memalign(memory, alignment, bytes);
}
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*start)(void *), void *argument) {
  return threadsLeft-- > 0 ? __real_pthread_create(thread, attributes, start, argument) : EAGAIN;
}
/* The machine seems to have eight processors and no quota, whatever it has. */
int __wrap_sched_getaffinity(pid_t thread, size_t bytes, void *mask) {
  (void)thread, (void)bytes;
  *(unsigned char *)mask = 0xff;
  return 0;
}
int __wrap_open(const char *path, int flags, ...) {
  (void)path, (void)flags;
  return -1;
}

static void load(const char *path, float *values, size_t count) {
  FILE *file = fopen(path, "rb");
  EXPECT(file && fread(values, sizeof *values, count, file) == count);
  fclose(file);
}

/* Neither buffer is aligned to more than a float. The result must not change by a bit. */
static void *runUnaligned(void *options) {
  float *input = __real_malloc(sizeof x + sizeof serial + 16), *output = input + kInputs + 3;
  dense_model *model;
  memcpy(input + 1, x, sizeof x);
  EXPECT(dense_create(options, &model) == INGOT_OK);
  for (int i = 0; i < 20; ++i) {
    memset(output, 0, sizeof serial);
    EXPECT(dense_run(model, input + 1, output) == INGOT_OK);
    EXPECT(memcmp(output, serial, sizeof serial) == 0);
  }
  dense_destroy(model);
  free(input);
  return NULL;
}

static void testCallersMemory(void) {
  ingot_options options = INGOT_OPTIONS_INIT;
  dense_model *model;
  char *memory = __real_malloc(dense_memory_size() + 1);
  options.memory = memory + 1;
  options.memory_size = dense_memory_size() - 1;
  EXPECT(dense_create(&options, &model) == INGOT_INVALID_ARGUMENT && !model);
  EXPECT(strstr(dense_last_error(NULL), "memory_size"));

  ++options.memory_size;
  allocations = 0;
  EXPECT(dense_create(&options, &model) == INGOT_OK);
  EXPECT(dense_run(model, x, serial) == INGOT_OK);
  dense_destroy(model);
  EXPECT(allocations == 0);
  free(memory);
  for (int i = 0; i < kOutputs; ++i)
    EXPECT(fabsf(serial[i] - expected[i]) < 1e-4f);
}

static void testThreads(void) {
  ingot_options options = INGOT_OPTIONS_INIT;
  pthread_t users[kThreads];
  dense_model *model;
  float *y = __real_malloc(sizeof serial);
  for (int i = 0; i < kThreads; ++i)
    EXPECT(pthread_create(&users[i], NULL, runUnaligned, NULL) == 0);
  for (int i = 0; i < kThreads; ++i)
    pthread_join(users[i], NULL);

  options.threads = kThreads;
  runUnaligned(&options);
  EXPECT(dense_create(&options, &model) == INGOT_OK);
  allocations = 0;
  EXPECT(dense_run(model, x, y) == INGOT_OK && allocations == 0);
  dense_destroy(model);
  free(y);
}

static void backwards(void *calls, void (*task)(void *, size_t), void *work, size_t count) {
  ++*(int *)calls;
  while (count > 0)
    task(work, --count);
}

static void testCallersPool(void) {
  ingot_options options = INGOT_OPTIONS_INIT;
  int calls = 0;
  options.threads = 3;
  options.parallel_for = backwards;
  options.pool = &calls;
  threadsLeft = 0;
  runUnaligned(&options);
  EXPECT(calls > 0);
}

static void testFailedCreation(void) {
  ingot_options options = INGOT_OPTIONS_INIT;
  dense_model *model;
  options.threads = 4;
  threadsLeft = 2;
  EXPECT(dense_create(&options, &model) == INGOT_OUT_OF_RESOURCES && !model);
  isOutOfMemory = true;
  EXPECT(dense_create(NULL, &model) == INGOT_OUT_OF_RESOURCES && !model);
  isOutOfMemory = false;

  /* A caller from before `threads` was a field gets its default. */
  options.size = sizeof options.size;
  EXPECT(dense_create(&options, &model) == INGOT_OK);
  EXPECT(dense_run(model, NULL, serial) == INGOT_INVALID_ARGUMENT);
  EXPECT(dense_run(NULL, x, serial) == INGOT_INVALID_ARGUMENT);
  dense_destroy(model);
  options.size = 0;
  EXPECT(dense_create(&options, &model) == INGOT_INVALID_ARGUMENT);
  dense_destroy(NULL);
}

static void testVariables(void) {
  tally_model *model, *other;
  const float amount[2] = {1, 2}, start[2] = {10, 20};
  float total[2], picked;
  int32_t index = 1;
  EXPECT(tally_create(NULL, &model) == INGOT_OK && tally_create(NULL, &other) == INGOT_OK);
  EXPECT(tally_step(model, amount) == INGOT_UNSET_VARIABLE);
  EXPECT(strstr(tally_last_error(model), "'total'"));
  EXPECT(tally_read_variable(model, "total", total, sizeof total) == INGOT_UNSET_VARIABLE);
  EXPECT(tally_write_variable(model, "total", start, 4) == INGOT_INVALID_ARGUMENT);
  EXPECT(tally_write_variable(model, "sum", start, sizeof start) == INGOT_INVALID_ARGUMENT);

  EXPECT(tally_init(model) == INGOT_OK);
  EXPECT(tally_write_variable(other, "total", start, sizeof start) == INGOT_OK);
  EXPECT(tally_step(model, amount) == INGOT_OK && tally_step(model, amount) == INGOT_OK);
  EXPECT(tally_step(other, amount) == INGOT_OK);
  EXPECT(tally_run(model, &index, &picked) == INGOT_OK && picked == 4);
  EXPECT(tally_read_variable(other, "total", total, sizeof total) == INGOT_OK);
  EXPECT(total[0] == 11 && total[1] == 22);

  index = 2;
  EXPECT(tally_run(model, &index, &picked) == INGOT_CHECK_FAILED);
  EXPECT(strstr(tally_last_error(model), "'picked' (GatherV2)"));
  tally_destroy(model);
  tally_destroy(other);
}

static void testCallByIndex(void) {
  const ingot_function *run = dense_interface()->functions;
  const ingot_tensor *y = &run->arguments[1];
  void *arguments[2];
  dense_model *model;
  EXPECT(dense_interface()->function_count == 1 && strcmp(run->name, "run") == 0);
  EXPECT(run->input_count == 1 && run->output_count == 1 && strcmp(y->name, "y") == 0);
  EXPECT(y->type == INGOT_FLOAT32 && y->rank == 2 && y->shape[1] == 130);
  EXPECT(tally_interface()->variable_count == 1 && tally_interface()->variables->bytes == 8);

  arguments[0] = x;
  arguments[1] = __real_malloc(y->bytes);
  EXPECT(dense_create(NULL, &model) == INGOT_OK);
  EXPECT(dense_call(model, 1, 0, arguments) == INGOT_INVALID_ARGUMENT);
  EXPECT(dense_call(model, 0, 0, arguments) == INGOT_OK);
  EXPECT(memcmp(arguments[1], serial, sizeof serial) == 0);
  dense_destroy(model);
  free(arguments[1]);
}

int main(int argc, char **argv) {
  EXPECT(argc == 3);
  load(argv[1], x, kInputs);
  load(argv[2], expected, kOutputs);
  testCallersMemory();
  testThreads();
  testCallersPool();
  testFailedCreation();
  testVariables();
  testCallByIndex();
  return 0;
}
