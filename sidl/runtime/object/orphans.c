/* Keeps the orphans until a user's thread comes. */
#include "sidl/runtime/object/orphans.h"

#include <stdlib.h>
#include <utlist.h>

#include "sidl/runtime/io/loop.h"
#include "sidl/runtime/object/object.h"

struct orphan {
    void *object;
    struct orphan *prev, *next;
};

static struct orphan *orphans;

void sidl_orphans_destroy(void)
{
    while (orphans) {
        struct orphan *orphan = orphans;
        DL_DELETE(orphans, orphan);
        sidl_loop_unlock();
        sidl_release(orphan->object);
        free(orphan);
        sidl_loop_lock();
    }
}

static void destroy_in_a_wait(SIDL_UNUSED struct sidl_task *task)
{
    sidl_orphans_destroy();
}

void sidl_release_later(void *object)
{
    static struct sidl_task task = {.run = destroy_in_a_wait};
    if (!object || sidl_release_unless_last(object))
        return;
    struct orphan *orphan = malloc(sizeof *orphan);
    if (!orphan)
        return; /* its destructors may not run here, so the object stays */
    orphan->object = object;
    DL_APPEND(orphans, orphan);
    sidl_task_defer_to_caller(&task);
}

void sidl_release_all_later(struct sidl_buffer *objects)
{
    for (size_t i = 0; i < objects->size / sizeof(void *); i++)
        sidl_release_later(((void **)(void *)objects->data)[i]);
    sidl_buffer_free(objects);
}
