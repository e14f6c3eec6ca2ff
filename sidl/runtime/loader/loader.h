/* Finds the implementation of a class that the program was not linked with. */
#ifndef SIDL_RUNTIME_LOADER_LOADER_H
#define SIDL_RUNTIME_LOADER_LOADER_H

#include <stdbool.h>

#include "sidl/runtime/base/shared.h"
#include "sidl_BaseInterface.h"

/* What went wrong during this thread's last search for a class, such as a damaged .scl file or a library that
 * does not load; "" if nothing did. */
SIDL_SHARED const char *sidl_loader_problem(void);
void sidl_loader_set_problem(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The name of the function that registers the dotted class, as a new string. */
char *sidl_class_symbol(const char *class_name, sidl_BaseInterface *ex);
/* False if the URI of a library is a plain path. */
bool sidl_uri_has_scheme(const char *uri);

#endif
