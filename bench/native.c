// The loops that are timed, so that no time includes Python.
//
// The rivals' wheels have libraries but no headers, so Python passes each function's address.
// Every loop returns the number of calls that failed.

#include <stddef.h>
#include <stdint.h>

typedef int IngotCall(void *model, size_t function, int64_t batch, const int64_t *sizes,
                      void **arguments);

long repeatIngot(long calls, IngotCall *call, void *model, size_t function, const int64_t *sizes,
                 void **arguments) {
  long failures = 0;
  for (long i = 0; i < calls; ++i)
    failures += call(model, function, 1, sizes, arguments) != 0;
  return failures;
}

// One call gives a language model each of `tokens` in turn, from an empty cache.
long repeatIngotTokens(long calls, IngotCall *call, void *model, size_t function,
                       const int64_t *sizes, void **arguments, int (*reset)(void *),
                       int64_t *tokens, int count) {
  long failures = 0;
  for (long i = 0; i < calls; ++i) {
    failures += reset(model) != 0;
    for (int step = 0; step < count; ++step) {
      arguments[0] = tokens + step;
      failures += call(model, function, 1, sizes, arguments) != 0;
    }
  }
  return failures;
}

// For LiteRT and OpenVINO, whose arguments are bound to the handle.
long repeatInvoke(long calls, int (*invoke)(void *), void *handle) {
  long failures = 0;
  for (long i = 0; i < calls; ++i)
    failures += invoke(handle) != 0;
  return failures;
}

typedef void *OrtRun(void *session, void *options, char **inputNames, void **inputs,
                     size_t inputCount, char **outputNames, size_t outputCount, void **outputs);

long repeatOnnxRuntime(long calls, OrtRun *run, void *session, char **inputNames, void **inputs,
                       size_t inputCount, char **outputNames, void **outputs, size_t outputCount) {
  long failures = 0;
  for (long i = 0; i < calls; ++i)
    failures += run(session, NULL, inputNames, inputs, inputCount, outputNames, outputCount,
                    outputs) != NULL;
  return failures;
}

typedef void SessionRun(void *session, void *options, void *feeds, void **inputs, int inputCount,
                        void *fetches, void **outputs, int outputCount, void *targets,
                        int targetCount, void *metadata, void *status);

// Leaves the last call's results in `outputs`.
long repeatTensorFlow(long calls, SessionRun *run, void (*deleteTensor)(void *),
                      int (*getCode)(void *), void *session, void *feeds, void **inputs,
                      int inputCount, void *fetches, void **outputs, int outputCount, void *targets,
                      int targetCount, void *status) {
  long failures = 0;
  for (long i = 0; i < calls; ++i) {
    for (int output = 0; output < outputCount; ++output)
      deleteTensor(outputs[output]);
    run(session, NULL, feeds, inputs, inputCount, fetches, outputs, outputCount, targets,
        targetCount, NULL, status);
    failures += getCode(status) != 0;
  }
  return failures;
}

#if defined(__AVX512F__)
enum { kLanes = 16 };
#elif defined(__AVX__)
enum { kLanes = 8 };
#else
enum { kLanes = 4 };
#endif

// More independent sums than latency times pipes on current cores, and few enough for 16 registers.
enum { kChains = 12 };

typedef float Vector __attribute__((vector_size(kLanes * sizeof(float))));

long flopsPerRound(void) { return 2L * kLanes * kChains; }

// Does `rounds` times flopsPerRound() operations, all in fused multiply-adds on registers.
long repeatMultiplyAdds(long rounds) {
  static volatile float opaque = 0.5F;
  Vector half = opaque + (Vector){0};
  Vector sums[kChains];
  for (int chain = 0; chain < kChains; ++chain)
    sums[chain] = half * (float)chain;
  for (long round = 0; round < rounds; ++round)
#pragma GCC unroll kChains
    for (int chain = 0; chain < kChains; ++chain)
      sums[chain] = sums[chain] * half + half;
  long failures = 0;
  for (int chain = 0; chain < kChains; ++chain)
    for (int lane = 0; lane < kLanes; ++lane)
      failures += sums[chain][lane] < 0;
  return failures;
}

typedef uint32_t Bits __attribute__((vector_size(sizeof(Vector))));

// One core's prefetcher keeps more reads in flight along several streams than along one.
enum { kStreams = 4 };

// Reads `size` bytes, which start on a cache line, `rounds` times.
long repeatReads(long rounds, const volatile Bits *data, size_t size) {
  size_t length = size / sizeof(Bits) / kStreams;
  for (long round = 0; round < rounds; ++round)
    for (size_t i = 0; i < length; ++i)
#pragma GCC unroll kStreams
      for (int stream = 0; stream < kStreams; ++stream)
        (void)data[stream * length + i];
  return 0;
}
