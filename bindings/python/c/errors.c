/* Translates exceptions. The package words their notes and traces. */
#include "errors.h"

#include <sidl_BaseException.h>

#include "objects.h"

bool is_interrupt(PyObject *error)
{
    return PyErr_GivenExceptionMatches(error, PyExc_KeyboardInterrupt) ||
           PyErr_GivenExceptionMatches(error, PyExc_SystemExit);
}

bool forget_error(void)
{
    if (is_interrupt(PyErr_Occurred()))
        return false;
    PyErr_Clear();
    return true;
}

PyObject *take_error(void)
{
    PyObject *type, *error, *traceback;
    PyErr_Fetch(&type, &error, &traceback);
    PyErr_NormalizeException(&type, &error, &traceback);
    if (traceback)
        PyException_SetTraceback(error, traceback);
    Py_XDECREF(type);
    Py_XDECREF(traceback);
    return error;
}

void raise_instead(PyObject *error)
{
    PyObject *context = take_error();
    if (context && context != error)
        PyException_SetContext(error, context);
    else
        Py_XDECREF(context);
    PyErr_Restore(Py_NewRef((PyObject *)Py_TYPE(error)), error, PyException_GetTraceback(error));
}

void raise_thrown(sidl_BaseInterface thrown)
{
    PyObject *object = object_to_python(thrown, NULL);
    PyObject *error = object ? PyObject_CallMethod(shared.hooks, "caught", "(O)", object) : NULL;
    sidl_release(thrown);
    if (error)
        PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
    Py_XDECREF(object);
}

bool expected(const char *what, PyObject *value)
{
    if (PyErr_Occurred())
        return false;
    PyObject *name = value == Py_None ? PyUnicode_FromString("None") : PyType_GetName(Py_TYPE(value));
    if (name)
        PyErr_Format(PyExc_TypeError, "expected %s, got %U", what, name);
    Py_XDECREF(name);
    return false;
}

bool blame(const char *format, ...)
{
    if (is_interrupt(PyErr_Occurred()) || PyErr_ExceptionMatches(PyExc_MemoryError))
        return false;
    PyObject *cause = take_error();
    va_list arguments;
    va_start(arguments, format);
    PyObject *place = PyUnicode_FromFormatV(format, arguments);
    va_end(arguments);
    if (place)
        PyErr_Format(PyExc_TypeError, "%U: %S", place, cause);
    Py_XDECREF(place);
    Py_DECREF(cause);
    return false;
}

static void add_lines(sidl_BaseInterface thrown, PyObject *lines)
{
    for (Py_ssize_t i = 0; i < PyList_Size(lines); i++) {
        sidl_BaseInterface ignored = NULL;
        sidl_BaseException_addLine((sidl_BaseException)thrown, PyBytes_AsString(PyList_GetItem(lines, i)),
                                   &ignored);
        sidl_release(ignored);
    }
}

bool throw_error(PyObject *error, sidl_BaseInterface *ex)
{
    PyObject *words = PyObject_CallMethod(shared.hooks, "thrown", "(O)", error);
    PyObject *lines = NULL;
    const char *note = "a Python exception that cannot be printed";
    int is_sidl = false;
    if (words && PyArg_ParseTuple(words, "pyO!", &is_sidl, &note, &PyList_Type, &lines) && is_sidl)
        *ex = object_from_python(error, NULL);
    const bool is_undisturbed = forget_error();
    sidl_raise(ex, "sidl.LangSpecificException", "%s", note);
    if (lines && is_undisturbed)
        add_lines(*ex, lines);
    Py_XDECREF(words);
    return is_undisturbed;
}
