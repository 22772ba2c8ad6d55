#ifndef INGOT_TYPES_1
#define INGOT_TYPES_1

#include <stddef.h>
#include <stdint.h>

typedef enum ingot_status {
  INGOT_OK = 0,
  INGOT_INVALID_ARGUMENT = 1, /* a null pointer, a wrong size, wrong weights, or an unknown name */
  INGOT_OUT_OF_RESOURCES = 2, /* memory or a thread could not be had */
  INGOT_UNSUPPORTED_CPU = 3,  /* the processor lacks instructions that the library uses */
  INGOT_UNSET_VARIABLE = 4,   /* a variable was read before anything set it */
  INGOT_CHECK_FAILED = 5,     /* a node refused its data: a bad index, say, or an Assert */
  INGOT_DEVICE_ERROR = 6      /* an OpenCL call failed */
} ingot_status;

/* Calls task(work, i) for each i below count, on any threads, and returns when all have. */
typedef void ingot_parallel_for(void *pool, void (*task)(void *work, size_t i), void *work,
                                size_t count);

/* Start from INGOT_OPTIONS_INIT. Zero is every other field's default. */
typedef struct ingot_options {
  size_t size;                      /* sizeof(ingot_options), so that the struct can grow */
  size_t threads;                   /* threads that work on a call, the caller's included */
  ingot_parallel_for *parallel_for; /* runs that many tasks in place of the library's threads */
  void *pool;                       /* its first argument */
  void *memory;                     /* holds the instance, at any alignment, in place of malloc */
  size_t memory_size;               /* at least NAME_memory_size() */
  uint64_t seed;                    /* for random ops that have no seed of their own */
  void *opencl_device;              /* a cl_device_id; the CPU target ignores it */
  void *opencl_queue;               /* a cl_command_queue; likewise */
  size_t opencl_index;              /* without those two, a number from `ingot devices` */
  const char *weights_path;         /* after --external-weights, the file NAME.weights, in UTF-8 */
  const void *weights;              /* or its contents, aligned to 8 bytes, and best to 64 */
  size_t weights_size;              /* their size in bytes */
} ingot_options;

#define INGOT_OPTIONS_INIT {sizeof(ingot_options), 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}

typedef enum ingot_type {
  INGOT_BOOL = 0, /* a byte that holds 0 or 1 */
  INGOT_INT8 = 1,
  INGOT_INT16 = 2,
  INGOT_INT32 = 3,
  INGOT_INT64 = 4,
  INGOT_UINT8 = 5,
  INGOT_UINT16 = 6,
  INGOT_UINT32 = 7,
  INGOT_UINT64 = 8,
  INGOT_FLOAT16 = 9, /* IEEE binary16, passed as uint16_t */
  INGOT_FLOAT32 = 10,
  INGOT_FLOAT64 = 11,
  INGOT_BFLOAT16 = 12 /* the upper half of a float, passed as uint16_t */
} ingot_type;

typedef struct ingot_tensor {
  const char *name;
  ingot_type type;
  int32_t rank;
  const int64_t *shape; /* a first size of -1 is the batch size */
  size_t bytes;         /* of one row, if there is a batch size */
} ingot_tensor;

typedef struct ingot_function {
  const char *name;
  size_t input_count, output_count;
  const ingot_tensor *arguments; /* the inputs, then the outputs */
} ingot_function;

typedef struct ingot_interface {
  size_t function_count;
  const ingot_function *functions;
  size_t variable_count;
  const ingot_tensor *variables;
} ingot_interface;

#endif

/* These have a guard of their own, as the header of an earlier version may have come first. */
#ifndef INGOT_TYPES_2
#define INGOT_TYPES_2

/* A size that each call gives. */
typedef struct ingot_size {
  const char *name;
  int64_t lowest, highest;
} ingot_size;

/* How an argument's shape follows from those. Its ingot_tensor has the most that it can be. */
typedef struct ingot_shape {
  const char *const *formulas; /* one for each axis, like "2 * length"; NULL if they are numbers */
  int32_t is_bound;            /* if so, the call writes the true shape to the next argument */
} ingot_shape;

typedef struct ingot_sizes {
  size_t count;
  const ingot_size *sizes;      /* in the order that the function takes them */
  const ingot_shape *arguments; /* the inputs, then the outputs */
} ingot_sizes;

#endif
