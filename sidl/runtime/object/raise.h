/* How the libraries raise exceptions, beyond sidl_raise of sidl_dynamic.h. */
#ifndef SIDL_RUNTIME_OBJECT_RAISE_H
#define SIDL_RUNTIME_OBJECT_RAISE_H

#include "sidl/runtime/base/shared.h"
#include "sidl_BaseInterface.h"
#include "sidl_dynamic.h"

/* As sidl_raise, for a system call that failed: the note goes on with ": " and the text of `error`, and a
 * sidl.rmi.NetworkException also keeps the number. */
SIDL_SHARED void sidl_raise_errno(sidl_BaseInterface *ex, const char *class_name, int error,
                                  const char *format, ...) __attribute__((format(printf, 4, 5)));

/* A new reference to the MemAllocException singleton. It allocates nothing. */
SIDL_SHARED sidl_BaseInterface sidl_spare_exception(void);

#endif
