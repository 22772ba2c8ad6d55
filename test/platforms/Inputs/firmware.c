/* Runs a model in static memory, and finds how much of the stack that took. */

#include "net.h"

#include <stdio.h>
#include <string.h>

enum { kWatched = 32 << 10, kPaint = 0xa5 };

static char memory[net_MEMORY_SIZE];
static float image[12 * 12 * 8], scores[12 * 12 * 10];

int main(void) {
  net_model *model;
  if (net_create(NULL, &model) != INGOT_OUT_OF_RESOURCES ||
      !strstr(net_last_error(NULL), "no heap"))
    return 1;
  ingot_options options = INGOT_OPTIONS_INIT;
  options.memory = memory;
  options.memory_size = sizeof memory;
  if (net_memory_size() != sizeof memory || net_create(&options, &model) != INGOT_OK)
    return 2;
  for (size_t i = 0; i < sizeof image / sizeof *image; ++i)
    image[i] = (float)(i % 7);

  volatile unsigned char *top;
  __asm__ volatile("mov %0, sp" : "=r"(top));
  for (int depth = 1; depth <= kWatched; ++depth)
    top[-depth] = kPaint;
  if (net_run(model, image, scores) != INGOT_OK || !(scores[0] > 0))
    return 3;
  int used = kWatched;
  while (top[-used] == kPaint)
    --used;
  printf("%d of %d bytes of stack\n", used, net_STACK_SIZE);
  return used <= net_STACK_SIZE && net_STACK_SIZE <= 4096 ? 0 : 4;
}
