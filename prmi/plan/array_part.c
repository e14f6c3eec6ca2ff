/* The class sidl.prmi.ParallelArrayPart: a part of redistrib's, and a cache for queries about its indices. */
#include "prmi/plan/array_part.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "prmi/cohort/cohort.h"
#include "prmi/cohort/fault.h"
#include "redistrib/layout/query.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/text.h"
#include "sidl_prmi_ParallelArrayPart_Impl.h"

struct sidl_prmi_ParallelArrayPart__data {
    struct redist_part *part;
    _Atomic(struct redist_axis *) axes[REDIST_MAX_DIMS]; /* made by getGlobalIndex, which threads may share */
};
typedef struct sidl_prmi_ParallelArrayPart__data part_data;

static void check(bool succeeded, const struct redist_error *error, sidl_BaseInterface *ex)
{
    if (!succeeded && error->out_of_memory)
        sidl_raise_memory(ex, "a part");
    else if (!succeeded)
        sidl_raise(ex, PRMI_LAYOUT_EXCEPTION, "ParallelArrayPart: %s", error->text);
}

/* The part, about to be changed. */
static struct redist_part *change(sidl_prmi_ParallelArrayPart self, sidl_BaseInterface *ex)
{
    part_data *data = sidl_prmi_ParallelArrayPart__get_data(self);
    *ex = NULL;
    for (int dim = 0; dim < REDIST_MAX_DIMS; dim++) {
        redist_axis_free(data->axes[dim]);
        data->axes[dim] = NULL;
    }
    return data->part;
}

void impl_sidl_prmi_ParallelArrayPart__ctor(sidl_prmi_ParallelArrayPart self, sidl_BaseInterface *ex)
{
    part_data *data = sidl_allocate(sizeof *data, "a part", ex);
    if (data && (data->part = redist_part_create())) {
        sidl_prmi_ParallelArrayPart__set_data(self, data);
        return;
    }
    free(data);
    sidl_raise_memory(ex, "a part");
}

void impl_sidl_prmi_ParallelArrayPart__dtor(sidl_prmi_ParallelArrayPart self, sidl_BaseInterface *ex)
{
    redist_part_free(change(self, ex));
    free(sidl_prmi_ParallelArrayPart__get_data(self));
}

sidl_prmi_ParallelArrayPart prmi_part_wrap(const struct redist_part *part, sidl_BaseInterface *ex)
{
    sidl_prmi_ParallelArrayPart self = sidl_prmi_ParallelArrayPart__create(ex);
    struct redist_part *copy = self ? redist_part_copy(part) : NULL;
    if (!copy) {
        sidl_release(self);
        sidl_raise_memory(ex, "a part");
        return NULL;
    }
    redist_part_free(change(self, ex));
    sidl_prmi_ParallelArrayPart__get_data(self)->part = copy;
    return self;
}

void prmi_parts_encode(const sidl_prmi_ParallelArrayPart parts[], size_t count, struct sidl_buffer *to,
                       sidl_BaseInterface *ex)
{
    struct redist_part *joined = NULL;
    struct redist_error error = {0};
    for (size_t i = 0; i < count && !*ex; i++) {
        const part_data *data = sidl_prmi_ParallelArrayPart__get_data(parts[i]);
        if (parts[i] && !data)
            sidl_raise(ex, PRMI_USAGE_EXCEPTION, "a ParallelArrayPart must be a local object.");
        else if (data && joined)
            check(redist_part_join(joined, data->part, &error), &error, ex);
        else if (data && !(joined = redist_part_copy(data->part)))
            sidl_raise_memory(ex, "a part");
    }
    if (!joined)
        return;
    void *room = sidl_buffer_extend(to, redist_part_size(joined));
    if (room)
        redist_part_encode(joined, room);
    else
        sidl_raise_memory(ex, "a part");
    redist_part_free(joined);
}

static void set_kind(sidl_prmi_ParallelArrayPart self, int32_t dim, enum redist_kind kind, int64_t size,
                     sidl_BaseInterface *ex)
{
    struct redist_error error = {0};
    check(redist_part_set(change(self, ex), dim, kind, size, &error), &error, ex);
}

