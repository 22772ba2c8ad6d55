// What a running model shows of itself: the lines of Print nodes, and times for profiles.

#include "runtime/program.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

static void printSigned(int64_t value) { fprintf(stderr, "%" PRId64, value); }
static void printUnsigned(uint64_t value) { fprintf(stderr, "%" PRIu64, value); }
static void printFloat(double value) { fprintf(stderr, "%g", value); }

static void printElement(const void *elements, ingot_type type, size_t i) {
  switch (type) {
  case INGOT_INT8:
    printSigned(((const int8_t *)elements)[i]);
    break;
  case INGOT_INT16:
    printSigned(((const int16_t *)elements)[i]);
    break;
  case INGOT_INT32:
    printSigned(((const int32_t *)elements)[i]);
    break;
  case INGOT_INT64:
    printSigned(((const int64_t *)elements)[i]);
    break;
  case INGOT_BOOL:
  case INGOT_UINT8:
    printUnsigned(((const uint8_t *)elements)[i]);
    break;
  case INGOT_UINT16:
    printUnsigned(((const uint16_t *)elements)[i]);
    break;
  case INGOT_UINT32:
    printUnsigned(((const uint32_t *)elements)[i]);
    break;
  case INGOT_UINT64:
    printUnsigned(((const uint64_t *)elements)[i]);
    break;
  case INGOT_FLOAT16:
    printFloat(((const _Float16 *)elements)[i]);
    break;
  case INGOT_FLOAT32:
    printFloat(((const float *)elements)[i]);
    break;
  case INGOT_FLOAT64:
    printFloat(((const double *)elements)[i]);
    break;
  }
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
    printElement(elements, type, i);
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

void timerAdd(struct Timer *timers, size_t index, int64_t nanoseconds, int64_t work) {
  timers[index].nanoseconds += nanoseconds;
  timers[index].runs += 1;
  timers[index].work += work;
}
