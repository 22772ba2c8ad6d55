// llama.cpp's structs are passed by value and change between releases, so C calls it.

#include <llama.h>

static void logErrors(enum ggml_log_level level, const char *text, void *stream) {
  if (level == GGML_LOG_LEVEL_ERROR)
    fputs(text, stream);
}

struct llama_context *openModel(const char *path, int threads, int capacity, int flashAttention) {
  llama_log_set(logErrors, stderr);
  ggml_backend_load_all();
  struct llama_model_params onHost = llama_model_default_params();
  onHost.n_gpu_layers = 0;
  struct llama_model *model = llama_model_load_from_file(path, onHost);
  if (!model)
    return NULL;
  struct llama_context_params options = llama_context_default_params();
  options.n_ctx = capacity;
  options.n_threads = options.n_threads_batch = threads;
  options.flash_attn_type =
      flashAttention ? LLAMA_FLASH_ATTN_TYPE_ENABLED : LLAMA_FLASH_ATTN_TYPE_DISABLED;
  struct llama_context *context = llama_init_from_model(model, options);
  if (!context)
    llama_model_free(model);
  return context;
}

void closeModel(struct llama_context *context) {
  struct llama_model *model = (struct llama_model *)llama_get_model(context);
  llama_free(context);
  llama_model_free(model);
}

// As `repeatIngotTokens` in native.c.
long repeatTokens(long calls, struct llama_context *context, llama_token *tokens, int count) {
  long failures = 0;
  for (long i = 0; i < calls; ++i) {
    llama_memory_clear(llama_get_memory(context), false);
    for (int step = 0; step < count; ++step)
      failures += llama_decode(context, llama_batch_get_one(tokens + step, 1)) != 0 ||
                  !llama_get_logits_ith(context, -1);
  }
  return failures;
}
