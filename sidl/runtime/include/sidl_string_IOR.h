/* Arrays of string. `get` gives a copy to free, and `set` stores a copy. */
#ifndef included_sidl_string_IOR_h
#define included_sidl_string_IOR_h

#include "sidl_array_api.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

struct sidl_string__array;
/* create1dInit takes void, since C has no pointer type that both char ** and const char ** convert to. */
SIDL_ARRAY_DECLARE(sidl_string, char *, const char *, const void *)

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
