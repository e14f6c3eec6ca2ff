/* Exceptions, from the library to Python and back. */
#ifndef PRMI_PYTHON_ERRORS_H
#define PRMI_PYTHON_ERRORS_H

#include "module.h"

/* Clears the Python exception and gives it, with its traceback. */
PyObject *take_error(void);
/* Takes an exception and raises it. Any that is set becomes its context. */
void raise_instead(PyObject *error);
/* Takes an exception of the library's, and raises it in Python. */
void raise_thrown(sidl_BaseInterface thrown);

/* Raises a TypeError: "expected <what>, got <the value's type>". Gives false. */
bool expected(const char *what, PyObject *value);
/* Turns the exception of a conversion into a TypeError that begins with this, in the manner of
 * PyUnicode_FromFormat. One that is no fault of the value, such as KeyboardInterrupt, stays. Gives false. */
bool blame(const char *format, ...);

/* Stores in *ex what a Python exception is in SIDL. It sets no Python exception. */
void throw_error(PyObject *error, sidl_BaseInterface *ex);

#endif
