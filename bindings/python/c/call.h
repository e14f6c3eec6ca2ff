/* Calls from Python. */
#ifndef PRMI_PYTHON_CALL_H
#define PRMI_PYTHON_CALL_H

#include "method.h"

bool add_calls(PyObject *module);

/* `self` is NULL for a static method. */
PyObject *call_method(const struct method *method, PyObject *self, const struct given_arguments *given);
/* Gives a Future. */
PyObject *send_method(const struct method *method, PyObject *self, const struct given_arguments *given);

#endif
