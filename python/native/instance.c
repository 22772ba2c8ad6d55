// _native.Instance: a loaded library, and one instance of its model.

#include "python/native/native.h"

#include <dlfcn.h>

static bool isForked(const struct Instance *self) { return self->owner && self->owner != getpid(); }

bool runUnlocked(struct Instance *instance, ingot_status (*work)(struct Instance *, void *),
                 void *data) {
  if (isForked(instance)) {
    PyErr_SetString(ingotError, "a model's threads do not survive a fork; call its copy() here");
    return false;
  }
  PyThreadState *thread = PyEval_SaveThread();
  pthread_mutex_lock(&instance->lock);
  ingot_status status = work(instance, data);
  char *message = status == INGOT_OK ? NULL : strdup(instance->api.lastError(instance->model));
  pthread_mutex_unlock(&instance->lock);
  PyEval_RestoreThread(thread);
  if (status != INGOT_OK)
    PyErr_Format(ingotError, "%s", message ? message : "out of memory");
  free(message);
  return status == INGOT_OK;
}

static void *findSymbol(const struct Instance *self, const char *name, const char *suffix) {
  char symbol[strlen(name) + strlen(suffix) + 2];
  snprintf(symbol, sizeof symbol, "%s_%s", name, suffix);
  return dlsym(self->library, symbol);
}

static bool loadLibrary(struct Instance *self, const char *path, const char *name) {
  self->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!self->library) {
    PyErr_Format(ingotError, "cannot load the compiled model: %s", dlerror());
    return false;
  }
  struct Api *api = &self->api;
#define FIND(member, suffix) (api->member = (__typeof__(api->member))findSymbol(self, name, suffix))
  FIND(reset, "reset");
  FIND(sizes, "sizes");
  if (FIND(create, "create") && FIND(destroy, "destroy") && FIND(lastError, "last_error") &&
      FIND(interface, "interface") && FIND(call, "call") && FIND(readVariable, "read_variable") &&
      FIND(writeVariable, "write_variable") &&
      (!api->sizes || (FIND(argumentShape, "argument_shape") && FIND(callSized, "call_sized"))))
    return true;
#undef FIND
  PyErr_SetString(ingotError, "this is no library that 'ingot compile' wrote");
  return false;
}

/// Comes before the first call of OpenCL, at which its loader would load them.
static bool loadAnyDrivers(const struct Instance *self) {
  if (!dlsym(self->library, "clGetPlatformIDs"))
    return true;
  PyObject *result = PyObject_CallNoArgs(loadDrivers);
  Py_XDECREF(result);
  return result != NULL;
}

static ingot_status create(struct Instance *self, void *options) {
  return self->api.create(options, &self->model);
}

static PyObject *newInstance(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
  (void)keywords;
  const char *path = NULL, *weights = NULL, *name = NULL;
  unsigned long long threads = 0, seed = 0, device = 0;
  if (!PyArg_ParseTuple(arguments, "yysKKK", &path, &weights, &name, &threads, &seed, &device))
    return NULL;
  struct Instance *self = (struct Instance *)PyType_GenericAlloc(type, 0);
  if (!self)
    return NULL;
  pthread_mutex_init(&self->lock, NULL);
  self->owner = threads > 1 ? getpid() : 0;
  ingot_options options = INGOT_OPTIONS_INIT;
  options.threads = threads;
  options.seed = seed;
  // A library that holds its weights ignores this.
  options.weights_path = weights;
  options.opencl_index = device;
  if (!loadLibrary(self, path, name) || !loadAnyDrivers(self) ||
      !runUnlocked(self, create, &options))
    Py_CLEAR(self);
  return (PyObject *)self;
}

static void freeInstance(PyObject *object) {
  struct Instance *self = (struct Instance *)object;
  // Destroying a model waits for its threads.
  if (self->model && !isForked(self))
    self->api.destroy(self->model);
  if (self->library)
    dlclose(self->library);
  pthread_mutex_destroy(&self->lock);
  freeObject(object);
}

/// Steals `item`. Clears the list if that is null or cannot be added.
static void append(PyObject **list, PyObject *item) {
  if (*list && (!item || PyList_Append(*list, item) < 0))
    Py_CLEAR(*list);
  Py_XDECREF(item);
}

