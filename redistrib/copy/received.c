/* Copies what a receiver has got into another array, and leaves out the elements that take no part. */
#include <stdlib.h>
#include <string.h>

#include "redistrib/copy/fill.h"

struct copying {
    const struct redist_view *from, *to;
    const struct redist_window *window;
    struct redist_view marks;       /* a byte for each element of `from`: whether it is copied */
    int32_t order[REDIST_MAX_DIMS]; /* of the dimensions, the fastest first */
};

static void copy_line(const struct copying *copying, const char *marks, const char *from, char *to)
{
    const int32_t dim = copying->order[0];
    const int64_t size = (int64_t)copying->from->element_size;
    const int64_t length = copying->window->length[dim];
    const int64_t from_step = copying->from->stride[dim] * size;
    const int64_t to_step = copying->to->stride[dim] * size;
    const bool is_dense = from_step == size && to_step == size;
    for (int64_t at = 0; at < length; at++) {
        if (!marks[at])
            continue;
        const char *blank = is_dense ? memchr(marks + at, 0, (size_t)(length - at)) : marks + at + 1;
        const int64_t count = (blank ? blank - marks : length) - at;
        memcpy(to + at * to_step, from + at * from_step, (size_t)(count * size));
        at += count - 1;
    }
}

static void copy_level(const struct copying *copying, int32_t level, const char *marks, const char *from,
                       char *to)
{
    const int32_t dim = copying->order[level];
    const int64_t size = (int64_t)copying->from->element_size;
    marks += copying->window->first[dim] * copying->marks.stride[dim];
    from += copying->window->first[dim] * copying->from->stride[dim] * size;
    if (level == 0) {
        copy_line(copying, marks, from, to);
        return;
    }
    for (int64_t at = 0; at < copying->window->length[dim]; at++)
        copy_level(copying, level - 1, marks + at * copying->marks.stride[dim],
                   from + at * copying->from->stride[dim] * size, to + at * copying->to->stride[dim] * size);
}

bool redist_copy_received(const struct redist_plan *plan, const struct redist_view *from,
                          const struct redist_window *window, const struct redist_view *to)
{
    struct copying copying = {from, to, window, .marks.element_size = 1};
    const bool is_by_rows = llabs(to->stride[plan->dims - 1]) < llabs(to->stride[0]);
    int64_t count = 1;
    for (int32_t level = 0; level < plan->dims; level++) {
        const int32_t dim = copying.order[level] = is_by_rows ? plan->dims - 1 - level : level;
        copying.marks.stride[dim] = count;
        count *= plan->shape.length[dim];
    }
    copying.marks.first = malloc((size_t)count + 1);
    if (!copying.marks.first)
        return false;
    memset(copying.marks.first, 1, (size_t)count);
    redist_spread(&plan->blanks, &copying.marks, &(char){0});
    redist_spread(&plan->gaps, &copying.marks, &(char){1});
    copy_level(&copying, plan->dims - 1, copying.marks.first, from->first, to->first);
    free(copying.marks.first);
    return true;
}
