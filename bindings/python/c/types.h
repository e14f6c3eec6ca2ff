/* Descriptors as Python objects, from which the package makes classes. */
#ifndef PRMI_PYTHON_TYPES_H
#define PRMI_PYTHON_TYPES_H

#include "module.h"

bool add_types(PyObject *module);

/* The one Type of a descriptor that lasts, or None for NULL. */
PyObject *type_to_python(const struct sidl_type *type);
/* For PyArg_ParseTuple's "O&": stores a Type's descriptor. */
int read_type(PyObject *value, void *descriptor);
/* The Python class of a descriptor that lasts, borrowed. */
PyObject *class_of(const struct sidl_type *type);

/* The Parameter of params[index]. */
PyObject *parameter_to_python(const struct sidl_param params[], size_t index);

#endif
