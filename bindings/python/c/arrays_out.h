/* SIDL arrays as NumPy arrays. */
#ifndef PRMI_PYTHON_ARRAYS_OUT_H
#define PRMI_PYTHON_ARRAYS_OUT_H

#include "module.h"

bool add_arrays_out(PyObject *module);

/* An array that can be kept: on the same numbers, unless those are borrowed. A NULL array is None, or empty
 * if it is parallel. `param` may be NULL. */
PyObject *array_to_python(struct sidl__array *array, const struct sidl_param *param);
/* A copy of an rarray, whose extents are in the argument vector. */
PyObject *rarray_to_python(const struct sidl_param *param, void *elements, void *const extents[]);
/* The other way, from an array of those lengths that starts at 0. */
bool copy_to_rarray(const struct sidl__array *from, const struct sidl_param *param, void *elements,
                    void *const extents[]);

bool have_same_lengths(const struct sidl__array *one, const struct sidl__array *other);
/* Copies between two such arrays by position. */
bool copy_elements(struct sidl__array *from, struct sidl__array *to);

#endif
