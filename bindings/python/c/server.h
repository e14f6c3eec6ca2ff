/* Calls into Python. */
#ifndef PRMI_PYTHON_SERVER_H
#define PRMI_PYTHON_SERVER_H

#include "threads.h"

bool add_server(PyObject *module);

/* That of a struct sidl_dynamic_class. It needs no GIL. */
void dispatch(void *self, const struct sidl_method *descriptor, void *const args[], sidl_BaseInterface *ex);
/* Takes the Python exception of a visit, and stores it in *ex. */
void throw_from(struct visit *visit, sidl_BaseInterface *ex);

#endif
