// _native.Binding: the fast path of a call to one function. It takes only arguments that the
// library can read as they are. Converting others, and saying what is wrong, is left to Python.

#include "python/native/native.h"

/// A size that no input has given yet.
enum { kUnknown = -1 };

struct Binding {
  PyObject base;
  struct Instance *instance;
  size_t index;
  const ingot_function *function;
  const ingot_sizes *sizes;
  /// Tuples with an item for each argument, and bytes with NumPy's letter for each one's kind.
  PyObject *keys, *dtypes, *kinds;
};

struct Call {
  const struct Binding *binding;
  int64_t batch, *sizes;
  /// The first `held` views are to be released.
  Py_buffer *views;
  size_t held;
  void **pointers;
};

static size_t sizeCountOf(const struct Binding *self) {
  return self->sizes ? self->sizes->count : 0;
}

static const char *const *formulasOf(const struct Binding *self, size_t argument) {
  return self->sizes ? self->sizes->arguments[argument].formulas : NULL;
}

/// NumPy's letter for the kind of a buffer's elements; zero unless they are little-endian numbers.
static char kindOf(const char *format) {
  format = format ? format + strspn(format, "@=<") : "B";
  // The bits of a bfloat16.
  if (strcmp(format, "2x") == 0)
    return 'V';
  if (!format[0] || format[1])
    return 0;
  static const char *const kKinds[] = {"fefd", "ibhilq", "uBHILQ", "b?"};
  for (size_t i = 0; i < sizeof kKinds / sizeof *kKinds; ++i)
    if (strchr(kKinds[i] + 1, format[0]))
      return kKinds[i][0];
  return 0;
}

/// Where the call keeps the size of an input's axis. Null if that is fixed.
static int64_t *findSize(struct Call *call, size_t argument, int axis) {
  const struct Binding *self = call->binding;
  if (self->function->arguments[argument].shape[axis] < 0)
    return &call->batch;
  const char *const *formulas = formulasOf(self, argument);
  for (size_t i = 0; formulas && i < sizeCountOf(self); ++i)
    if (strcmp(formulas[axis], self->sizes->sizes[i].name) == 0)
      return &call->sizes[i];
  return NULL;
}

/// Takes the sizes that the input gives.
static bool fits(struct Call *call, size_t argument) {
  const ingot_tensor *tensor = &call->binding->function->arguments[argument];
  const Py_buffer *view = &call->views[argument];
  if (view->ndim != tensor->rank ||
      kindOf(view->format) != PyBytes_AsString(call->binding->kinds)[argument] ||
      (uintptr_t)view->buf % view->itemsize != 0)
    return false;
  size_t bytes = view->itemsize;
  for (int axis = 0; axis < view->ndim; ++axis) {
    int64_t *size = findSize(call, argument, axis);
    if (size && *size == kUnknown)
      *size = view->shape[axis];
    if (view->shape[axis] != (size ? *size : tensor->shape[axis]))
      return false;
    bytes *= llabs(tensor->shape[axis]);
  }
  // With the kind, this settles the type.
  return bytes == tensor->bytes;
}

/// The next argument is the memory of `array`, which its view keeps alive.
static bool hold(struct Call *call, PyObject *array, int flags) {
  if (!array || PyObject_GetBuffer(array, &call->views[call->held], flags) < 0)
    return false;
  call->pointers[call->held] = call->views[call->held].buf;
  ++call->held;
  return true;
}

static bool takeInputs(struct Call *call, PyObject *positional, PyObject *named) {
  const struct Binding *self = call->binding;
  Py_ssize_t count = (Py_ssize_t)self->function->input_count, given = PyTuple_Size(positional);
  if (given + PyDict_Size(named) != count)
    return false;
  for (Py_ssize_t i = 0; i < count; ++i) {
    PyObject *value = i < given ? PyTuple_GetItem(positional, i)
                                : PyDict_GetItem(named, PyTuple_GetItem(self->keys, i));
    if (!value)
      return false;
    PyObject *array = PyObject_CheckBuffer(value)
                          ? Py_NewRef(value)
                          : PyObject_CallFunctionObjArgs(numpyFromDlpack, value, NULL);
    bool isHeld = hold(call, array, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT);
    Py_XDECREF(array);
    if (!isHeld || !fits(call, i))
      return false;
  }
  call->batch = call->batch == kUnknown ? 1 : call->batch;
  return true;
}

