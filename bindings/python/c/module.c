/* The module prmi._core: its start, and the helpers that its files share. */
#include "module.h"

#include "arrays_in.h"
#include "arrays_out.h"
#include "call.h"
#include "classes.h"
#include "group.h"
#include "library.h"
#include "method.h"
#include "objects.h"
#include "server.h"
#include "types.h"

struct shared shared;

bool add_type(PyObject *module, PyType_Spec *spec, PyTypeObject **type)
{
    *type = (PyTypeObject *)PyType_FromSpec(spec);
    return *type && PyModule_AddType(module, *type) == 0;
}

void *new_instance(PyTypeObject *type)
{
    return PyType_GenericAlloc(type, 0);
}

void free_instance(void *instance)
{
    PyTypeObject *type = Py_TYPE((PyObject *)instance);
    if (PyType_GetFlags(type) & Py_TPFLAGS_HAVE_GC)
        PyObject_GC_Del(instance);
    else
        PyObject_Free(instance);
    Py_DECREF((PyObject *)type);
}

PyObject *python_name(const char *name)
{
    PyObject *plain = PyUnicode_InternFromString(name);
    if (!plain || PySet_Contains(shared.keywords, plain) != 1)
        return plain;
    Py_DECREF(plain);
    return PyUnicode_FromFormat("%s_", name);
}

PyObject *text_or_none(const char *text)
{
    return text ? PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "surrogateescape")
                : Py_NewRef(Py_None);
}

PyObject *tuple_of(size_t count, PyObject *(*make)(const void *context, size_t index), const void *context)
{
    PyObject *tuple = PyTuple_New((Py_ssize_t)count);
    for (size_t i = 0; tuple && i < count; i++) {
        PyObject *item = make(context, i);
        if (!item || PyTuple_SetItem(tuple, (Py_ssize_t)i, item) < 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}

PyObject *find_at(PyObject *table, const void *address)
{
    PyObject *key = PyLong_FromVoidPtr((void *)address);
    PyObject *value = key ? PyDict_GetItem(table, key) : NULL;
    if (!key)
        PyErr_Clear();
    Py_XDECREF(key);
    return value;
}

bool store_at(PyObject *table, const void *address, PyObject *value)
{
    PyObject *key = PyLong_FromVoidPtr((void *)address);
    const bool is_stored = key && PyDict_SetItem(table, key, value) == 0;
    Py_XDECREF(key);
    return is_stored;
}

static PyObject *set_hooks(SIDL_UNUSED PyObject *module, PyObject *hooks)
{
    shared.hooks = Py_NewRef(hooks);
    return Py_NewRef(Py_None);
}

static PyObject *keyword(SIDL_UNUSED PyObject *module, PyObject *name)
{
    const char *text = PyUnicode_AsUTF8AndSize(name, NULL);
    return text ? python_name(text) : NULL;
}

static bool fill_shared(void)
{
    PyObject *module = PyImport_ImportModule("keyword");
    PyObject *words = module ? PyObject_GetAttrString(module, "kwlist") : NULL;
    shared.keywords = words ? PyFrozenSet_New(words) : NULL;
    Py_XDECREF(words);
    Py_XDECREF(module);
    shared.numpy = shared.keywords ? PyImport_ImportModule("numpy") : NULL;
    shared.asarray = shared.numpy ? PyObject_GetAttrString(shared.numpy, "asarray") : NULL;
    shared.ndarray = shared.asarray ? PyObject_GetAttrString(shared.numpy, "ndarray") : NULL;
    shared.no_arguments = shared.ndarray ? PyTuple_New(0) : NULL;
    shared.reference_name = shared.no_arguments ? PyUnicode_InternFromString("_prmi_reference") : NULL;
    return shared.reference_name != NULL;
}

__attribute__((visibility("default"))) PyObject *PyInit__core(void)
{
    static PyMethodDef functions[] = {
        {"set_hooks", set_hooks, METH_O, NULL}, {"keyword", keyword, METH_O, NULL}, {0}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "prmi._core", .m_size = -1,
                                     .m_methods = functions};
    static bool (*const parts[])(PyObject *) = {add_types,   add_objects, add_arrays_in, add_arrays_out,
                                                add_methods, add_calls,   add_groups,    add_server,
                                                add_classes, add_library};
    PyObject *module = fill_shared() ? PyModule_Create(&definition) : NULL;
    bool is_whole = module && PyModule_AddStringConstant(module, "VERSION", PACKAGE_VERSION) == 0;
    for (size_t i = 0; is_whole && i < sizeof parts / sizeof *parts; i++)
        is_whole = parts[i](module);
    if (!is_whole)
        Py_CLEAR(module);
    return module;
}
