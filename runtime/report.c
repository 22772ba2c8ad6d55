// What a running model shows of itself: the lines of Print nodes, and times for profiles.

#include "runtime/program.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

static int64_t integerAt(const void *elements, ingot_type type, size_t i) {
  switch (type) {
  case INGOT_INT8:
    return ((const int8_t *)elements)[i];
  case INGOT_INT16:
    return ((const int16_t *)elements)[i];
  case INGOT_INT32:
    return ((const int32_t *)elements)[i];
  case INGOT_INT64:
    return ((const int64_t *)elements)[i];
  case INGOT_UINT16:
    return ((const uint16_t *)elements)[i];
  case INGOT_UINT32:
    return ((const uint32_t *)elements)[i];
  default:
    return ((const uint8_t *)elements)[i];
  }
}

static double floatAt(const void *elements, ingot_type type, size_t i) {
  if (type == INGOT_FLOAT16)
    return ((const _Float16 *)elements)[i];
  return type == INGOT_FLOAT32 ? ((const float *)elements)[i] : ((const double *)elements)[i];
}

void printStart(const char *message) {
  flockfile(stderr);
  fputs(message, stderr);
}

void printTensor(const void *elements, ingot_type type, size_t count, size_t shown) {
  fputc('[', stderr);
  for (size_t i = 0; i < shown; ++i) {
    if (i > 0)
      fputc(' ', stderr);
    if (type >= INGOT_FLOAT16)
      fprintf(stderr, "%g", floatAt(elements, type, i));
    else if (type == INGOT_UINT64)
      fprintf(stderr, "%" PRIu64, ((const uint64_t *)elements)[i]);
    else
      fprintf(stderr, "%" PRId64, integerAt(elements, type, i));
  }
  fputs(shown < count ? "...]" : "]", stderr);
}

void printEnd(void) {
  fputc('\n', stderr);
  funlockfile(stderr);
}

int64_t clockNanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

void timerStop(int64_t (*timers)[2], size_t index, int64_t start) {
  timers[index][0] += clockNanoseconds() - start;
  timers[index][1] += 1;
}
