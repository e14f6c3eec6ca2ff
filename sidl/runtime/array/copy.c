/* Copies elements between arrays of any strides, and into single elements that hold a reference. */
#include <stdlib.h>
#include <string.h>

#include "sidl/runtime/array/array.h"
#include "sidl/runtime/object/text.h"

/* A transposing copy goes in strips this wide, so that the lines that it reads stay in the cache. */
enum { STRIP_ELEMENTS = 64 };

/* One loop of the copy; the steps are in bytes. */
struct loop {
    ptrdiff_t count, from_step, to_step;
};

/* The loops, innermost first. There are at least two. */
struct nest {
    struct loop loops[SIDL_MAX_ARRAY_DIMENSION];
    int depth;
    int32_t type;
    ptrdiff_t size;
    const char *from;
    char *to;
};

void sidl_array_store_object(sidl_BaseInterface *element, sidl_BaseInterface value)
{
    /* The release comes last, since a destructor may look at the array. */
    sidl_BaseInterface old = *element;
    *element = sidl_retain(value);
    sidl_release(old);
}

/* Keeps the loops sorted by their steps in the destination. */
static void insert_loop(struct nest *nest, struct loop loop)
{
    int at = nest->depth++;
    for (; at > 0 && labs(nest->loops[at - 1].to_step) > labs(loop.to_step); at--)
        nest->loops[at] = nest->loops[at - 1];
    nest->loops[at] = loop;
}

/* Joins each loop that only continues the one inside it, on both sides. */
static void merge_loops(struct nest *nest)
{
    int depth = 0;
    for (int i = 0; i < nest->depth; i++) {
        const struct loop loop = nest->loops[i];
        struct loop *inner = depth > 0 ? &nest->loops[depth - 1] : NULL;
        if (inner && loop.from_step == inner->from_step * inner->count &&
            loop.to_step == inner->to_step * inner->count)
            inner->count *= loop.count;
        else
            nest->loops[depth++] = loop;
    }
    while (depth < 2)
        nest->loops[depth++] = (struct loop){1, nest->size, nest->size};
    nest->depth = depth;
}

/* Makes the second loop the one that moves least in the source. */
static void choose_second_loop(struct nest *nest)
{
    for (int i = 2; i < nest->depth; i++) {
        if (labs(nest->loops[i].from_step) < labs(nest->loops[1].from_step)) {
            const struct loop second = nest->loops[1];
            nest->loops[1] = nest->loops[i];
            nest->loops[i] = second;
        }
    }
}

/* The loops over the indices that both arrays have; false if there are none. */
static bool plan_nest(struct nest *nest, const struct sidl__array *from, struct sidl__array *to)
{
    const ptrdiff_t size = (ptrdiff_t)sidl_array_element_size(from->d_type);
    *nest = (struct nest){.type = from->d_type, .size = size};
    ptrdiff_t from_offset = 0;
    ptrdiff_t to_offset = 0;
    for (int32_t dim = 0; dim < from->d_dimen; dim++) {
        const ptrdiff_t lower = from->d_lower[dim] > to->d_lower[dim] ? from->d_lower[dim] : to->d_lower[dim];
        const ptrdiff_t upper = from->d_upper[dim] < to->d_upper[dim] ? from->d_upper[dim] : to->d_upper[dim];
        if (upper < lower)
            return false;
        const struct loop loop = {upper - lower + 1, from->d_stride[dim] * size, to->d_stride[dim] * size};
        from_offset += (lower - from->d_lower[dim]) * loop.from_step;
        to_offset += (lower - to->d_lower[dim]) * loop.to_step;
        if (loop.count > 1)
            insert_loop(nest, loop);
    }
    nest->from = (const char *)sidl_array_first(from) + from_offset;
    nest->to = (char *)sidl_array_first(to) + to_offset;
    merge_loops(nest);
    choose_second_loop(nest);
    return true;
}

static inline void copy_values(char *to, const char *from, struct loop run, size_t size)
{
    for (ptrdiff_t i = 0; i < run.count; i++)
        memmove(to + i * run.to_step, from + i * run.from_step, size);
}

static bool copy_run(const struct nest *nest, char *to, const char *from, struct loop run)
{
    bool copied = true;
    if (nest->type == sidl_string_array) {
        for (ptrdiff_t i = 0; i < run.count && copied; i++)
            copied =
                sidl_store_text((char **)(to + i * run.to_step), *(char *const *)(from + i * run.from_step));
    } else if (nest->type == sidl_interface_array) {
        for (ptrdiff_t i = 0; i < run.count; i++)
            sidl_array_store_object((sidl_BaseInterface *)(to + i * run.to_step),
                                    *(const sidl_BaseInterface *)(from + i * run.from_step));
    } else if (run.from_step == nest->size && run.to_step == nest->size) {
        memmove(to, from, (size_t)(run.count * nest->size));
    } else if (nest->size == 1) {
        copy_values(to, from, run, 1);
    } else if (nest->size == 4) {
        copy_values(to, from, run, 4);
    } else if (nest->size == 8) {
        copy_values(to, from, run, 8);
    } else {
        copy_values(to, from, run, 16);
    }
    return copied;
}

/* The two innermost loops. */
static bool copy_plane(const struct nest *nest, char *to, const char *from)
{
    const struct loop inner = nest->loops[0];
    const struct loop outer = nest->loops[1];
    const ptrdiff_t width = labs(outer.from_step) < labs(inner.from_step) ? STRIP_ELEMENTS : inner.count;
    for (ptrdiff_t start = 0; start < inner.count; start += width) {
        struct loop run = inner;
        run.count = inner.count - start < width ? inner.count - start : width;
        for (ptrdiff_t i = 0; i < outer.count; i++) {
            if (!copy_run(nest, to + start * inner.to_step + i * outer.to_step,
                          from + start * inner.from_step + i * outer.from_step, run))
                return false;
        }
    }
    return true;
}

static bool copy_loops(const struct nest *nest, int depth, char *to, const char *from)
{
    if (depth == 2)
        return copy_plane(nest, to, from);
    const struct loop loop = nest->loops[depth - 1];
    for (ptrdiff_t i = 0; i < loop.count; i++) {
        if (!copy_loops(nest, depth - 1, to + i * loop.to_step, from + i * loop.from_step))
            return false;
    }
    return true;
}

bool sidl_array_copy(const struct sidl__array *from, struct sidl__array *to)
{
    struct nest nest;
    if (!from || !to || from == to || from->d_dimen != to->d_dimen || from->d_type != to->d_type ||
        !plan_nest(&nest, from, to))
        return true;
    return copy_loops(&nest, nest.depth, nest.to, nest.from);
}
