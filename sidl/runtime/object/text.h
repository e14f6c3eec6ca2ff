/* Strings and memory for the built-in classes. A function with `ex` clears it, and raises if memory runs out.
 */
#ifndef SIDL_RUNTIME_OBJECT_TEXT_H
#define SIDL_RUNTIME_OBJECT_TEXT_H

#include <stdbool.h>
#include <stddef.h>

#include "sidl/runtime/base/shared.h"
#include "sidl_BaseInterface.h"

/* Zeroed memory; `what` is for the note. */
SIDL_SHARED void *sidl_allocate(size_t size, const char *what, sidl_BaseInterface *ex);
/* A new string. */
SIDL_SHARED char *sidl_format(sidl_BaseInterface *ex, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Frees *text and puts a copy of `value`, which may be NULL, in its place. A failure changes nothing. */
SIDL_SHARED void sidl_replace_text(char **text, const char *value, sidl_BaseInterface *ex);
/* The same; false if memory ran out. */
bool sidl_store_text(char **text, const char *value);

#endif
