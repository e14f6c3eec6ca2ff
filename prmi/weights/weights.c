/* The class sidl.prmi.Weights: this rank's share of the links, and the shapes of both grids. */
#include "prmi/weights/weights.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "prmi/cohort/cohort.h"
#include "prmi/cohort/fault.h"
#include "prmi/weights/read.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/text.h"
#include "sidl_prmi_Weights_Impl.h"

struct sidl_prmi_Weights__data {
    struct redist_weights weights;
    struct redist_grid_shape source_in_file, target_in_file; /* which setShapes must not contradict */
};
typedef struct sidl_prmi_Weights__data weights_data;

void impl_sidl_prmi_Weights__ctor(sidl_prmi_Weights self, sidl_BaseInterface *ex)
{
    sidl_prmi_Weights__set_data(self, sidl_allocate(sizeof(weights_data), "weights", ex));
}

void impl_sidl_prmi_Weights__dtor(sidl_prmi_Weights self, sidl_BaseInterface *ex)
{
    weights_data *data = sidl_prmi_Weights__get_data(self);
    *ex = NULL;
    if (data)
        redist_links_release(data->weights.links);
    free(data);
}

const struct redist_weights *prmi_weights_of(sidl_prmi_Weights weights)
{
    const weights_data *data = sidl_prmi_Weights__get_data(weights);
    return data && data->weights.links ? &data->weights : NULL;
}

/* Collective, also with an exception pending. Gives all ranks an object, or none. It takes the links. */
static sidl_prmi_Weights wrap(const struct prmi_cohort *cohort, struct redist_weights weights,
                              sidl_BaseInterface *ex)
{
    sidl_prmi_Weights self = *ex ? NULL : sidl_prmi_Weights__create(ex);
    if (!prmi_cohort_agree(cohort, ex)) {
        sidl_release(self);
        redist_links_release(weights.links);
        return NULL;
    }
    redist_links_seal(weights.links);
    *sidl_prmi_Weights__get_data(self) = (weights_data){weights, weights.source, weights.target};
    return self;
}

static sidl_prmi_Weights read_file(const char *path, bool first_order, sidl_BaseInterface *ex)
{
    *ex = NULL;
    const struct prmi_cohort *cohort = prmi_cohort(ex);
    if (!cohort)
        return NULL;
    if (!path || !*path)
        sidl_raise(ex, PRMI_LAYOUT_EXCEPTION, "Weights.%s, argument 'path': rank %d gives no path.",
                   first_order ? "readFirstOrder" : "read", cohort->rank);
    struct redist_weights weights = {0};
    if (prmi_cohort_agree(cohort, ex))
        prmi_weights_read(cohort, path, first_order, &weights, ex);
    return wrap(cohort, weights, ex);
}

sidl_prmi_Weights impl_sidl_prmi_Weights_read(const char *path, sidl_BaseInterface *ex)
{
    return read_file(path, false, ex);
}

sidl_prmi_Weights impl_sidl_prmi_Weights_readFirstOrder(const char *path, sidl_BaseInterface *ex)
{
    return read_file(path, true, ex);
}

static bool is_list(const void *array, const char *method, const char *argument, sidl_BaseInterface *ex)
{
    if (!array || sidlArrayDim(array) == 1)
        return true;
    sidl_raise(ex, PRMI_LAYOUT_EXCEPTION, "Weights.%s, argument '%s': a list has one dimension, not %d.",
               method, argument, sidlArrayDim(array));
    return false;
}

static bool is_address(int64_t address)
{
    return address >= 0 && address < REDIST_MAX_GRID_CELLS;
}

static void refuse_link(int32_t rank, ptrdiff_t position, int64_t target, int64_t source, double weight,
                        sidl_BaseInterface *ex)
{
    char rule[64] = "Weights must be finite.";
    if (!is_address(target) || !is_address(source))
        snprintf(rule, sizeof rule, "Addresses go from 0 to %" PRId64 ".", REDIST_MAX_GRID_CELLS - 1);
    sidl_raise(ex, PRMI_LAYOUT_EXCEPTION,
               "Weights.fromLinks: link %td of rank %d, counted from 0, has the target %" PRId64
               ", the source %" PRId64 " and the weight %g. %s",
               position, rank, target, source, weight, rule);
}

