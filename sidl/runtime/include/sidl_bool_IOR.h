/* Arrays of bool. */
#ifndef included_sidl_bool_IOR_h
#define included_sidl_bool_IOR_h

#include "sidl_array_api.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

SIDL_ARRAY_DECLARE_OPEN(sidl_bool, sidl_bool)

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
