#include "python/native/native.h"

PyObject *ingotError, *loadDrivers, *numpyEmpty, *numpyFromDlpack;

void freeObject(PyObject *object) {
  PyTypeObject *type = Py_TYPE(object);
  PyObject_Free(object);
  Py_DECREF(type);
}

PyObject *toTuple(const int64_t *numbers, size_t count) {
  PyObject *tuple = PyTuple_New((Py_ssize_t)count);
  for (size_t i = 0; tuple && i < count; ++i) {
    PyObject *number = PyLong_FromLongLong(numbers[i]);
    if (!number || PyTuple_SetItem(tuple, (Py_ssize_t)i, number) < 0)
      Py_CLEAR(tuple);
  }
  return tuple;
}

static bool importFrom(const char *moduleName, const char *name, PyObject **result) {
  PyObject *module = PyImport_ImportModule(moduleName);
  *result = module ? PyObject_GetAttrString(module, name) : NULL;
  Py_XDECREF(module);
  return *result != NULL;
}

static bool addType(PyObject *module, PyType_Spec *spec) {
  PyObject *type = PyType_FromSpec(spec);
  bool isAdded = type && PyModule_AddType(module, (PyTypeObject *)type) == 0;
  Py_XDECREF(type);
  return isAdded;
}

// NOLINTNEXTLINE(readability-identifier-naming): Python looks for this name.
PyMODINIT_FUNC PyInit__native(void) {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "ingot._native", .m_size = -1};
  if (!importFrom("ingot._command", "Error", &ingotError) ||
      !importFrom("ingot._drivers", "load_drivers", &loadDrivers) ||
      !importFrom("numpy", "empty", &numpyEmpty) ||
      !importFrom("numpy", "from_dlpack", &numpyFromDlpack))
    return NULL;
  PyObject *module = PyModule_Create(&definition);
  if (module && !(addType(module, &instanceSpec) && addType(module, &bindingSpec)))
    Py_CLEAR(module);
  return module;
}
