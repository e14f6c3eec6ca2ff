/* The methods of the classes that stand for SIDL's. */
#ifndef PRMI_PYTHON_METHOD_H
#define PRMI_PYTHON_METHOD_H

#include "module.h"

struct method {
    PyObject head;
    const struct sidl_method *descriptor;
    const struct sidl_type *declarer;
    PyObject *owner; /* the class that has it; NULL for one of method_for's */
    PyObject *name, *doc;
    /* It calls the object even if Python implements that, as a compiled class has overridden the method. */
    bool is_virtual;
    bool has_any_rank; /* a Serializer takes arrays of all ranks */
    bool changes_arrays;

    /* The indices of the parameters that Python gives and gets, in its order; and the names of the first. */
    uint16_t input_count, output_count;
    uint16_t *inputs, *outputs;
    PyObject *keywords;
};

/* What Python has called a method with. */
struct given_arguments {
    PyObject *tuple;
    Py_ssize_t first; /* 1 if the tuple begins with the object */
    PyObject *keywords;
};

bool add_methods(PyObject *module);

/* The method of a descriptor that lasts, borrowed. `declarer` counts only the first time. */
const struct method *method_for(const struct sidl_type *declarer, const struct sidl_method *descriptor);
/* The method in a Method or BoundMethod; NULL with no exception for any other value. */
const struct method *method_in(PyObject *value);

static inline bool is_array(const struct sidl_param *param)
{
    return param->kind >= SIDL_KIND_ARRAY;
}

#endif
