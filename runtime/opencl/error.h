// Failures on the way to a status and a message.

#ifndef INGOT_RUNTIME_OPENCL_ERROR_H
#define INGOT_RUNTIME_OPENCL_ERROR_H

#include "runtime/ingot.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdbool.h>

/// Keeps the first failure. A function that takes one returns whether it succeeded.
struct Error {
  ingot_status status;
  /// Lives as long as the library.
  const char *message;
};

/// These two return false.
bool failWith(struct Error *error, ingot_status status, const char *message);
__attribute__((format(printf, 3, 4))) bool failFormatted(struct Error *error, ingot_status status,
                                                         const char *format, ...);

/// Whether `code`, which an OpenCL function returned, is success.
bool isSuccess(struct Error *error, cl_int code, const char *function);
#define CL_CALL(error, function, ...) isSuccess(error, function(__VA_ARGS__), #function)

/// Memory for `count` elements, which may be none. Null after a failure.
void *allocateZeroed(struct Error *error, size_t count, size_t size);

#endif
