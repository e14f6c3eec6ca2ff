/* The exceptions of several ranks, hung on the lowest rank's. */
#include "prmi/cohort/causes.h"

#include <prmi.h>
#include <stdlib.h>

#include "sidl/runtime/base/buffer.h"
#include "sidl/runtime/object/object.h"

struct cause {
    int rank;
    sidl_BaseInterface thrown; /* the first is the owner of the list, and holds no reference */
};

static const char key;

static size_t count(const struct sidl_buffer *list)
{
    return list ? list->size / sizeof(struct cause) : 0;
}

static const struct cause *cause_at(const struct sidl_buffer *list, size_t index)
{
    return (const struct cause *)(const void *)list->data + index;
}

static void clear(struct sidl_buffer *list)
{
    for (size_t i = 1; i < count(list); i++)
        sidl_release(cause_at(list, i)->thrown);
    sidl_buffer_free(list);
}

static void destroy(void *list)
{
    clear(list);
    free(list);
}

/* An exception that is thrown on from a nested call starts its list again. */
static struct sidl_buffer *start_list(sidl_BaseInterface thrown)
{
    struct sidl_buffer *list = sidl_attached(thrown, &key);
    if (list) {
        clear(list);
        return list;
    }
    list = calloc(1, sizeof *list);
    if (list && !sidl_attach(thrown, &key, list, destroy)) {
        free(list);
        return NULL;
    }
    return list;
}

void prmi_causes_add(sidl_BaseInterface *ex, int rank, sidl_BaseInterface thrown)
{
    const bool first = !*ex;
    if (first)
        *ex = thrown;
    struct sidl_buffer *list = first ? start_list(thrown) : sidl_attached(*ex, &key);
    if (list)
        sidl_put(list, &(struct cause){rank, thrown}, sizeof(struct cause));
    if (!first && (!list || list->failed))
        sidl_release(thrown);
}

int prmi_cause_count(sidl_BaseInterface thrown)
{
    return thrown ? (int)count(sidl_attached(thrown, &key)) : 0;
}

sidl_BaseInterface prmi_cause(sidl_BaseInterface thrown, int i, int *rank)
{
    if (i < 0 || i >= prmi_cause_count(thrown))
        return NULL;
    const struct cause *cause = cause_at(sidl_attached(thrown, &key), (size_t)i);
    if (rank)
        *rank = cause->rank;
    return cause->thrown;
}
