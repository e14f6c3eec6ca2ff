/* Encodes and decodes each description once. */
#include "sidl/runtime/rmi/described.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "sidl/runtime/marshal/description.h"
#include "sidl_dynamic.h"

struct described {
    const struct sidl_type *type;
    struct described *next;
    size_t size;
    unsigned char bytes[];
};

/* The lists only grow. Two threads may both add one class, which does no harm. */
static _Atomic(struct described *) ours, theirs;

static bool add(_Atomic(struct described *) *list, const struct sidl_type *type, const void *bytes,
                size_t size)
{
    struct described *added = malloc(sizeof *added + size);
    if (!added)
        return false;
    *added = (struct described){type, *list, size};
    memcpy(added->bytes, bytes, size);
    while (!atomic_compare_exchange_weak(list, &added->next, added))
        continue;
    return true;
}

void sidl_describe(const struct sidl_type *type, struct sidl_buffer *to)
{
    const struct described *known = ours;
    while (known && known->type != type)
        known = known->next;
    if (known) {
        sidl_put(to, known->bytes, known->size);
        return;
    }
    const size_t start = to->size;
    sidl_description_encode(type, to);
    /* The type of a stand-in goes with its object. */
    if (!to->failed && sidl_type_by_name(type->name) == type)
        add(&ours, type, to->data + start, to->size - start);
}

const struct sidl_type *sidl_described_type(const void *bytes, size_t size)
{
    for (const struct described *each = theirs; each; each = each->next)
        if (each->size == size && memcmp(each->bytes, bytes, size) == 0)
            return each->type;
    const struct sidl_type *type = sidl_description_decode(bytes, size);
    if (type && add(&theirs, type, bytes, size))
        return type;
    sidl_description_free(type);
    return NULL;
}
