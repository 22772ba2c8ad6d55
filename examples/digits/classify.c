// Shows handwritten digits and what the compiled model takes each for. Fails if one is wrong.

#include "digits.h"

#include <stdbool.h>
#include <stdio.h>

enum { kSide = 8, kPixels = kSide * kSide, kClasses = 10, kDarkest = 16, kAcross = 5 };

typedef struct {
  int label;
  float pixels[kPixels];
  int guess;
  float confidence;
} Sample;

// A line of the file is a label, then each pixel from 0 to kDarkest.
static bool readSample(FILE *file, Sample *sample) {
  if (fscanf(file, "%d", &sample->label) != 1)
    return false;
  for (int i = 0; i < kPixels; ++i) {
    int ink;
    if (fscanf(file, "%d", &ink) != 1 || ink < 0 || ink > kDarkest)
      return false;
    sample->pixels[i] = (float)ink / kDarkest;
  }
  return true;
}

static bool classify(digits_model *model, Sample *sample) {
  float probabilities[kClasses];
  if (digits_run(model, sample->pixels, probabilities) != 0) {
    fprintf(stderr, "error: %s\n", digits_last_error(model));
    return false;
  }
  sample->guess = 0;
  for (int digit = 1; digit < kClasses; ++digit)
    if (probabilities[digit] > probabilities[sample->guess])
      sample->guess = digit;
  sample->confidence = probabilities[sample->guess];
  return true;
}

static void showSideBySide(const Sample *samples, int count) {
  static const char kShades[] = " .:+#";
  for (int row = 0; row < kSide; ++row) {
    for (int i = 0; i < count; ++i)
      for (int column = 0; column < kSide; ++column) {
        char shade = kShades[(int)(samples[i].pixels[row * kSide + column] * 4.9F)];
        printf("%c%c", shade, shade);
      }
    printf("\n");
  }
  for (int i = 0; i < count; ++i)
    printf("    %d (%3.0f%%)    ", samples[i].guess, 100 * samples[i].confidence);
  printf("\n\n");
}

static bool classifyAll(digits_model *model, FILE *file) {
  Sample row[kAcross];
  int total = 0, right = 0;
  while (readSample(file, &row[total % kAcross])) {
    Sample *sample = &row[total++ % kAcross];
    if (!classify(model, sample))
      return false;
    right += sample->guess == sample->label;
    if (total % kAcross == 0)
      showSideBySide(row, kAcross);
  }
  if (total % kAcross != 0)
    showSideBySide(row, total % kAcross);
  if (!feof(file)) {
    fprintf(stderr, "error: sample %d is not a label and %d pixels\n", total + 1, kPixels);
    return false;
  }
  printf("%d of %d right\n", right, total);
  return total > 0 && right == total;
}

int main(int argc, char **argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: classify samples.txt\n");
    return 2;
  }
  FILE *file = fopen(argv[1], "r");
  if (!file) {
    perror(argv[1]);
    return 1;
  }
  digits_model *model;
  if (digits_create(NULL, &model) != 0) {
    fprintf(stderr, "error: cannot create the model\n");
    return 1;
  }
  bool allRight = classifyAll(model, file);
  digits_destroy(model);
  fclose(file);
  return allRight ? 0 : 1;
}
