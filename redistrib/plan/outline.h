/* An outline: where one end of a piece lies in its array, as bytes, so that the other end can copy to or from
 * it. */
#ifndef REDISTRIB_PLAN_OUTLINE_H
#define REDISTRIB_PLAN_OUTLINE_H

#include "redistrib/plan/plan.h"
#include "sidl/runtime/base/buffer.h"

/* The bytes of an array, from its lowest element to its highest. */
struct redist_memory {
    char *start;
    size_t size;
};

struct redist_memory redist_memory_of(struct redist_end end);

/* False if the buffer would grow past `most` bytes, as lists make it. */
bool redist_outline_put(struct sidl_buffer *to, struct redist_end end, size_t most);
/* Reads the other end of the piece `own`, whose array is that memory, as a plan with one piece. It fills in
 * the view's first element and strides. NULL if memory ran out, or if any element would lie outside. */
struct redist_plan *redist_outline_get(struct sidl_reader *from, const struct redist_piece *own,
                                       struct redist_memory memory, struct redist_view *view);

#endif
