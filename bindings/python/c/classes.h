/* The SIDL classes that Python implements. */
#ifndef PRMI_PYTHON_CLASSES_H
#define PRMI_PYTHON_CLASSES_H

#include "module.h"

bool add_classes(PyObject *module);

bool is_pythons(const struct sidl_type *type);
/* The compiled class that those of Python's extend, among a class and its ancestors. */
const struct sidl_type *compiled_parent(const struct sidl_type *type);

#endif