/* NULL after an exception. */
static struct redist_links *copy_links(const struct sidl_long__array *targets,
                                       const struct sidl_long__array *sources,
                                       const struct sidl_double__array *values, int32_t rank,
                                       sidl_BaseInterface *ex)
{
    const int32_t count = sidl_long__array_length(targets, 0);
    if (sidl_long__array_length(sources, 0) != count || sidl_double__array_length(values, 0) != count) {
        sidl_raise(
            ex, PRMI_LAYOUT_EXCEPTION,
            "Weights.fromLinks: rank %d gives %d targets, %d sources and %d values. Give one of each for "
            "every link.",
            rank, count, sidl_long__array_length(sources, 0), sidl_double__array_length(values, 0));
        return NULL;
    }
    struct redist_links *links = redist_links_create((size_t)count);
    if (!links) {
        sidl_raise_memory(ex, "weights");
        return NULL;
    }
    const int64_t *first_target = sidl_long__array_first(targets);
    const int64_t *first_source = sidl_long__array_first(sources);
    const double *first_value = sidl_double__array_first(values);
    const ptrdiff_t target_stride = sidl_long__array_stride(targets, 0);
    const ptrdiff_t source_stride = sidl_long__array_stride(sources, 0);
    const ptrdiff_t value_stride = sidl_double__array_stride(values, 0);
    struct redist_link *next = links->each;
    for (ptrdiff_t i = 0; i < count; i++) {
        const int64_t target = first_target[i * target_stride];
        const int64_t source = first_source[i * source_stride];
        const double weight = first_value[i * value_stride];
        if (!is_address(target) || !is_address(source) || !isfinite(weight)) {
            refuse_link(rank, i, target, source, weight, ex);
            redist_links_release(links);
            return NULL;
        }
        *next = (struct redist_link){(uint32_t)target, (uint32_t)source, weight};
        next += weight != 0;
    }
    links->count = (size_t)(next - links->each);
    return links;
}

sidl_prmi_Weights impl_sidl_prmi_Weights_fromLinks(struct sidl_long__array *targets,
                                                   struct sidl_long__array *sources,
                                                   struct sidl_double__array *values, sidl_BaseInterface *ex)
{
    *ex = NULL;
    const struct prmi_cohort *cohort = prmi_cohort(ex);
    if (!cohort)
        return NULL;
    struct redist_weights weights = {0};
    if (is_list(targets, "fromLinks", "targets", ex) && is_list(sources, "fromLinks", "sources", ex) &&
        is_list(values, "fromLinks", "values", ex))
        weights.links = copy_links(targets, sources, values, cohort->rank, ex);
    return wrap(cohort, weights, ex);
}

static struct redist_text text_of(const struct redist_grid_shape *shape)
{
    return redist_join(shape->length, (int32_t)shape->dims, " x ");
}

/* The number of cells, or 0 if a length is not positive or there are too many. */
static int64_t cells_of(const struct redist_grid_shape *shape)
{
    int64_t cells = 1;
    for (int dim = 0; dim < shape->dims; dim++)
        if (shape->length[dim] < 1 || __builtin_mul_overflow(cells, shape->length[dim], &cells))
            return 0;
    return cells <= REDIST_MAX_GRID_CELLS ? cells : 0;
}

/* A file that calls a grid flat says only how many cells it has. */
static bool contradicts(const struct redist_grid_shape *shape, const struct redist_grid_shape *in_file)
{
    if (in_file->dims == 1)
        return cells_of(shape) != in_file->length[0];
    return in_file->dims > 1 && memcmp(shape, in_file, sizeof *shape) != 0;
}

static bool take_shape(const struct sidl_long__array *lengths, const char *argument,
                       const struct redist_grid_shape *in_file, struct redist_grid_shape *shape,
                       sidl_BaseInterface *ex)
{
    if (!is_list(lengths, "setShapes", argument, ex))
        return false;
    *shape = (struct redist_grid_shape){.dims = sidl_long__array_length(lengths, 0)};
    if (shape->dims < 1 || shape->dims > REDIST_MAX_DIMS) {
        sidl_raise(ex, PRMI_LAYOUT_EXCEPTION,
                   "Weights.setShapes, argument '%s': a shape has 1 to %d lengths, not %" PRId64 ".",
                   argument, REDIST_MAX_DIMS, shape->dims);
        return false;
    }
    for (int32_t dim = 0; dim < shape->dims; dim++)
        shape->length[dim] = sidlArrayElem1(lengths, sidlLower(lengths, 0) + dim);
    if (cells_of(shape) == 0)
        sidl_raise(
            ex, PRMI_LAYOUT_EXCEPTION,
            "Weights.setShapes, argument '%s': %s is no shape. Lengths are positive, and a grid has at "
            "most %" PRId64 " cells.",
            argument, text_of(shape).text, REDIST_MAX_GRID_CELLS);
    else if (contradicts(shape, in_file))
        sidl_raise(
            ex, PRMI_LAYOUT_EXCEPTION,
            "Weights.setShapes, argument '%s': the weight file is for a grid of %s cells, not %s. Give "
            "the fastest dimension first, and use the weights that were made for this grid.",
            argument, text_of(in_file).text, text_of(shape).text);
    return !*ex;
}

void impl_sidl_prmi_Weights_setShapes(sidl_prmi_Weights self, struct sidl_long__array *source,
                                      struct sidl_long__array *target, sidl_BaseInterface *ex)
{
    weights_data *data = sidl_prmi_Weights__get_data(self);
    struct redist_weights changed = data->weights;
    *ex = NULL;
    if (take_shape(source, "source", &data->source_in_file, &changed.source, ex) &&
        take_shape(target, "target", &data->target_in_file, &changed.target, ex))
        data->weights = changed;
}

void impl_sidl_prmi_Weights_renormalize(sidl_prmi_Weights self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    sidl_prmi_Weights__get_data(self)->weights.renormalizes = true;
}
