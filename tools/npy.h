/* Arrays in NumPy's .npy files. Both functions print what went wrong. */
#ifndef TOOLS_NPY_H
#define TOOLS_NPY_H

#include <stdbool.h>

#include "sidlArray.h"

/* Whether a file can hold elements of that enum sidl_array_type. */
bool npy_holds(int32_t type);
/* The array's bounds count from 0. With `type` or `dimen` 0 any will do. NULL on failure. */
struct sidl__array *npy_read(const char *path, int32_t type, int32_t dimen);
bool npy_write(const char *path, struct sidl__array *array);

#endif
