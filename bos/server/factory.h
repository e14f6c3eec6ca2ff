/* The object through which clients create objects on this cohort: parallel ones, or on one of its ranks. */
#ifndef BOS_SERVER_FACTORY_H
#define BOS_SERVER_FACTORY_H

#include <stdbool.h>

#include "sidl/runtime/base/shared.h"
#include "sidl_BaseInterface.h"

#define BOS_FACTORY_ID "_factory"

/* Makes it reachable, unless it is. Without `for_native` that is done only where a server is registered, as a
 * SimpleOrb is, since that creates any class for anybody anyway. Collective, and without the loop's lock. */
bool bos_factory_open(bool for_native, sidl_BaseInterface *ex);
void bos_factory_close(void);
/* Lets peers of the native protocol create the dotted class. Call it before serving. False if memory ran out.
 */
SIDL_SHARED bool bos_serve_class(const char *name);
/* For a server: starts the library, lets clients create the classes given to bos_serve_class, and gives
 * each rank's server URL. Collective. */
SIDL_SHARED struct sidl_string__array *bos_open_object_server(sidl_BaseInterface *ex);

#endif
