/* The functions of prmi.h, and those that connect and create. */
#ifndef PRMI_PYTHON_LIBRARY_H
#define PRMI_PYTHON_LIBRARY_H

#include "module.h"

bool add_library(PyObject *module);

#endif
