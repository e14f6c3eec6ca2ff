/* What all files of the extension share. Every function needs the GIL unless it says otherwise, and one that
 * gives NULL or false has set a Python exception. */
#ifndef PRMI_PYTHON_MODULE_H
#define PRMI_PYTHON_MODULE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <prmi_binding.h>
#include <stdlib.h>
#include <string.h>

extern struct shared {
    PyObject *numpy, *asarray, *ndarray;
    PyObject *keywords;       /* Python's, as a set */
    PyObject *hooks;          /* the package's module that makes classes */
    PyObject *reference_name; /* "_prmi_reference" */
    PyObject *no_arguments;
} shared;

/* A slot of a type holds any function as a pointer to void. */
#define SLOT(name, function)                                                                                 \
    {                                                                                                        \
        Py_##name, __extension__(void *)(function)                                                           \
    }
#define WITH_KEYWORDS(function) ((PyCFunction)(void (*)(void))(function))
#define FINAL_TYPE (Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION)

/* Makes a type, and adds it to the module. */
bool add_type(PyObject *module, PyType_Spec *spec, PyTypeObject **type);
/* A zeroed instance of such a type, and the end of its tp_dealloc. */
void *new_instance(PyTypeObject *type);
void free_instance(void *instance);

/* A SIDL name as Python spells it. */
PyObject *python_name(const char *name);
/* A string of any bytes, or None for NULL. */
PyObject *text_or_none(const char *text);
/* A tuple of make(context, 0), make(context, 1) and so on. */
PyObject *tuple_of(size_t count, PyObject *(*make)(const void *context, size_t index), const void *context);

/* A dictionary by address. The first gives a borrowed value, or NULL with no exception. */
PyObject *find_at(PyObject *table, const void *address);
bool store_at(PyObject *table, const void *address, PyObject *value);

#endif
