/* How the libraries raise exceptions. */
#ifndef SIDL_RUNTIME_OBJECT_RAISE_H
#define SIDL_RUNTIME_OBJECT_RAISE_H

#include "sidl_BaseInterface.h"

/* Stores in *ex a new exception of the dotted class, with this note. A pending exception is kept. If memory
 * runs out it stores the MemAllocException singleton. Runs no user code for a built-in class, and leaves
 * errno alone. */
void sidl_raise(sidl_BaseInterface *ex, const char *class_name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Raises sidl.MemAllocException: "out of memory for <what>". */
void sidl_raise_memory(sidl_BaseInterface *ex, const char *what);
/* As sidl_raise, for a system call that failed: the note goes on with ": " and the text of `error`, and a
 * sidl.rmi.NetworkException also keeps the number. */
void sidl_raise_errno(sidl_BaseInterface *ex, const char *class_name, int error, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* A new reference to the MemAllocException singleton. It allocates nothing. */
sidl_BaseInterface sidl_spare_exception(void);

#endif
