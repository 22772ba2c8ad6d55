// Stands between a model's library and the OpenCL loader, to count its calls and to make them fail.

#ifndef SPY_H
#define SPY_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

struct Spy {
  size_t calls, launches, waits, buffers, compiles, uploadedBytes, downloadedBytes;
  /// Contexts, queues, programs, kernels and buffers that are not released yet.
  long liveObjects;
  size_t largestBuffer, largestGroup;
  /// That of the latest context.
  cl_device_id device;

  /// The number of the call that runs out of memory; zero for none.
  size_t failingCall;
  bool spoilsSource, refusesBinaries;
  /// A question about the device that gets a made-up answer; zero for none.
  cl_device_info question;
  cl_ulong answer;
  /// The answer instead, if it is not null.
  const char *text;
  /// The only device that gives that answer, and whose sources are spoilt; null for all.
  cl_device_id oddDevice;
  /// What every kernel claims for its largest work-group; zero for the truth.
  size_t kernelGroupLimit;
  /// Each launch is slow, unless that many programs have been compiled; zero for no delay.
  size_t fastCompile;
};

extern struct Spy spy;

#define EXPECT(condition)                                                                          \
  ((condition)                                                                                     \
       ? (void)0                                                                                   \
       : (fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition), exit(1)))

#endif
