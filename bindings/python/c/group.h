/* Calls of all members of a group. */
#ifndef PRMI_PYTHON_GROUP_H
#define PRMI_PYTHON_GROUP_H

#include "module.h"

bool add_groups(PyObject *module);

#endif
