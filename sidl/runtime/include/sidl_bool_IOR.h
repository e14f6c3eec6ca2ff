/* Arrays of bool. */
#ifndef included_sidl_bool_IOR_h
#define included_sidl_bool_IOR_h

#include "sidl_array_api.h"

#ifdef __cplusplus
extern "C" {
#endif

SIDL_ARRAY_DECLARE_OPEN(sidl_bool, sidl_bool)

#ifdef __cplusplus
}
#endif
#endif
