// Built programs and the winners of tuning, on disk. The cache only saves time, so nothing that
// goes wrong here is an error.

#ifndef INGOT_RUNTIME_OPENCL_CACHE_H
#define INGOT_RUNTIME_OPENCL_CACHE_H

#include "runtime/opencl/devices.h"

enum { kMaxPath = 4096 };

/// FNV-1a, from `kHashStart` on.
uint64_t hashBytes(uint64_t hash, const void *data, size_t bytes);
static const uint64_t kHashStart = 0xcbf29ce484222325;

/// Names the file for a source's digest on a device, and makes its folder. False if there is to be
/// no cache.
bool findCacheFile(const struct DeviceInfo *device, const char *digest, const char *options,
                   char path[kMaxPath]);

/// Null if the file is missing or damaged. The caller frees it.
unsigned char *readCacheFile(const char *path, size_t *bytes);
/// Other processes see the whole file or none of it.
void writeCacheFile(const char *path, const unsigned char *binary, size_t bytes);

#endif
