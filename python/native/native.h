// The extension ingot._native, which loads a model's library and calls it. It keeps to Python's
// stable ABI, so one build serves every version. ingot/_native.pyi describes it.

#ifndef INGOT_PYTHON_NATIVE_NATIVE_H
#define INGOT_PYTHON_NATIVE_NATIVE_H

#include <Python.h>

#include "runtime/ingot.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/// The functions of a model's library.
struct Api {
  ingot_status (*create)(const ingot_options *, void **);
  void (*destroy)(void *);
  const char *(*lastError)(const void *);
  const ingot_interface *(*interface)(void);
  ingot_status (*call)(void *, size_t, int64_t, void *const *);
  ingot_status (*readVariable)(void *, const char *, void *, size_t);
  ingot_status (*writeVariable)(void *, const char *, const void *, size_t);
  /// A library from before there were sizes lacks these.
  ingot_status (*reset)(void *);
  const ingot_sizes *(*sizes)(size_t);
  ingot_status (*argumentShape)(size_t, size_t, int64_t, const int64_t *, int64_t *, size_t *);
  ingot_status (*callSized)(void *, size_t, int64_t, const int64_t *, void *const *);
};

struct Instance {
  PyObject base;
  void *library, *model;
  struct Api api;
  /// A model takes one call at a time.
  pthread_mutex_t lock;
  /// The process that has the model's threads, or zero if there are none.
  pid_t owner;
};

/// Runs `work` with the instance's lock and without the GIL. False after raising its error.
bool runUnlocked(struct Instance *instance, ingot_status (*work)(struct Instance *, void *),
                 void *data);
/// Frees an object of one of the module's types.
void freeObject(PyObject *object);

/// The function's named sizes and formulas, or null if the library has none.
static inline const ingot_sizes *sizesOf(const struct Instance *instance, size_t function) {
  return instance->api.sizes ? instance->api.sizes(function) : NULL;
}

PyObject *toTuple(const int64_t *numbers, size_t count);

extern PyType_Spec instanceSpec, bindingSpec;
/// Set when the module is imported: ingot.Error, `load_drivers`, and two functions of NumPy.
extern PyObject *ingotError, *loadDrivers, *numpyEmpty, *numpyFromDlpack;

#endif
