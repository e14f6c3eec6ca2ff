/* A type's descriptors as bytes, for peers that have no stubs of it or may have other ones. */
#ifndef SIDL_RUNTIME_MARSHAL_DESCRIPTION_H
#define SIDL_RUNTIME_MARSHAL_DESCRIPTION_H

#include "sidl/runtime/base/buffer.h"
#include "sidl/runtime/base/shared.h"
#include "sidl_BaseInterface.h"
#include "sidl_descriptor.h"

/* Writes the type, its ancestors, and the structs and enums that their methods use, all in their order.
 * Other object types keep only their name and category. Runs no user code. */
SIDL_SHARED void sidl_description_encode(const struct sidl_type *type, struct sidl_buffer *to);
/* The same descriptors, without thunks; NULL for damaged bytes. */
SIDL_SHARED const struct sidl_type *sidl_description_decode(const void *bytes, size_t size);
SIDL_SHARED void sidl_description_free(const struct sidl_type *type);

/* Whether the marshaller can rely on that one of a method's parameters and result, or of a struct's fields.
 */
bool sidl_param_is_sound(const struct sidl_param params[], uint32_t count, uint32_t index);
/* Whether a method keeps SIDL's rules for ragged, routed and like. Each of its parameters must be sound. */
bool sidl_layouts_are_sound(const struct sidl_method *method);
/* Whether two values are ragged, routed, and like the same parameter, in the same dimensions. */
bool sidl_layouts_agree(const struct sidl_param *one, const struct sidl_param *other);
/* Appends a parallel value's layout as SIDL writes it: "parallel[like x, *]", or "parallel". */
SIDL_SHARED void sidl_put_param_layout(struct sidl_buffer *to, const struct sidl_method *method,
                                       const struct sidl_param *param);
/* Appends a value's type as SIDL writes it: "array<int,2,row-major>". */
SIDL_SHARED void sidl_put_param_type(struct sidl_buffer *to, const struct sidl_param *param);

/* The method of the server's type that answers ours. NULL, with an exception that names the difference,
 * if there is none, if its signature differs, or if the two sides disagree on ragged, routed or like, or on a
 * struct or an enum that it uses at any depth. */
SIDL_SHARED const struct sidl_method *sidl_description_check(const struct sidl_type *theirs,
                                                             const struct sidl_method *ours,
                                                             sidl_BaseInterface *ex);
/* The same for a decoded description that is never freed, from any thread. Once one of its own methods, or
 * one of a registered type, has matched, it takes only a look-up. */
SIDL_SHARED const struct sidl_method *sidl_description_match(const struct sidl_type *theirs,
                                                             const struct sidl_method *ours,
                                                             sidl_BaseInterface *ex);

#endif
