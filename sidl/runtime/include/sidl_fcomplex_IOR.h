/* Arrays of fcomplex. */
#ifndef included_sidl_fcomplex_IOR_h
#define included_sidl_fcomplex_IOR_h

#include "sidl_array_api.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

SIDL_ARRAY_DECLARE_OPEN(sidl_fcomplex, struct sidl_fcomplex)

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
