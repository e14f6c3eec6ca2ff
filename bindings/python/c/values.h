/* Values of any SIDL type, between Python and the storage that an argument vector points to. */
#ifndef PRMI_PYTHON_VALUES_H
#define PRMI_PYTHON_VALUES_H

#include "module.h"

/* Fills zeroed storage, which then owns the value, or a piece of it if this fails. Nobody owns the elements
 * of a struct's rarray, so those go into the list *keep, which is made at need. */
bool value_from_python(const struct sidl_param *param, PyObject *value, void *storage, PyObject **keep);
/* The same for a method's inout value, which it replaces. A struct's rarrays stay in their caller's memory.
 */
bool replace_value(const struct sidl_param *param, PyObject *value, void *storage);
/* The storage keeps what it has. */
PyObject *value_to_python(const struct sidl_param *param, const void *storage);

/* Gives each array in the storage, also in a struct, elements of its own. */
bool detach_arrays(const struct sidl_param *param, void *storage);

#endif
