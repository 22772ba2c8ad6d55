// Moves four bonds downhill to their rest length of 1. The graph has only the energy; its gradient
// comes from --grad energy --wrt lengths.

#include "morse.h"

#include <stdio.h>

enum { kBonds = 4, kSteps = 100, kStepsPerLine = 20 };
static const double kStepSize = 0.1;

int main(void) {
  morse_model *model;
  if (morse_create(NULL, &model) != 0)
    return 1;

  double lengths[kBonds] = {0.7, 0.9, 1.3, 2.0};
  for (int step = 0; step <= kSteps; ++step) {
    double energy, gradient[kBonds];
    if (morse_run(model, lengths, &energy, gradient) != 0) {
      fprintf(stderr, "error: %s\n", morse_last_error(model));
      return 1;
    }
    if (step % kStepsPerLine == 0)
      printf("step %3d: energy %.6f, longest bond %.4f, its force %.6f\n", step, energy,
             lengths[kBonds - 1], -gradient[kBonds - 1]);
    for (int bond = 0; bond < kBonds; ++bond)
      lengths[bond] -= kStepSize * gradient[bond];
  }
  morse_destroy(model);
  return 0;
}
