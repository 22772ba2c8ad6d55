// Stands in for the loader's clEnqueueNDRangeKernel, so that the kit can profile a library as it
// is shipped, with no timers in it.

#define _GNU_SOURCE // For RTLD_NEXT
#define CL_TARGET_OPENCL_VERSION 120

#include <CL/cl.h>
#include <dlfcn.h>

/// While it is set, it hears of each launch that wants no event, and must release the one it gets.
void (*onLaunch)(cl_kernel kernel, size_t items, cl_event event);

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *items, const size_t *group,
                              cl_uint waitCount, const cl_event *waits, cl_event *event) {
  static __typeof__(clEnqueueNDRangeKernel) *enqueue;
  if (!enqueue)
    enqueue = (__typeof__(enqueue))dlsym(RTLD_NEXT, "clEnqueueNDRangeKernel");
  cl_event own = NULL;
  cl_int code = enqueue(queue, kernel, dimensions, offset, items, group, waitCount, waits,
                        onLaunch && !event ? &own : event);
  if (own)
    onLaunch(kernel, items[0], own);
  return code;
}
