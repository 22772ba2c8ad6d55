#include "history.h"

#include <stdio.h>

int main(void) {
  const float x[] = {1, 2, 3};
  float total = 0;
  history_model *model = NULL;
  if (history_create(NULL, &model) != INGOT_OK)
    return 1;
  for (int64_t length = 3; history_run(model, length, x, &total) == INGOT_OK; --length)
    printf("total %g\n", total);
  history_destroy(model);
}
