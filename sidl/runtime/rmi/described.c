/* Decodes each description once. */
#include "sidl/runtime/rmi/described.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "sidl/runtime/marshal/description.h"

struct described {
    const struct sidl_type *type;
    struct described *next;
    size_t size;
    unsigned char bytes[];
};

/* It only grows. Two threads may both add one class, which does no harm. */
static _Atomic(struct described *) classes;

const struct sidl_type *sidl_described_type(const void *bytes, size_t size)
{
    for (const struct described *each = classes; each; each = each->next)
        if (each->size == size && memcmp(each->bytes, bytes, size) == 0)
            return each->type;
    const struct sidl_type *type = sidl_description_decode(bytes, size);
    struct described *added = type ? malloc(sizeof *added + size) : NULL;
    if (!added) {
        sidl_description_free(type);
        return NULL;
    }
    *added = (struct described){type, classes, size};
    memcpy(added->bytes, bytes, size);
    while (!atomic_compare_exchange_weak(&classes, &added->next, added))
        continue;
    return type;
}
