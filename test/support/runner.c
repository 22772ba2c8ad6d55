// The runner for platforms that have only C. platforms.py links it with each library, and defines
// NAME, THREADS, SEED and perhaps WEIGHTS. It speaks compiler/run/RunnerProtocol.h on standard
// input and output.

#include "runtime/ingot.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef NAME
#define NAME model
#define THREADS 1
#define SEED 0
#endif
#define PASTE(name, function) name##_##function
#define EXPAND(name, function) PASTE(name, function)
#define API(function) EXPAND(NAME, function)

size_t API(memory_size)(void);
ingot_status API(create)(const ingot_options *, void **);
void API(destroy)(void *);
const char *API(last_error)(const void *);
const ingot_interface *API(interface)(void);
const ingot_sizes *API(sizes)(size_t);
ingot_status API(argument_shape)(size_t, size_t, int64_t, const int64_t *, int64_t *, size_t *);
ingot_status API(call_sized)(void *, size_t, int64_t, const int64_t *, void *const *);
ingot_status API(read_variable)(void *, const char *, void *, size_t);
ingot_status API(write_variable)(void *, const char *, const void *, size_t);

enum Action { Describe, Call, Time, Read, Write };
enum { kMaxRank = 32 };

/// As the compiler, which has 64 bits, lays it out.
struct Request {
  uint8_t action, padding[7];
  uint64_t index;
  int64_t batch, amount;
  uint64_t restarts, keptVariable;
};

static int requests = STDIN_FILENO, replies = STDOUT_FILENO;
static void *model;

static bool transfer(int file, void *data, size_t bytes) {
  for (char *next = data; bytes != 0;) {
    ssize_t count = file == requests ? read(file, next, bytes) : write(file, next, bytes);
    if (count <= 0)
      return false;
    next += count;
    bytes -= (size_t)count;
  }
  return true;
}

static void reply(bool failed, const void *data, size_t bytes) {
  transfer(replies, (uint64_t[]){failed, bytes}, 2 * sizeof(uint64_t));
  transfer(replies, (void *)data, bytes);
}

static void replyError(const char *message) { reply(true, message, strlen(message)); }

/// It starts as NaNs.
static void *allocate(size_t bytes) {
  void *memory = malloc(bytes + 1);
  if (memory)
    return memset(memory, -1, bytes);
  replyError("there is not enough memory to run the model");
  exit(1);
}

static size_t bytesOf(const ingot_tensor *tensor, const int64_t *shape) {
  size_t bytes = tensor->bytes;
  for (int32_t axis = 0; axis < tensor->rank && bytes != 0; ++axis)
    bytes = bytes / (size_t)llabs(tensor->shape[axis]) * (size_t)shape[axis];
  return bytes;
}

#ifdef CLOCK_HERTZ

/// SysTick's registers: control, reload and count. It counts down, in 24 bits.
static volatile uint32_t *const kSysTick = (volatile uint32_t *)0xe000e010;
enum { kMaxTicks = 0xffffff, kCountCycles = 5 };

static void startClock(void) {
  kSysTick[1] = kMaxTicks;
  kSysTick[2] = 0;
  kSysTick[0] = kCountCycles;
}

static double readClock(void) { return (double)(-kSysTick[2] & kMaxTicks) / CLOCK_HERTZ; }

#else

#include <time.h>

static clock_t start;
static void startClock(void) { start = clock(); }
static double readClock(void) { return (double)(clock() - start) / CLOCKS_PER_SEC; }

#endif

static void sendOutputs(size_t index, int64_t (*shapes)[kMaxRank], void **arguments) {
  const ingot_function *function = &API(interface)()->functions[index];
  for (size_t i = function->input_count; i < function->input_count + function->output_count; ++i) {
    int64_t *shape = API(sizes)(index)->arguments[i].is_bound ? arguments[i + 1] : shapes[i];
    transfer(replies, shape, (size_t)function->arguments[i].rank * sizeof *shape);
    transfer(replies, arguments[i], bytesOf(&function->arguments[i], shape));
  }
}

static bool call(const struct Request *request) {
  size_t index = (size_t)request->index;
  const ingot_function *function = &API(interface)()->functions[index];
  size_t count = function->input_count + function->output_count;
  int64_t *sizes = allocate(API(sizes)(index)->count * sizeof *sizes);
  int64_t (*shapes)[kMaxRank] = allocate(count * sizeof *shapes);
  void **arguments = allocate(count * sizeof *arguments);
  transfer(requests, sizes, API(sizes)(index)->count * sizeof *sizes);
  for (size_t i = 0; i < count; ++i) {
    API(argument_shape)(index, i, request->batch, sizes, shapes[i], NULL);
    size_t bytes = bytesOf(&function->arguments[i], shapes[i]);
    arguments[i] = allocate(bytes);
    transfer(requests, arguments[i], i < function->input_count ? bytes : 0);
  }

  bool isFine = true;
  startClock();
  for (int64_t left = request->action == Time ? 1 : request->amount; isFine && left > 0; --left)
    isFine = API(call_sized)(model, index, request->batch, sizes, arguments) == INGOT_OK;
  double seconds = readClock();
  if (isFine)
    reply(false, &seconds, request->action == Time ? sizeof seconds : 0);
  if (isFine && request->action == Call)
    sendOutputs(index, shapes, arguments);
  for (size_t i = 0; i < count; ++i)
    free(arguments[i]);
  free(arguments);
  free(shapes);
  free(sizes);
  return isFine;
}

static bool accessVariable(const struct Request *request) {
  const ingot_tensor *variable = &API(interface)()->variables[request->index];
  void *value = allocate(variable->bytes);
  bool isRead = request->action == Read;
  transfer(requests, value, isRead ? 0 : variable->bytes);
  ingot_status status = isRead ? API(read_variable)(model, variable->name, value, variable->bytes)
                               : API(write_variable)(model, variable->name, value, variable->bytes);
  if (status == INGOT_OK)
    reply(false, value, isRead ? variable->bytes : 0);
  free(value);
  return status == INGOT_OK;
}

int main(void) {
#if defined(_WIN32)
  setmode(requests, O_BINARY);
  setmode(replies, O_BINARY);
#elif defined(CLOCK_HERTZ)
  // Semihosting's name for the emulator's own.
  requests = open(":tt", O_RDONLY);
  replies = open(":tt", O_WRONLY | O_TRUNC);
#endif
  ingot_options options = INGOT_OPTIONS_INIT;
  options.threads = THREADS;
  options.seed = SEED;
  options.memory_size = API(memory_size)();
  options.memory = allocate(options.memory_size);
#ifdef WEIGHTS
  options.weights_path = WEIGHTS;
#endif
  if (API(create)(&options, &model) != INGOT_OK) {
    replyError(API(last_error)(NULL));
    return 1;
  }
  reply(false, NULL, 0);
  for (struct Request request; transfer(requests, &request, sizeof request);)
    if (!(request.action == Call || request.action == Time ? call : accessVariable)(&request))
      replyError(API(last_error)(model));
  API(destroy)(model);
  return 0;
}
