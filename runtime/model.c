// An instance of a model. The compiler exports each function here that is named `api_X` as NAME_X.

#include "runtime/cpu.h"
#include "runtime/device.h"
#include "runtime/pool.h"
#include "runtime/storage.h"
#include "runtime/system.h"
#include "runtime/weights.h"

#include <stdalign.h>
#include <stdatomic.h>

#define INLINE __attribute__((always_inline))

/// More than any machine has cores, and small enough that no size overflows.
enum { kMaxThreads = 4096 };

struct Model {
  const char *error;
  /// Null for one thread.
  struct Pool *pool;
  /// Null on the CPU target.
  struct Device *device;
  /// Null if the memory is the caller's.
  void *allocation;
  /// Unless the library holds them.
  struct Weights weights;
  size_t processor;
  uint64_t seed;
  alignas(kLineBytes) char storage[];
};

_Static_assert(kLineBytes - 1 + sizeof(struct Model) == kInstanceOverhead, "headers state it");

/// The last error that had no instance to keep it.
static const char *_Atomic orphanError = "";

INLINE char *modelStorage(struct Model *model) { return model->storage; }

INLINE char *modelArena(struct Model *model) { return model->storage + program.arenaOffset; }

INLINE const char *modelWeights(const struct Model *model) {
  return program.weights ? program.weights : model->weights.data;
}

INLINE struct Device *modelDevice(struct Model *model) { return model->device; }

INLINE size_t modelProcessor(const struct Model *model) { return model->processor; }

__attribute__((cold, noinline)) ingot_status modelFail(struct Model *model, ingot_status status,
                                                       const char *message) {
  if (model)
    model->error = message;
  else
    orphanError = message;
  return status;
}

void modelLaunch(struct Model *model, Kernel *kernel, void *const *buffers, size_t tasks) {
  if (model->pool && tasks <= UINT32_MAX)
    poolRun(model->pool, kernel, buffers, (uint32_t)tasks);
  else
    kernel(buffers, 0, tasks);
}

void modelLaunchSized(struct Model *model, Kernel *kernel, void *const *buffers, size_t tasks,
                      Formula isWorthSharing) {
  if (model->pool && evaluateFormula(isWorthSharing, (const int64_t *)modelArena(model)) >= 0)
    modelLaunch(model, kernel, buffers, tasks);
  else
    kernel(buffers, 0, tasks);
}

/// Takes the fields that the caller's version of the struct has.
static const char *readOptions(const ingot_options *given, ingot_options *options) {
  if (!given)
    return NULL;
  if (given->size < sizeof given->size)
    return "options.size is not set; start from INGOT_OPTIONS_INIT";
  __builtin_memcpy(options, given, given->size < sizeof *options ? given->size : sizeof *options);
  if (options->threads > kMaxThreads)
    return "options.threads is more than 4096";
  if (options->parallel_for && options->threads == 0)
    return "options.parallel_for needs options.threads, the number of threads in its pool";
  return NULL;
}

/// Past the last if none can run here.
static size_t chooseProcessor(void) {
  uint64_t features = cpuFeatures();
  size_t index = 0;
  while (index < program.processorCount && (program.features[index] & ~features) != 0)
    ++index;
  return index;
}

/// A null `value` stands for zeros.
static ingot_status setVariable(struct Model *model, const struct Slot *slot, const void *value) {
  ingot_status status = INGOT_OK;
  if (program.plan)
    status = deviceWrite(model, slot, value);
  else if (value)
    __builtin_memcpy(model->storage + slot->offset, value, slot->bytes);
  else
    __builtin_memset(model->storage + slot->offset, 0, slot->bytes);
  model->storage[slot->flag] = status == INGOT_OK;
  return status;
}

ingot_status api_reset(struct Model *model) {
  if (!model)
    return modelFail(NULL, INGOT_INVALID_ARGUMENT, "an argument is null");
  for (size_t i = 0; i < program.slotCount; ++i) {
    const struct Slot *slot = &program.slots[i];
    const void *value = slot->hasInitial ? modelWeights(model) + slot->initial : NULL;
    if (i == program.seedSlot)
      value = &model->seed;
    model->storage[slot->flag] = false;
    ingot_status status = value || !slot->unsetMessage ? setVariable(model, slot, value) : INGOT_OK;
    if (program.plan && status != INGOT_OK)
      return status;
  }
  return INGOT_OK;
}

static bool areEqual(const char *a, const char *b) {
  for (; *a && *a == *b; ++b)
    ++a;
  return *a == *b;
}

/// Returns null after recording an error.
static const struct Slot *findVariable(struct Model *model, const char *name, const void *data,
                                       size_t bytes) {
  const char *problem = "the model has no variable of that name";
  if (!model || !name || (!data && bytes != 0)) {
    problem = "an argument is null";
  } else {
    for (size_t i = 0; i < program.interface.variable_count; ++i) {
      if (!areEqual(program.interface.variables[i].name, name))
        continue;
      if (program.slots[i].bytes == bytes)
        return &program.slots[i];
      problem = "the variable does not have that size in bytes";
    }
  }
  modelFail(model, INGOT_INVALID_ARGUMENT, problem);
  return NULL;
}

