/* Finds the implementation of a class that the program was not linked with. */
#ifndef SIDL_RUNTIME_LOADER_H
#define SIDL_RUNTIME_LOADER_H

/* The address of a symbol of the dotted class's implementation, or NULL. It looks in the program, then in
 * the libraries that sidl.Loader keeps, then in the one that its Finder names. A library in which the symbol
 * is found stays loaded. This may run a user's Finder, so hold no lock. */
void *sidl_loader_find(const char *class_name, const char *symbol);

#endif
