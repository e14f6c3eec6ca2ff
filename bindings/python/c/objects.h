/* How a Python object stands for a SIDL one.
 *
 * Exceptions are objects too, and have a layout of their own. So the tie is a Reference in an attribute:
 *
 *   a handle            holds one reference to a proxy, or to an object that it does not implement;
 *   an implementation   owns its SIDL object, made at the first need, and is kept alive while that is lent.
 */
#ifndef PRMI_PYTHON_OBJECTS_H
#define PRMI_PYTHON_OBJECTS_H

#include "module.h"

bool add_objects(PyObject *module);

/* A new reference to the value's SIDL object, which must be of the type unless that is NULL. */
void *object_from_python(PyObject *value, const struct sidl_type *type);
/* The same for any type. `is_owner` says whether the value implements the object. */
void *object_of(PyObject *value, bool *is_owner);
/* The object's implementation, or else a new handle, of at least the declared type if there is one. */
PyObject *object_to_python(void *object, const struct sidl_type *declared);
/* Takes a reference, and gives a Reference for a handle. */
PyObject *new_reference(void *object);

/* Makes an instance the owner of a new object, whose one reference is then a loan. */
bool adopt_object(PyObject *instance, void *object, bool has_compiled_child);
/* The instance that implements an object, borrowed; or NULL with no exception. */
PyObject *implementation_of(void *object);
/* Of such an object: whether its class is a compiled one, which extends that of the instance. */
bool has_compiled_child(void *object);
/* Keeps a local object until it is closed, since a client may come at any time. */
bool keep_for_clients(PyObject *value);

/* Whether the library holds any implementation; and, as Python ends, letting go of them all. */
bool has_loans(void);
void end_loans(void);

#endif
