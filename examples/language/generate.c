// Continues a prompt with a language model's likeliest tokens. The instance keeps the key-value
// cache, so each call after the first takes one token.

#include "language.h"

#include <stdio.h>
#include <stdlib.h>

enum { kMaxPrompt = 256, kMaxTokens = 1 << 18, kMaxText = 1 << 22 };

// Token `i` is the text from `starts[i]` up to `starts[i + 1]`. The one that ends a text is empty.
static char text[kMaxText];
static size_t starts[kMaxTokens + 1];

// Reads lines such as "5:Hello", and returns their number.
static size_t read_vocabulary(const char *path) {
  FILE *file = fopen(path, "rb");
  if (!file)
    return 0;
  size_t count = 0, length;
  while (count < kMaxTokens && fscanf(file, "%zu", &length) == 1 && fgetc(file) == ':' &&
         length <= kMaxText - starts[count] &&
         fread(text + starts[count], 1, length, file) == length) {
    starts[count + 1] = starts[count] + length;
    ++count;
  }
  fclose(file);
  return count;
}

static int fail(const char *message) {
  fprintf(stderr, "error: %s\n", message);
  return 1;
}

int main(int argc, char **argv) {
  int length = argc - 3;
  if (length < 1 || length > kMaxPrompt)
    return fail("give VOCABULARY, the most tokens to add, and from 1 to 256 tokens of a prompt");
  size_t count = read_vocabulary(argv[1]);
  // A model may pad its logits beyond its vocabulary.
  size_t room = language_interface()->functions[0].arguments[1].bytes / sizeof(float);
  if (count == 0 || count > room || room > kMaxTokens)
    return fail("cannot read a vocabulary that fits the model");
  int64_t tokens[kMaxPrompt];
  for (int index = 0; index < length; ++index)
    tokens[index] = atol(argv[3 + index]);

  language_model *model;
  if (language_create(NULL, &model) != INGOT_OK)
    return fail(language_last_error(NULL));
  for (long left = atol(argv[2]); left > 0; --left) {
    static float logits[kMaxTokens];
    if (language_run(model, length, tokens, logits) != INGOT_OK)
      return fail(language_last_error(model));
    size_t best = 0;
    for (size_t token = 1; token < count; ++token)
      best = logits[token] > logits[best] ? token : best;
    if (starts[best] == starts[best + 1])
      break;
    fwrite(text + starts[best], 1, starts[best + 1] - starts[best], stdout);
    fflush(stdout);
    tokens[0] = (int64_t)best;
    length = 1;
  }
  putchar('\n');
  language_destroy(model);
  return 0;
}
