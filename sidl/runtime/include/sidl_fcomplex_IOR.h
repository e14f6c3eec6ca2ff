/* Arrays of fcomplex. */
#ifndef included_sidl_fcomplex_IOR_h
#define included_sidl_fcomplex_IOR_h

#include "sidl_array_api.h"

#ifdef __cplusplus
extern "C" {
#endif

SIDL_ARRAY_DECLARE_OPEN(sidl_fcomplex, struct sidl_fcomplex)

#ifdef __cplusplus
}
#endif
#endif
