/* The classes that this process and its peers describe to each other, as each proxy connects. */
#ifndef SIDL_RUNTIME_RMI_DESCRIBED_H
#define SIDL_RUNTIME_RMI_DESCRIBED_H

#include "sidl/runtime/base/buffer.h"
#include "sidl/runtime/base/shared.h"
#include "sidl_descriptor.h"

/* Appends what sidl_description_encode does. Needs no lock. */
SIDL_SHARED void sidl_describe(const struct sidl_type *type, struct sidl_buffer *to);
/* The type that these bytes of sidl_description_encode describe; NULL if they are damaged, or memory ran out.
 * All proxies of one class share it, and it lasts as long as the process. Needs no lock. */
SIDL_SHARED const struct sidl_type *sidl_described_type(const void *bytes, size_t size);

#endif