static PyObject *describeTensors(const ingot_tensor *tensors, size_t count,
                                 const ingot_sizes *sizes) {
  PyObject *list = PyList_New(0);
  for (size_t i = 0; list && i < count; ++i) {
    const ingot_tensor *tensor = &tensors[i];
    ingot_shape shape = sizes ? sizes->arguments[i] : (ingot_shape){0};
    PyObject *formulas = PyList_New(0);
    for (int32_t axis = 0; formulas && shape.formulas && axis < tensor->rank; ++axis)
      append(&formulas, PyUnicode_FromString(shape.formulas[axis]));
    append(&list, Py_BuildValue("NiNNi", PyUnicode_DecodeFSDefault(tensor->name), (int)tensor->type,
                                toTuple(tensor->shape, tensor->rank), formulas, shape.is_bound));
  }
  return list;
}

static PyObject *describeFunction(const ingot_function *function, const ingot_sizes *sizes) {
  PyObject *bounds = PyList_New(0);
  for (size_t i = 0; bounds && sizes && i < sizes->count; ++i) {
    const ingot_size *size = &sizes->sizes[i];
    append(&bounds,
           Py_BuildValue("sLL", size->name, (long long)size->lowest, (long long)size->highest));
  }
  size_t count = function->input_count + function->output_count;
  return Py_BuildValue("sNnN", function->name, bounds, (Py_ssize_t)function->input_count,
                       describeTensors(function->arguments, count, sizes));
}

static PyObject *describe(PyObject *object, PyObject *none) {
  (void)none;
  struct Instance *self = (struct Instance *)object;
  const ingot_interface *interface = self->api.interface();
  PyObject *functions = PyList_New(0);
  for (size_t i = 0; functions && i < interface->function_count; ++i)
    append(&functions, describeFunction(&interface->functions[i], sizesOf(self, i)));
  return Py_BuildValue("NN", functions,
                       describeTensors(interface->variables, interface->variable_count, NULL));
}

static ingot_status resetModel(struct Instance *self, void *none) {
  (void)none;
  return self->api.reset(self->model);
}

static PyObject *reset(PyObject *object, PyObject *none) {
  struct Instance *self = (struct Instance *)object;
  if (!self->api.reset)
    return PyErr_Format(ingotError, "this library has no reset; compile the model again");
  return runUnlocked(self, resetModel, none) ? Py_NewRef(Py_None) : NULL;
}

struct Transfer {
  const char *name;
  Py_buffer buffer;
  bool isRead;
};

static ingot_status transfer(struct Instance *self, void *data) {
  const struct Transfer *own = data;
  return own->isRead
             ? self->api.readVariable(self->model, own->name, own->buffer.buf, own->buffer.len)
             : self->api.writeVariable(self->model, own->name, own->buffer.buf, own->buffer.len);
}

static PyObject *copyVariable(PyObject *object, PyObject *arguments, bool isRead) {
  struct Transfer own = {.isRead = isRead};
  if (!PyArg_ParseTuple(arguments, isRead ? "yw*" : "yy*", &own.name, &own.buffer))
    return NULL;
  bool isDone = runUnlocked((struct Instance *)object, transfer, &own);
  PyBuffer_Release(&own.buffer);
  return isDone ? Py_NewRef(Py_None) : NULL;
}

static PyObject *readVariable(PyObject *object, PyObject *arguments) {
  return copyVariable(object, arguments, true);
}

static PyObject *writeVariable(PyObject *object, PyObject *arguments) {
  return copyVariable(object, arguments, false);
}

static PyMethodDef methods[] = {
    {"describe", describe, METH_NOARGS, NULL},
    {"reset", reset, METH_NOARGS, NULL},
    {"read_variable", readVariable, METH_VARARGS, NULL},
    {"write_variable", writeVariable, METH_VARARGS, NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_new, (void *)newInstance},
    {Py_tp_dealloc, (void *)freeInstance},
    {Py_tp_methods, methods},
    {0},
};

PyType_Spec instanceSpec = {"ingot._native.Instance", sizeof(struct Instance), 0,
                            Py_TPFLAGS_DEFAULT, slots};