size_t api_memory_size(void) { return kInstanceOverhead + program.storageBytes; }

void api_destroy(struct Model *model) {
  if (!model)
    return;
  if (program.isParallel && model->pool)
    poolDestroy(model->pool);
  if (program.plan && model->device)
    deviceDestroy(model->device);
  if (!program.weights)
    closeWeights(&model->weights);
  systemFree(model->allocation);
}

/// More threads than processors would only wait for each other. An application's pool is its own
/// affair.
static size_t usefulThreads(const ingot_options *options) {
  size_t most = options->threads > 1 && !options->parallel_for ? systemProcessors() : SIZE_MAX;
  return options->threads < most ? options->threads : most;
}

/// After a failure the instance can only be destroyed.
static ingot_status setUp(struct Model *model, ingot_options *options) {
  if (!program.weights) {
    struct Weights weights;
    const char *problem = openWeights(options, &weights);
    if (problem)
      return modelFail(NULL, INGOT_INVALID_ARGUMENT, problem);
    model->weights = weights;
  }
  size_t threads = program.isParallel ? usefulThreads(options) : 1;
  if (threads > 1) {
    model->pool = poolCreate(threads, options->parallel_for, options->pool);
    if (!model->pool)
      return modelFail(NULL, INGOT_OUT_OF_RESOURCES, "the model's threads cannot be started");
  }
  options->weights = modelWeights(model);
  ingot_status status = program.plan ? deviceCreate(options, &model->device) : INGOT_OK;
  if (status != INGOT_OK)
    return status;
  status = api_reset(model);
  return status == INGOT_OK ? status : modelFail(NULL, status, model->error);
}

ingot_status api_create(const ingot_options *given, struct Model **result) {
  if (!result)
    return modelFail(NULL, INGOT_INVALID_ARGUMENT, "an argument is null");
  *result = NULL;
  ingot_options options = INGOT_OPTIONS_INIT;
  const char *problem = readOptions(given, &options);
  if (!problem && options.memory && options.memory_size < api_memory_size())
    problem = "options.memory_size is less than the model needs";
  if (problem)
    return modelFail(NULL, INGOT_INVALID_ARGUMENT, problem);

  size_t processor = chooseProcessor();
  if (processor == program.processorCount)
    return modelFail(NULL, INGOT_UNSUPPORTED_CPU, program.unsupportedMessage);

  void *allocation = options.memory ? NULL : systemAllocate(api_memory_size());
  char *memory = options.memory ? options.memory : allocation;
  if (!memory)
    return modelFail(NULL, INGOT_OUT_OF_RESOURCES, kNoMemoryMessage);
  struct Model *model = (struct Model *)(memory + -(uintptr_t)memory % kLineBytes);
  *model = (struct Model){
      .error = "", .allocation = allocation, .processor = processor, .seed = options.seed};

  ingot_status status = setUp(model, &options);
  if (status == INGOT_OK)
    *result = model;
  else
    api_destroy(model);
  return status;
}

const char *api_last_error(const struct Model *model) { return model ? model->error : orphanError; }

const ingot_interface *api_interface(void) { return &program.interface; }

ingot_status api_call_sized(struct Model *model, size_t function, int64_t batch,
                            const int64_t *sizes, void *const *arguments) {
  if (function >= program.interface.function_count)
    return modelFail(model, INGOT_INVALID_ARGUMENT, "the model has no function of that index");
  const ingot_function *info = &program.interface.functions[function];
  if (!arguments && info->input_count + info->output_count != 0)
    return modelFail(model, INGOT_INVALID_ARGUMENT, "an argument is null");
  if (!sizes && program.signatures[function].sizes.count != 0)
    return modelFail(model, INGOT_INVALID_ARGUMENT, "the function takes sizes, and none are given");
  return program.callers[function](model, batch, sizes, arguments);
}

ingot_status api_call(struct Model *model, size_t function, int64_t batch, void *const *arguments) {
  return api_call_sized(model, function, batch, NULL, arguments);
}

ingot_status api_read_variable(struct Model *model, const char *name, void *data, size_t bytes) {
  const struct Slot *slot = findVariable(model, name, data, bytes);
  if (!slot)
    return INGOT_INVALID_ARGUMENT;
  if (!model->storage[slot->flag])
    return modelFail(model, INGOT_UNSET_VARIABLE, slot->unsetMessage);
  if (program.plan)
    return deviceRead(model, slot, data);
  if (bytes != 0)
    __builtin_memcpy(data, model->storage + slot->offset, bytes);
  return INGOT_OK;
}

ingot_status api_write_variable(struct Model *model, const char *name, const void *data,
                                size_t bytes) {
  const struct Slot *slot = findVariable(model, name, data, bytes);
  if (!slot)
    return INGOT_INVALID_ARGUMENT;
  return setVariable(model, slot, data);
}
