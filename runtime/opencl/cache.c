// A file is a header and its contents. Drivers crash on a damaged binary as readily as they
// refuse it, so the header has a checksum.

#define _GNU_SOURCE // For secure_getenv

#include "runtime/opencl/cache.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct Header {
  uint64_t bytes, checksum;
};

uint64_t hashBytes(uint64_t hash, const void *data, size_t bytes) {
  const uint64_t kHashPrime = 0x100000001b3;
  for (size_t i = 0; i < bytes; ++i)
    hash = (hash ^ ((const unsigned char *)data)[i]) * kHashPrime;
  return hash;
}

/// It covers the file's name too, so that one program's file does not pass for another's.
static uint64_t checksumOf(const char *path, const unsigned char *binary, size_t bytes) {
  const char *name = strrchr(path, '/');
  return hashBytes(hashBytes(kHashStart, name, strlen(name)), binary, bytes);
}

/// A privileged process must not load code from a place that its caller chose.
static const char *findFolder(const char **suffix) {
  *suffix = "";
  const char *folder = secure_getenv("INGOT_CACHE_DIR");
  if (folder)
    return folder;
  *suffix = "/ingot";
  folder = secure_getenv("XDG_CACHE_HOME");
  if (folder && *folder)
    return folder;
  *suffix = "/.cache/ingot";
  return secure_getenv("HOME");
}

bool findCacheFile(const struct DeviceInfo *device, const char *digest, const char *options,
                   char path[kMaxPath]) {
  const char *suffix = NULL;
  const char *folder = findFolder(&suffix);
  if (!folder || !*folder)
    return false;
  const char *parts[] = {device->platformName, device->name, device->version, device->driver,
                         options};
  uint64_t hash = kHashStart;
  for (size_t i = 0; i < sizeof parts / sizeof *parts; ++i)
    hash = hashBytes(hash, parts[i], strlen(parts[i]) + 1);
  int length = snprintf(path, kMaxPath, "%s%s/%s-%016" PRIx64 ".bin", folder, suffix, digest, hash);
  if (length < 0 || length >= kMaxPath)
    return false;

  char *last = strrchr(path, '/');
  bool isWritable = false;
  for (char *slash = path; slash != last;) {
    slash = strchr(slash + 1, '/');
    *slash = '\0';
    mkdir(path, S_IRWXU);
    isWritable = access(path, W_OK) == 0;
    *slash = '/';
  }
  return isWritable || access(path, R_OK) == 0;
}

unsigned char *readCacheFile(const char *path, size_t *bytes) {
  FILE *file = fopen(path, "rbe");
  if (!file)
    return NULL;
  struct Header header;
  // glibc has `fstat` as a function only from 2.33 on.
  long size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : 0;
  bool isWhole = fseek(file, 0, SEEK_SET) == 0 && fread(&header, sizeof header, 1, file) == 1 &&
                 header.bytes != 0 && header.bytes == (uint64_t)size - sizeof header;
  unsigned char *binary = isWhole ? malloc(header.bytes) : NULL;
  isWhole = binary && fread(binary, header.bytes, 1, file) == 1 &&
            checksumOf(path, binary, header.bytes) == header.checksum;
  fclose(file);
  if (!isWhole) {
    free(binary);
    return NULL;
  }
  *bytes = header.bytes;
  return binary;
}

void writeCacheFile(const char *path, const unsigned char *binary, size_t bytes) {
  char temporary[kMaxPath + sizeof ".XXXXXX"];
  snprintf(temporary, sizeof temporary, "%s.XXXXXX", path);
  int file = mkstemp(temporary);
  if (file < 0)
    return;
  struct Header header = {bytes, checksumOf(path, binary, bytes)};
  bool isWhole = write(file, &header, sizeof header) == sizeof header &&
                 write(file, binary, bytes) == (ssize_t)bytes;
  if (close(file) != 0 || !isWhole || rename(temporary, path) != 0)
    unlink(temporary);
}
