/* The classes that peers have described to this process. */
#ifndef SIDL_RUNTIME_RMI_DESCRIBED_H
#define SIDL_RUNTIME_RMI_DESCRIBED_H

#include <stddef.h>

#include "sidl/runtime/base/shared.h"
#include "sidl_descriptor.h"

/* The type that these bytes of sidl_description_encode describe; NULL if they are damaged, or memory ran out.
 * All proxies of one class share it, and it lasts as long as the process. Needs no lock. */
SIDL_SHARED const struct sidl_type *sidl_described_type(const void *bytes, size_t size);

#endif
