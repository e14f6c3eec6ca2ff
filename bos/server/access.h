/* What peers of the native protocol may reach. These work with or without the loop's lock, and copy the text.
 * The two that grant give false if memory ran out. */
#ifndef BOS_SERVER_ACCESS_H
#define BOS_SERVER_ACCESS_H

#include <stdbool.h>

#include "sidl/runtime/base/shared.h"

/* Lets peers call the object of that id in the InstanceRegistry. */
bool bos_expose(const char *id);
bool bos_is_exposed(const char *id);
/* Lets peers create instances of the dotted class. */
SIDL_SHARED bool bos_serve_class(const char *name);
bool bos_class_is_served(const char *name);

#endif
