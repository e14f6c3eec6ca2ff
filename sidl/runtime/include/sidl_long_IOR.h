/* Arrays of long, which also hold enums. */
#ifndef included_sidl_long_IOR_h
#define included_sidl_long_IOR_h

#include "sidl_array_api.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef int64_t sidl_long__stored;
SIDL_ARRAY_DECLARE_OPEN(sidl_long, int64_t)

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
