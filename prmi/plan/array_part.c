/* The class sidl.prmi.ParallelArrayPart: a part of redistrib's, and a cache for queries about its indices. */
#include "prmi/plan/array_part.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "prmi/cohort/cohort.h"
#include "prmi/cohort/fault.h"
#include "prmi/weights/weights.h"
#include "redistrib/layout/query.h"
#include "sidl/runtime/array/array.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/text.h"
#include "sidl_dynamic.h"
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

static void forget_axes(part_data *data)
{
    for (int dim = 0; dim < REDIST_MAX_DIMS; dim++) {
        redist_axis_release(data->axes[dim]);
        data->axes[dim] = NULL;
    }
}

/* The part, about to be changed; NULL after an exception. Once it is set on a proxy or an object, it is
 * shared with that, and so is copied now. */
static struct redist_part *change(sidl_prmi_ParallelArrayPart self, sidl_BaseInterface *ex)
{
    part_data *data = sidl_prmi_ParallelArrayPart__get_data(self);
    *ex = NULL;
    forget_axes(data);
    if (!redist_part_is_shared(data->part))
        return data->part;
    struct redist_part *copy = redist_part_copy(data->part);
    if (!copy) {
        sidl_raise_memory(ex, "a part");
        return NULL;
    }
    redist_part_release(data->part);
    return data->part = copy;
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
    part_data *data = sidl_prmi_ParallelArrayPart__get_data(self);
    *ex = NULL;
    forget_axes(data);
    redist_part_release(data->part);
    free(data);
}

sidl_prmi_ParallelArrayPart prmi_part_wrap(struct redist_part *part, sidl_BaseInterface *ex)
{
    sidl_prmi_ParallelArrayPart self = part ? sidl_prmi_ParallelArrayPart__create(ex) : NULL;
    if (!self) {
        redist_part_release(part);
        sidl_raise_memory(ex, "a part");
        return NULL;
    }
    part_data *data = sidl_prmi_ParallelArrayPart__get_data(self);
    redist_part_release(data->part);
    data->part = part;
    return self;
}

static void join(struct redist_part **joined, const struct redist_part *other, sidl_BaseInterface *ex)
{
    struct redist_error error = {.out_of_memory = true};
    struct redist_part *copy = redist_part_copy(*joined);
    check(copy && redist_part_join(copy, other, &error), &error, ex);
    redist_part_release(*joined);
    *joined = copy;
}

struct redist_part *prmi_parts_join(const sidl_prmi_ParallelArrayPart parts[], size_t count,
                                    sidl_BaseInterface *ex)
{
    struct redist_part *joined = NULL;
    for (size_t i = 0; i < count && !*ex; i++) {
        const part_data *data = sidl_prmi_ParallelArrayPart__get_data(parts[i]);
        if (parts[i] && !data)
            sidl_raise(ex, PRMI_USAGE_EXCEPTION, "a ParallelArrayPart must be a local object.");
        else if (data && joined)
            join(&joined, data->part, ex);
        else if (data)
            joined = redist_part_retain(data->part);
    }
    if (!*ex)
        return joined;
    redist_part_release(joined);
    return NULL;
}

static void set_kind(sidl_prmi_ParallelArrayPart self, int32_t dim, enum redist_kind kind, int64_t size,
                     sidl_BaseInterface *ex)
{
    struct redist_error error = {0};
    struct redist_part *part = change(self, ex);
    check(!part || redist_part_set(part, dim, kind, size, &error), &error, ex);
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
        check(!part || redist_part_add_indices(part, dim, &indices, &error), &error, ex);
}

