/* Python's arrays as SIDL arrays. Every array that Python gives comes through here. */
#ifndef PRMI_PYTHON_ARRAYS_IN_H
#define PRMI_PYTHON_ARRAYS_IN_H

#include "module.h"

bool add_arrays_in(PyObject *module);

struct array_terms {
    bool is_written;      /* the answer is to go into the value */
    bool has_any_rank;    /* whatever the parameter says */
    const int32_t *lower; /* unless prmi.at gives others; NULL for zeros */

    /* What array_from_python has found. */
    bool is_copy, has_indices;
};

/* A new array on the value's own elements if their type and strides allow, and else on a copy. */
struct sidl__array *array_from_python(const struct sidl_param *param, PyObject *value,
                                      struct array_terms *terms);
/* The same from index 0, for an rarray whose extents are in the argument vector. */
struct sidl__array *rarray_from_python(const struct sidl_param *param, PyObject *value,
                                       void *const extents[]);
/* The array in a prmi.at, borrowed; any other value as it is. */
PyObject *without_indices(PyObject *value);
/* Puts the elements into a value that was taken as a copy, with `is_written`. */
bool write_back(struct sidl__array *array, const struct sidl_param *param, PyObject *value);
/* A value with elements of its own, and the same indices. */
PyObject *copy_of_array(PyObject *value);

#endif