static void add_indices(sidl_prmi_ParallelArrayPart self, int32_t dim, struct sidl_long__array *list,
                        bool ghosts, sidl_BaseInterface *ex)
{
    struct redist_error error = {0};
    struct redist_part *part = change(self, ex);
    const struct redist_indices indices = {sidl_long__array_first(list), sidl_long__array_length(list, 0),
                                           sidl_long__array_stride(list, 0), ghosts};
    if (list && sidlArrayDim(list) != 1)
        sidl_raise(ex, PRMI_LAYOUT_EXCEPTION,
                   "ParallelArrayPart: a list of indices has one dimension, not %d.", sidlArrayDim(list));
    else
        check(redist_part_add_indices(part, dim, &indices, &error), &error, ex);
}

void impl_sidl_prmi_ParallelArrayPart_addPart(sidl_prmi_ParallelArrayPart self, int32_t dim, int64_t first,
                                              int64_t last, int64_t stride, sidl_BaseInterface *ex)
{
    struct redist_error error = {0};
    check(redist_part_add_range(change(self, ex), dim, first, last, stride, &error), &error, ex);
}

void impl_sidl_prmi_ParallelArrayPart_setPart(sidl_prmi_ParallelArrayPart self, int32_t dim, int64_t first,
                                              int64_t last, int64_t stride, sidl_BaseInterface *ex)
{
    set_kind(self, dim, REDIST_LISTED, 0, ex);
    if (!*ex)
        impl_sidl_prmi_ParallelArrayPart_addPart(self, dim, first, last, stride, ex);
}

void impl_sidl_prmi_ParallelArrayPart_setPartToBlock(sidl_prmi_ParallelArrayPart self, int32_t dim,
                                                     sidl_BaseInterface *ex)
{
    set_kind(self, dim, REDIST_BLOCKS, 0, ex);
}

void impl_sidl_prmi_ParallelArrayPart_setPartToCyclic(sidl_prmi_ParallelArrayPart self, int32_t dim,
                                                      sidl_BaseInterface *ex)
{
    set_kind(self, dim, REDIST_CYCLIC, 1, ex);
}

void impl_sidl_prmi_ParallelArrayPart_setPartToWhole(sidl_prmi_ParallelArrayPart self, int32_t dim,
                                                     sidl_BaseInterface *ex)
{
    set_kind(self, dim, REDIST_ALL, 0, ex);
}

void impl_sidl_prmi_ParallelArrayPart_setPartToBlockCyclic(sidl_prmi_ParallelArrayPart self, int32_t dim,
                                                           int64_t blockSize, sidl_BaseInterface *ex)
{
    set_kind(self, dim, REDIST_CYCLIC, blockSize, ex);
}

void impl_sidl_prmi_ParallelArrayPart_setPartToLength(sidl_prmi_ParallelArrayPart self, int32_t dim,
                                                      int64_t length, sidl_BaseInterface *ex)
{
    set_kind(self, dim, REDIST_LENGTH, length, ex);
}

void impl_sidl_prmi_ParallelArrayPart_setPartToIndices(sidl_prmi_ParallelArrayPart self, int32_t dim,
                                                       struct sidl_long__array *indices,
                                                       sidl_BaseInterface *ex)
{
    set_kind(self, dim, REDIST_LISTED, 0, ex);
    if (!*ex)
        add_indices(self, dim, indices, false, ex);
}

void impl_sidl_prmi_ParallelArrayPart_addGhosts(sidl_prmi_ParallelArrayPart self, int32_t dim,
                                                struct sidl_long__array *indices, sidl_BaseInterface *ex)
{
    add_indices(self, dim, indices, true, ex);
}

void impl_sidl_prmi_ParallelArrayPart_setHalo(sidl_prmi_ParallelArrayPart self, int32_t dim, int32_t below,
                                              int32_t above, sidl_BaseInterface *ex)
{
    struct redist_error error = {0};
    check(redist_part_set_halo(change(self, ex), dim, below, above, &error), &error, ex);
}

void impl_sidl_prmi_ParallelArrayPart_setPeriodic(sidl_prmi_ParallelArrayPart self, int32_t dim,
                                                  sidl_BaseInterface *ex)
{
    struct redist_error error = {0};
    check(redist_part_set_periodic(change(self, ex), dim, &error), &error, ex);
}

void impl_sidl_prmi_ParallelArrayPart_setBounds(sidl_prmi_ParallelArrayPart self, int32_t dim, int64_t lower,
                                                int64_t upper, sidl_BaseInterface *ex)
{
    struct redist_error error = {0};
    check(redist_part_set_bounds(change(self, ex), dim, lower, upper, &error), &error, ex);
}

