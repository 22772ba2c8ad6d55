#include "runtime/opencl/error.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  /// The start of a build log says what matters.
  kMaxMessage = 4096,
  kPoolBytes = 16 * kMaxMessage,
};

/// A message must outlive the instance that could not be created, and other threads' failures. So
/// each distinct one is kept for good, in memory that needs no freeing.
static const char *keep(const char *message) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static char pool[kPoolBytes];
  pthread_mutex_lock(&lock);
  char *kept = pool;
  while (*kept && strcmp(kept, message) != 0)
    kept += strlen(kept) + 1;
  size_t bytes = strlen(message) + 1;
  if (!*kept)
    kept = bytes < (size_t)(pool + kPoolBytes - kept) ? memcpy(kept, message, bytes) : NULL;
  pthread_mutex_unlock(&lock);
  return kept ? kept : "OpenCL has failed in too many different ways to describe another";
}

bool failWith(struct Error *error, ingot_status status, const char *message) {
  if (error->status == INGOT_OK)
    *error = (struct Error){status, message};
  return false;
}

bool failFormatted(struct Error *error, ingot_status status, const char *format, ...) {
  if (error->status != INGOT_OK)
    return false;
  char message[kMaxMessage];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  return failWith(error, status, keep(message));
}

/// The codes that a correct library can meet.
static const char *meaningOf(cl_int code) {
  switch (code) {
  case CL_DEVICE_NOT_AVAILABLE:
    return ": the device is not available";
  case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    return ": the device is out of memory";
  case CL_OUT_OF_RESOURCES:
    return ": the device is out of resources";
  case CL_OUT_OF_HOST_MEMORY:
    return ": the host is out of memory";
  case CL_INVALID_DEVICE:
    return ": the device is not valid";
  case CL_INVALID_CONTEXT:
    return ": a buffer does not belong to the context of the instance's queue";
  case CL_INVALID_COMMAND_QUEUE:
    return ": the queue is not valid";
  case CL_INVALID_MEM_OBJECT:
    return ": a buffer is not valid";
  default:
    return "";
  }
}

bool isSuccess(struct Error *error, cl_int code, const char *function) {
  if (code == CL_SUCCESS)
    return true;
  bool isShortage = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_RESOURCES ||
                    code == CL_OUT_OF_HOST_MEMORY;
  return failFormatted(error, isShortage ? INGOT_OUT_OF_RESOURCES : INGOT_DEVICE_ERROR,
                       "%s failed with OpenCL error %d%s", function, code, meaningOf(code));
}

void *allocateZeroed(struct Error *error, size_t count, size_t size) {
  void *memory = calloc(count != 0 ? count : 1, size);
  if (!memory)
    failWith(error, INGOT_OUT_OF_RESOURCES, "there is not enough memory for the model");
  return memory;
}
