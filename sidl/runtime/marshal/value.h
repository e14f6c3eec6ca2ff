/* Moves one value through a serializer. */
#ifndef SIDL_RUNTIME_MARSHAL_VALUE_H
#define SIDL_RUNTIME_MARSHAL_VALUE_H

#include "sidl/runtime/marshal/marshal.h"

struct sidl_block {
    struct sidl_block *next;
    max_align_t elements[];
};

/* How one value is packed or unpacked. */
struct marshal_options {
    const struct sidl_rules *rules;
    const char *key;
    enum sidl_count count;
    bool copy, reuse, is_field;
    struct sidl_block **blocks; /* where the elements of structs' rarrays are noted; NULL: plain malloc */
};

/* An rarray is packed as its view, and unpacked as an array. */
void marshal_pack(const struct sidl_param *param, const void *value, sidl_io_Serializer to,
                  const struct marshal_options *options, sidl_BaseInterface *ex);
/* Replaces a valid value. A struct must be zeroed. */
void marshal_unpack(const struct sidl_param *param, void *value, sidl_io_Deserializer from,
                    const struct marshal_options *options, sidl_BaseInterface *ex);
/* Memory that is noted in `blocks`, unless that is NULL. */
void *marshal_allocate(size_t size, struct sidl_block **blocks);
void marshal_free_blocks(struct sidl_block *blocks);

/* references.c */

/* The object that the text names; NULL for none. */
void *marshal_import(const struct sidl_param *param, const char *text, const struct marshal_options *options,
                     sidl_BaseInterface *ex);

/* Babel copies the elements of an array of objects. In a collective call they are references, unless marked
 * copy. */
static inline bool marshal_has_references(const struct sidl_param *param,
                                          const struct marshal_options *options)
{
    return param->element == SIDL_KIND_OBJECT && !options->copy && options->rules->is_collective;
}

void marshal_pack_references(const struct sidl_param *param, void *array, sidl_io_Serializer to,
                             const struct marshal_options *options, sidl_BaseInterface *ex);
void marshal_unpack_references(const struct sidl_param *param, void *place, sidl_io_Deserializer from,
                               const struct marshal_options *options, sidl_BaseInterface *ex);

#endif