void impl_sidl_prmi_ParallelArrayPart_addPart(sidl_prmi_ParallelArrayPart self, int32_t dim, int64_t first,
                                              int64_t last, int64_t stride, sidl_BaseInterface *ex)
{
    struct redist_error error = {0};
    struct redist_part *part = change(self, ex);
    check(!part || redist_part_add_range(part, dim, first, last, stride, &error), &error, ex);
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

void impl_sidl_prmi_ParallelArrayPart_setPartToRagged(sidl_prmi_ParallelArrayPart self, int32_t dim,
                                                      sidl_BaseInterface *ex)
{
    set_kind(self, dim, REDIST_RAGGED, 0, ex);
}

/* A NULL array is an empty one, but then nothing tells how many dimensions it is for. */
static bool read_entries(const struct sidl__array *array, bool is_mask, struct redist_entries *entries,
                         sidl_BaseInterface *ex)
{
    const bool is_right =
        array && (is_mask ? array->d_type == sidl_bool_array
                          : array->d_type == sidl_int_array || array->d_type == sidl_long_array);
    if (!is_right) {
        sidl_raise(ex, PRMI_LAYOUT_EXCEPTION, "ParallelArrayPart: %s, %s.",
                   is_mask ? "a mask is an array of bool" : "cells are an array of int or long",
                   array ? "but this one has other elements" : "which may be empty, but not NULL");
        return false;
    }
    *entries = (struct redist_entries){sidl_array_first(array), sidl_array_element_size(array->d_type),
                                       .dims = array->d_dimen};
    for (int32_t dim = 0; dim < array->d_dimen; dim++) {
        entries->length[dim] = redist_max((int64_t)array->d_upper[dim] - array->d_lower[dim] + 1, 0);
        entries->stride[dim] = array->d_stride[dim];
    }
    return true;
}

void impl_sidl_prmi_ParallelArrayPart_setPartToCells(sidl_prmi_ParallelArrayPart self, int32_t dim,
                                                     struct sidl__array *cells, sidl_BaseInterface *ex)
{
    struct redist_error error = {0};
    struct redist_entries entries;
    struct redist_part *part = change(self, ex);
    if (part && read_entries(cells, false, &entries, ex))
        check(redist_part_set_cells(part, dim, &entries, &error), &error, ex);
}

void impl_sidl_prmi_ParallelArrayPart_setMask(sidl_prmi_ParallelArrayPart self, int32_t dim,
                                              struct sidl__array *mask, sidl_BaseInterface *ex)
{
    struct redist_error error = {0};
    struct redist_entries entries;
    struct redist_part *part = change(self, ex);
    if (part && read_entries(mask, true, &entries, ex))
        check(redist_part_set_mask(part, dim, &entries, &error), &error, ex);
}

/* Gives their count; 0 unless it is a list of one number for each of some dimensions. */
static int32_t read_corner(const struct sidl_long__array *list, int64_t numbers[REDIST_MAX_DIMS])
{
    const int32_t count = list && sidlArrayDim(list) == 1 ? sidl_long__array_length(list, 0) : 0;
    for (int32_t i = 0; i < count && i < REDIST_MAX_DIMS; i++)
        numbers[i] = sidl_long__array_get1(list, sidlLower(list, 0) + i);
    return count <= REDIST_MAX_DIMS ? count : 0;
}

void impl_sidl_prmi_ParallelArrayPart_addBox(sidl_prmi_ParallelArrayPart self, struct sidl_long__array *lower,
                                             struct sidl_long__array *upper, struct sidl_long__array *at,
                                             sidl_BaseInterface *ex)
{
    struct redist_error error = {0};
    int64_t corners[3][REDIST_MAX_DIMS];
    struct redist_part *part = change(self, ex);
    const int32_t dims = read_corner(lower, corners[0]);
    if (dims == 0 || read_corner(upper, corners[1]) != dims || read_corner(at, corners[2]) != dims)
        sidl_raise(ex, PRMI_LAYOUT_EXCEPTION,
                   "ParallelArrayPart: addBox needs three lists of one length, from 1 to %d.",
                   REDIST_MAX_DIMS);
    else
        check(!part || redist_part_add_box(part, dims, corners[0], corners[1], corners[2], &error), &error,
              ex);
}

void impl_sidl_prmi_ParallelArrayPart_setFill(sidl_prmi_ParallelArrayPart self, double value,
                                              sidl_BaseInterface *ex)
{
    struct redist_part *part = change(self, ex);
    if (part)
        redist_part_set_gaps(part, REDIST_GAPS_FILLED, value);
}

void impl_sidl_prmi_ParallelArrayPart_allowGaps(sidl_prmi_ParallelArrayPart self, sidl_BaseInterface *ex)
{
    struct redist_part *part = change(self, ex);
    if (part)
        redist_part_set_gaps(part, REDIST_GAPS_LEFT, 0);
}

void impl_sidl_prmi_ParallelArrayPart_setWeights(sidl_prmi_ParallelArrayPart self, int32_t dim, int32_t count,
                                                 sidl_prmi_Weights weights, sidl_BaseInterface *ex)
{
    struct redist_error error = {0};
    struct redist_part *part = change(self, ex);
    if (!prmi_weights_of(weights))
        sidl_raise(
            ex, PRMI_LAYOUT_EXCEPTION,
            "ParallelArrayPart: setWeights needs local weights, from read, readFirstOrder or fromLinks.");
    else
        check(!part || redist_part_set_weights(part, dim, count, prmi_weights_of(weights), &error), &error,
              ex);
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
    struct redist_part *part = change(self, ex);
    check(!part || redist_part_set_halo(part, dim, below, above, &error), &error, ex);
}

void impl_sidl_prmi_ParallelArrayPart_setPeriodic(sidl_prmi_ParallelArrayPart self, int32_t dim,
                                                  sidl_BaseInterface *ex)
{
    struct redist_error error = {0};
    struct redist_part *part = change(self, ex);
    check(!part || redist_part_set_periodic(part, dim, &error), &error, ex);
}

void impl_sidl_prmi_ParallelArrayPart_setBounds(sidl_prmi_ParallelArrayPart self, int32_t dim, int64_t lower,
                                                int64_t upper, sidl_BaseInterface *ex)
{
    struct redist_error error = {0};
    struct redist_part *part = change(self, ex);
    check(!part || redist_part_set_bounds(part, dim, lower, upper, &error), &error, ex);
}

void impl_sidl_prmi_ParallelArrayPart_setGrid(sidl_prmi_ParallelArrayPart self, int32_t dim, int32_t ranks,
                                              sidl_BaseInterface *ex)
{
    struct redist_error error = {0};
    struct redist_part *part = change(self, ex);
    check(!part || redist_part_set_grid(part, dim, ranks, &error), &error, ex);
}

void impl_sidl_prmi_ParallelArrayPart_setCombine(sidl_prmi_ParallelArrayPart self,
                                                 enum sidl_prmi_Combine__enum how, sidl_BaseInterface *ex)
{
    struct redist_part *part = change(self, ex);
    if ((unsigned)how > sidl_prmi_Combine_max)
        sidl_raise(ex, PRMI_LAYOUT_EXCEPTION, "ParallelArrayPart: %d is no sidl.prmi.Combine.", (int)how);
    else if (part)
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
        return data->axes[dim]->list.length;
    struct redist_axis *axis = make_axis(data->part, dim, true, ex);
    const int64_t length = axis ? axis->list.length : 0;
    redist_axis_release(axis);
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
            redist_axis_release(made);
        axis = data->axes[dim];
    }
    if (position >= 0 && position < axis->list.length)
        return redist_list_index(&axis->list, position);
    sidl_raise(ex, PRMI_LAYOUT_EXCEPTION,
               "ParallelArrayPart: dimension %d has %lld indices here, so none at position %lld.", dim,
               (long long)axis->list.length, (long long)position);
    return 0;
}

struct sidl_long__array *impl_sidl_prmi_ParallelArrayPart_getGlobalIndices(sidl_prmi_ParallelArrayPart self,
                                                                           int32_t dim,
                                                                           sidl_BaseInterface *ex)
{
    *ex = NULL;
    struct redist_axis *axis = make_axis(sidl_prmi_ParallelArrayPart__get_data(self)->part, dim, false, ex);
    if (!axis)
        return NULL;
    const int32_t length = (int32_t)axis->list.length; /* an axis is never longer than an array can be */
    struct sidl_long__array *indices = sidl_long__array_create1d(length);
    if (!indices)
        sidl_raise_memory(ex, "a part's indices");
    int64_t *first = sidl_long__array_first(indices);
    for (int32_t position = 0; indices && position < length; position++)
        first[position] = redist_list_index(&axis->list, position);
    redist_axis_release(axis);
    return indices;
}
