#define _GNU_SOURCE // For RTLD_NEXT

#include "spy.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

struct Spy spy;

static bool fails(void) { return ++spy.calls == spy.failingCall; }

static void keepMost(size_t *most, size_t value) { *most = value > *most ? value : *most; }

static bool isOdd(cl_device_id device) { return !spy.oddDevice || device == spy.oddDevice; }

static bool isSpoilt(void) { return spy.spoilsSource && isOdd(spy.device); }

static void dawdle(void) {
  if (spy.fastCompile != 0 && spy.compiles != spy.fastCompile)
    usleep(10000);
}

static cl_int makeUpAnswer(size_t bytes, void *value, size_t *used) {
  if (!spy.text)
    memcpy(value, &spy.answer, bytes);
  else if (value)
    snprintf(value, bytes, "%s", spy.text);
  if (used)
    *used = spy.text ? strlen(spy.text) + 1 : bytes;
  return CL_SUCCESS;
}

#define REAL(name) (__extension__(__typeof__(&name)) dlsym(RTLD_NEXT, #name))

/// `note` runs before a call that is not made to fail.
#define FUNCTION(name, parameters, arguments, note)                                                \
  cl_int name parameters {                                                                         \
    if (fails())                                                                                   \
      return CL_OUT_OF_HOST_MEMORY;                                                                \
    note;                                                                                          \
    return REAL(name) arguments;                                                                   \
  }

#define CREATE(Type, name, parameters, arguments, note)                                            \
  Type name parameters {                                                                           \
    if (fails()) {                                                                                 \
      if (code)                                                                                    \
        *code = CL_OUT_OF_HOST_MEMORY;                                                             \
      return NULL;                                                                                 \
    }                                                                                              \
    note;                                                                                          \
    Type object = REAL(name) arguments;                                                            \
    spy.liveObjects += object != NULL;                                                             \
    return object;                                                                                 \
  }

#define RELEASE(name, Type)                                                                        \
  cl_int name(Type object) {                                                                       \
    --spy.liveObjects;                                                                             \
    return REAL(name)(object);                                                                     \
  }

#define EVENTS cl_uint count, const cl_event *events, cl_event *event

RELEASE(clReleaseContext, cl_context)
RELEASE(clReleaseCommandQueue, cl_command_queue)
RELEASE(clReleaseProgram, cl_program)
RELEASE(clReleaseKernel, cl_kernel)
RELEASE(clReleaseMemObject, cl_mem)
FUNCTION(clRetainContext, (cl_context context), (context), ++spy.liveObjects)
FUNCTION(clRetainCommandQueue, (cl_command_queue queue), (queue), ++spy.liveObjects)

CREATE(cl_context, clCreateContext,
       (const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
        void (*notify)(const char *, const void *, size_t, void *), void *data, cl_int *code),
       (properties, count, devices, notify, data, code), spy.device = *devices)
CREATE(cl_command_queue, clCreateCommandQueue,
       (cl_context context, cl_device_id device, cl_command_queue_properties flags, cl_int *code),
       (context, device, flags, code), )
CREATE(cl_program, clCreateProgramWithSource,
       (cl_context context, cl_uint count, const char **texts, const size_t *sizes, cl_int *code),
       (context, isSpoilt() ? 1 : count,
        isSpoilt() ? (const char *[]){"kernel no_such_type k;"} : texts, sizes, code),
       ++spy.compiles)
CREATE(cl_program, clCreateProgramWithBinary,
       (cl_context context, cl_uint count, const cl_device_id *devices, const size_t *sizes,
        const unsigned char **binaries, cl_int *statuses, cl_int *code),
       (context, count, devices, sizes, binaries, statuses, code),
       if (spy.refusesBinaries) return NULL)
CREATE(cl_kernel, clCreateKernel, (cl_program program, const char *name, cl_int *code),
       (program, name, code), )
CREATE(cl_mem, clCreateBuffer,
       (cl_context context, cl_mem_flags flags, size_t bytes, void *data, cl_int *code),
       (context, flags, bytes, data, code),
       (++spy.buffers, keepMost(&spy.largestBuffer, bytes), spy.uploadedBytes += data ? bytes : 0))

FUNCTION(clGetPlatformIDs, (cl_uint most, cl_platform_id *platforms, cl_uint *found),
         (most, platforms, found), )
FUNCTION(clGetDeviceIDs,
         (cl_platform_id platform, cl_device_type type, cl_uint most, cl_device_id *ids,
          cl_uint *found),
         (platform, type, most, ids, found), )
FUNCTION(clGetDeviceInfo,
         (cl_device_id device, cl_device_info name, size_t bytes, void *value, size_t *used),
         (device, name, bytes, value, used),
         if (name == spy.question && isOdd(device)) return makeUpAnswer(bytes, value, used))
FUNCTION(clGetKernelWorkGroupInfo,
         (cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, size_t bytes,
          void *value, size_t *used),
         (kernel, device, name, bytes, value, used),
         if (spy.kernelGroupLimit) return (*(size_t *)value = spy.kernelGroupLimit, CL_SUCCESS))
FUNCTION(clBuildProgram,
         (cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
          void (*notify)(cl_program, void *), void *data),
         (program, count, devices, options, notify, data), )
FUNCTION(clSetKernelArg, (cl_kernel kernel, cl_uint index, size_t bytes, const void *value),
         (kernel, index, bytes, value), )
FUNCTION(clEnqueueNDRangeKernel,
         (cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset,
          const size_t *items, const size_t *group, EVENTS),
         (queue, kernel, rank, offset, items, group, count, events, event),
         (++spy.launches, dawdle(), keepMost(&spy.largestGroup, group ? *group : 0)))
FUNCTION(clEnqueueWriteBuffer,
         (cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
          const void *data, EVENTS),
         (queue, buffer, blocks, offset, bytes, data, count, events, event),
         (spy.uploadedBytes += bytes, spy.waits += blocks))
FUNCTION(clEnqueueReadBuffer,
         (cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
          void *data, EVENTS),
         (queue, buffer, blocks, offset, bytes, data, count, events, event),
         (spy.downloadedBytes += bytes, spy.waits += blocks))

/// Even one that fails leaves nothing running.
cl_int clFinish(cl_command_queue queue) {
  ++spy.waits;
  cl_int code = REAL(clFinish)(queue);
  return fails() ? CL_OUT_OF_HOST_MEMORY : code;
}

/// Oclgrind flushes a queue by finishing it, which is no wait of the caller's.
cl_int clFlush(cl_command_queue queue) {
  size_t waits = spy.waits;
  cl_int code = REAL(clFlush)(queue);
  spy.waits = waits;
  return code;
}
