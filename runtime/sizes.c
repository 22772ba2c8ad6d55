// The sizes that a call gives, and what follows from them.

#include "runtime/program.h"

int64_t evaluateFormula(Formula formula, const int64_t *sizes) {
  const struct SizeOperation *operation = &program.operations[formula];
  if (operation->kind == OperationNumber)
    return operation->lhs;
  if (operation->kind == OperationSize)
    return sizes[operation->lhs];
  int64_t lhs = evaluateFormula((Formula)operation->lhs, sizes);
  int64_t rhs = evaluateFormula((Formula)operation->rhs, sizes);
  int64_t result = 0;
  // Sums and products saturate, as they do in the compiler.
  switch (operation->kind) {
  case OperationAdd:
    return !__builtin_add_overflow(lhs, rhs, &result) ? result : lhs < 0 ? -INT64_MAX : INT64_MAX;
  case OperationMultiply:
    return !__builtin_mul_overflow(lhs, rhs, &result) ? result
           : (lhs < 0) != (rhs < 0)                   ? -INT64_MAX
                                                      : INT64_MAX;
  case OperationDivide:
    return rhs > 1 ? lhs / rhs : lhs;
  default:
    return lhs > rhs ? lhs : rhs;
  }
}

bool isBatched(const ingot_tensor *tensor) { return tensor->rank > 0 && tensor->shape[0] < 0; }

size_t rowBytesOf(size_t function, size_t argument, const int64_t *sizes) {
  return (size_t)evaluateFormula(program.signatures[function].rooms[argument].rowBytes, sizes);
}

/// Null if there is none.
static const char *findSizeProblem(size_t function, const int64_t *sizes) {
  const struct Signature *signature = &program.signatures[function];
  for (size_t i = 0; i < signature->sizes.count; ++i) {
    const ingot_size *size = &signature->sizes.sizes[i];
    if (!sizes)
      return "the function takes sizes, and none are given";
    if (sizes[i] < size->lowest || sizes[i] > size->highest)
      return signature->boundsMessages[i];
  }
  return NULL;
}

static const char *findBatchProblem(size_t function, size_t argument, int64_t batch,
                                    const int64_t *sizes) {
  size_t bytes = 0;
  if (!isBatched(&program.interface.functions[function].arguments[argument]))
    return NULL;
  if (batch < 0)
    return "the batch size is negative";
  return __builtin_mul_overflow(rowBytesOf(function, argument, sizes), batch, &bytes)
             ? "the batch size is too large"
             : NULL;
}

ingot_status checkCall(struct Model *model, size_t function, int64_t batch, const int64_t *sizes,
                       void *const *arguments) {
  const ingot_function *info = &program.interface.functions[function];
  const char *problem = model ? findSizeProblem(function, sizes) : "an argument is null";
  for (size_t i = 0; !problem && i < info->input_count + info->output_count; ++i) {
    problem = findBatchProblem(function, i, batch, sizes);
    // A tensor with no elements may be null, as malloc(0) and an empty std::vector are.
    if (!problem && !arguments[i] && batch != 0 && rowBytesOf(function, i, sizes) != 0)
      problem = "an argument is null";
  }
  return problem ? modelFail(model, INGOT_INVALID_ARGUMENT, problem) : INGOT_OK;
}

const ingot_sizes *api_sizes(size_t function) {
  return function < program.interface.function_count ? &program.signatures[function].sizes : NULL;
}

static const char *findArgumentProblem(size_t function, size_t argument, int64_t batch,
                                       const int64_t *sizes) {
  if (function >= program.interface.function_count)
    return "the model has no function of that index";
  const ingot_function *info = &program.interface.functions[function];
  if (argument >= info->input_count + info->output_count)
    return "the function has no argument of that index";
  const char *problem = findSizeProblem(function, sizes);
  return problem ? problem : findBatchProblem(function, argument, batch, sizes);
}

ingot_status api_argument_shape(size_t function, size_t argument, int64_t batch,
                                const int64_t *sizes, int64_t *shape, size_t *count) {
  const char *problem = findArgumentProblem(function, argument, batch, sizes);
  if (problem)
    return modelFail(NULL, INGOT_INVALID_ARGUMENT, problem);
  const ingot_tensor *tensor = &program.interface.functions[function].arguments[argument];
  const Formula *axes = program.signatures[function].rooms[argument].axes;
  size_t elements = 1;
  for (int32_t axis = 0; axis < tensor->rank; ++axis) {
    int64_t size = axes ? evaluateFormula(axes[axis], sizes) : tensor->shape[axis];
    size = size < 0 ? batch : size;
    elements *= (size_t)size;
    if (shape)
      shape[axis] = size;
  }
  if (count)
    *count = elements;
  return INGOT_OK;
}
