/* A caller's values: from Python into a frame, and the results back. */
#ifndef PRMI_PYTHON_ARGUMENTS_H
#define PRMI_PYTHON_ARGUMENTS_H

#include "method.h"

/* One of the caller's arrays that an answer goes into. */
struct target {
    PyObject *value;
    struct sidl__array *array; /* on the value's elements, or on a copy */
    bool is_copy, has_indices;
};

/* It must not move while it is open. */
struct arguments {
    const struct method *method;
    struct target *targets; /* for each parameter and the result; NULL if there are none */
    PyObject *keep;
    /* The method is Python's own. It gets and gives copies, as it would in another process: it may change its
     * arguments, and its caller the results. */
    bool copies;
    struct sidl_frame frame;
};

/* Puts a borrowed value for each of the method's inputs in `values`. `out` gets that keyword's, or NULL; if
 * it is NULL itself, the keyword is refused. */
bool match_arguments(const struct method *method, const struct given_arguments *given, PyObject *values[],
                     PyObject **out);

/* Closing must follow, also if this fails. */
bool open_arguments(struct arguments *arguments, const struct method *method, bool copies);
bool fill_arguments(struct arguments *arguments, PyObject *const values[], PyObject *out);
/* Once a nonblocking call has its own copy. */
void drop_inputs(struct arguments *arguments);
/* Fills in `places`, and gives it; or NULL if the call needs none. */
const struct prmi_place *find_places(const struct arguments *arguments, bool is_receiving,
                                     struct prmi_place places[]);

/* After the call: the value of that parameter. */
PyObject *output_of(const struct arguments *arguments, size_t index);
/* None, one value or a tuple, of make(context, i) for each of the method's outputs. */
PyObject *shape_outputs(const struct method *method, PyObject *(*make)(const void *context, size_t index),
                        const void *context);
PyObject *outputs_of(const struct arguments *arguments);
void close_arguments(struct arguments *arguments);

#endif
