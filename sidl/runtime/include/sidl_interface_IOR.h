/* Arrays of any objects. `get` gives a new reference, and `set` adds one. */
#ifndef included_sidl_interface_IOR_h
#define included_sidl_interface_IOR_h

#include "sidl_array_api.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct sidl_BaseInterface__object *sidl_interface__stored;
SIDL_ARRAY_DECLARE_OPEN(sidl_interface, struct sidl_BaseInterface__object *)

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
