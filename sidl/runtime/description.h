/* A type's descriptors as bytes, for peers that have no stubs of it or may have other ones. */
#ifndef SIDL_RUNTIME_DESCRIPTION_H
#define SIDL_RUNTIME_DESCRIPTION_H

#include "sidl/runtime/buffer.h"
#include "sidl_descriptor.h"

/* Writes the type, its ancestors, and the structs and enums that their methods use, all in their order.
 * Other object types keep only their name and category. Runs no user code. */
void sidl_description_encode(const struct sidl_type *type, struct sidl_buffer *to);
/* The same descriptors, without thunks; NULL for damaged bytes. */
const struct sidl_type *sidl_description_decode(const void *bytes, size_t size);
void sidl_description_free(const struct sidl_type *type);

/* True if the signatures are equal, and so are the fields of the structs in them. */
bool sidl_methods_agree(const struct sidl_method *ours, const struct sidl_method *theirs);

#endif