static PyObject *allocateOutput(const struct Call *call, size_t argument) {
  const struct Binding *self = call->binding;
  const ingot_tensor *tensor = &self->function->arguments[argument];
  const struct Api *api = &self->instance->api;
  int64_t room[tensor->rank + 1];
  for (int32_t axis = 0; axis < tensor->rank; ++axis)
    room[axis] = tensor->shape[axis] < 0 ? call->batch : tensor->shape[axis];
  if (formulasOf(self, argument) &&
      api->argumentShape(self->index, argument, call->batch, call->sizes, room, NULL) != INGOT_OK)
    return PyErr_Format(ingotError, "%s", api->lastError(NULL));
  PyObject *shape = toTuple(room, tensor->rank);
  PyObject *dtype = PyTuple_GetItem(self->dtypes, (Py_ssize_t)argument);
  PyObject *array = shape ? PyObject_CallFunctionObjArgs(numpyEmpty, shape, dtype, NULL) : NULL;
  Py_XDECREF(shape);
  return array;
}

static PyObject *allocateOutputs(struct Call *call) {
  const struct Binding *self = call->binding;
  PyObject *results = PyDict_New();
  while (results && call->held < self->function->input_count + self->function->output_count) {
    PyObject *key = PyTuple_GetItem(self->keys, (Py_ssize_t)call->held);
    PyObject *array = allocateOutput(call, call->held);
    if (!hold(call, array, PyBUF_WRITABLE) || PyDict_SetItem(results, key, array) < 0)
      Py_CLEAR(results);
    Py_XDECREF(array);
  }
  return results;
}

static ingot_status run(struct Instance *instance, void *data) {
  const struct Call *call = data;
  size_t index = call->binding->index;
  return call->binding->sizes
             ? instance->api.callSized(instance->model, index, call->batch, call->sizes,
                                       call->pointers)
             : instance->api.call(instance->model, index, call->batch, call->pointers);
}

static PyObject *callBinding(PyObject *object, PyObject *const *arguments, Py_ssize_t count) {
  if (count != 2 || !PyTuple_Check(arguments[0]) || !PyDict_Check(arguments[1]))
    return PyErr_Format(PyExc_TypeError, "call takes a tuple and a dict");
  const struct Binding *self = (struct Binding *)object;
  // C has no arrays of length zero.
  size_t room = self->function->input_count + self->function->output_count + 1;
  Py_buffer views[room];
  void *pointers[room];
  int64_t sizes[sizeCountOf(self) + 1];
  for (size_t i = 0; i < sizeCountOf(self); ++i)
    sizes[i] = kUnknown;
  struct Call call = {self, kUnknown, sizes, views, 0, pointers};

  PyObject *results = NULL;
  if (takeInputs(&call, arguments[0], arguments[1])) {
    results = allocateOutputs(&call);
    if (results && !runUnlocked(self->instance, run, &call))
      Py_CLEAR(results);
  } else if (!PyErr_Occurred() || PyErr_ExceptionMatches(PyExc_Exception)) {
    PyErr_Clear();
    results = Py_NewRef(Py_None);
  }
  for (size_t i = 0; i < call.held; ++i)
    PyBuffer_Release(&views[i]);
  return results;
}

static PyObject *newBinding(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
  (void)keywords;
  PyObject *instance = NULL, *keys = NULL, *dtypes = NULL, *kinds = NULL;
  Py_ssize_t index = 0;
  if (!PyArg_ParseTuple(arguments, "OnO!O!S", &instance, &index, &PyTuple_Type, &keys,
                        &PyTuple_Type, &dtypes, &kinds))
    return NULL;
  struct Binding *self = (struct Binding *)PyType_GenericAlloc(type, 0);
  if (!self)
    return NULL;
  self->instance = (struct Instance *)Py_NewRef(instance);
  self->index = index;
  self->function = &self->instance->api.interface()->functions[index];
  self->sizes = sizesOf(self->instance, index);
  self->keys = Py_NewRef(keys);
  self->dtypes = Py_NewRef(dtypes);
  self->kinds = Py_NewRef(kinds);
  return (PyObject *)self;
}

static void freeBinding(PyObject *object) {
  struct Binding *self = (struct Binding *)object;
  Py_DECREF(self->keys);
  Py_DECREF(self->dtypes);
  Py_DECREF(self->kinds);
  Py_DECREF(self->instance);
  freeObject(object);
}

static PyMethodDef methods[] = {
    {"call", (PyCFunction)(void *)callBinding, METH_FASTCALL, NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_new, (void *)newBinding},
    {Py_tp_dealloc, (void *)freeBinding},
    {Py_tp_methods, methods},
    {0},
};

PyType_Spec bindingSpec = {"ingot._native.Binding", sizeof(struct Binding), 0, Py_TPFLAGS_DEFAULT,
                           slots};
