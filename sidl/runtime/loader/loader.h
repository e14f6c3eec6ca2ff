/* Finds the implementation of a class that the program was not linked with. */
#ifndef SIDL_RUNTIME_LOADER_LOADER_H
#define SIDL_RUNTIME_LOADER_LOADER_H

#include <stdbool.h>

/* The address of a symbol of the dotted class's implementation, or NULL. It looks in the program, then in
 * the libraries that sidl.Loader keeps, then in the one that its Finder names. A library in which the symbol
 * is found stays loaded. This may run a user's Finder, so hold no lock. */
void *sidl_loader_find(const char *class_name, const char *symbol);

/* What went wrong during this thread's last sidl_loader_find, such as a damaged .scl file or a library that
 * does not load; "" if nothing did. */
const char *sidl_loader_problem(void);
void sidl_loader_set_problem(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* False if the URI of a library is a plain path. */
bool sidl_uri_has_scheme(const char *uri);

#endif
