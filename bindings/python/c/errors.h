/* Exceptions, from the library to Python and back. */
#ifndef PRMI_PYTHON_ERRORS_H
#define PRMI_PYTHON_ERRORS_H

#include "module.h"

/* Whether that exception, or class of one, asks the program to end: KeyboardInterrupt or SystemExit. */
bool is_interrupt(PyObject *error);
/* Clears the Python exception, unless it is an interrupt. False if one stays. */
bool forget_error(void);

/* Clears the Python exception and gives it, with its traceback. */
PyObject *take_error(void);
/* Takes an exception and raises it. Any that is set becomes its context. */
void raise_instead(PyObject *error);
/* Takes an exception of the library's, and raises it in Python. */
void raise_thrown(sidl_BaseInterface thrown);

/* Raises a TypeError: "expected <what>, got <the value's type>", unless an exception is set. Gives false. */
bool expected(const char *what, PyObject *value);
/* Turns the exception of a conversion into a TypeError that begins with this, in the manner of
 * PyUnicode_FromFormat. One that is no fault of the value, such as KeyboardInterrupt, stays. Gives false. */
bool blame(const char *format, ...);

/* Stores in *ex what a Python exception is in SIDL. False if an interrupt came meanwhile. */
bool throw_error(PyObject *error, sidl_BaseInterface *ex);

#endif