void impl_sidl_prmi_ParallelArrayPart_setGrid(sidl_prmi_ParallelArrayPart self, int32_t dim, int32_t ranks,
                                              sidl_BaseInterface *ex)
{
    struct redist_error error = {0};
    check(redist_part_set_grid(change(self, ex), dim, ranks, &error), &error, ex);
}

void impl_sidl_prmi_ParallelArrayPart_setCombine(sidl_prmi_ParallelArrayPart self,
                                                 enum sidl_prmi_Combine__enum how, sidl_BaseInterface *ex)
{
    struct redist_part *part = change(self, ex);
    if ((unsigned)how > sidl_prmi_Combine_max)
        sidl_raise(ex, PRMI_LAYOUT_EXCEPTION, "ParallelArrayPart: %d is no sidl.prmi.Combine.", (int)how);
    else
        redist_part_set_combination(part, (enum redist_combination)(REDIST_FIRST + (int)how));
}

static int64_t bound(sidl_prmi_ParallelArrayPart self, int32_t dim, bool is_upper, sidl_BaseInterface *ex)
{
    struct redist_error error = {0};
    int64_t bounds[2] = {0, -1};
    *ex = NULL;
    check(redist_part_bounds(sidl_prmi_ParallelArrayPart__get_data(self)->part, dim, &bounds[0], &bounds[1],
                             &error),
          &error, ex);
    return bounds[is_upper];
}

int64_t impl_sidl_prmi_ParallelArrayPart_getLower(sidl_prmi_ParallelArrayPart self, int32_t dim,
                                                  sidl_BaseInterface *ex)
{
    return bound(self, dim, false, ex);
}

int64_t impl_sidl_prmi_ParallelArrayPart_getUpper(sidl_prmi_ParallelArrayPart self, int32_t dim,
                                                  sidl_BaseInterface *ex)
{
    return bound(self, dim, true, ex);
}

static struct redist_axis *make_axis(const struct redist_part *part, int32_t dim, bool length_only,
                                     sidl_BaseInterface *ex)
{
    struct redist_error error = {0};
    const struct prmi_cohort *cohort = redist_part_needs_rank(part, dim) ? prmi_cohort(ex) : &prmi_alone;
    if (!cohort)
        return NULL;
    struct redist_axis *axis = redist_part_axis(part, dim, cohort->rank, cohort->size, length_only, &error);
    check(axis, &error, ex);
    return axis;
}

static struct redist_axis *known_axis(part_data *data, int32_t dim, sidl_BaseInterface *ex)
{
    *ex = NULL;
    return dim >= 0 && dim < REDIST_MAX_DIMS ? data->axes[dim] : NULL;
}

int64_t impl_sidl_prmi_ParallelArrayPart_getLength(sidl_prmi_ParallelArrayPart self, int32_t dim,
                                                   sidl_BaseInterface *ex)
{
    part_data *data = sidl_prmi_ParallelArrayPart__get_data(self);
    if (known_axis(data, dim, ex))
        return redist_axis_length(data->axes[dim]);
    struct redist_axis *axis = make_axis(data->part, dim, true, ex);
    const int64_t length = axis ? redist_axis_length(axis) : 0;
    redist_axis_free(axis);
    return length;
}

int64_t impl_sidl_prmi_ParallelArrayPart_getGlobalIndex(sidl_prmi_ParallelArrayPart self, int32_t dim,
                                                        int64_t position, sidl_BaseInterface *ex)
{
    part_data *data = sidl_prmi_ParallelArrayPart__get_data(self);
    struct redist_axis *axis = known_axis(data, dim, ex);
    if (!axis) {
        struct redist_axis *made = make_axis(data->part, dim, false, ex);
        if (!made)
            return 0;
        if (!atomic_compare_exchange_strong(&data->axes[dim], &axis, made))
            redist_axis_free(made);
        axis = data->axes[dim];
    }
    if (position >= 0 && position < redist_axis_length(axis))
        return redist_axis_at(axis, position);
    sidl_raise(ex, PRMI_LAYOUT_EXCEPTION,
               "ParallelArrayPart: dimension %d has %lld indices here, so none at position %lld.", dim,
               (long long)redist_axis_length(axis), (long long)position);
    return 0;
}
