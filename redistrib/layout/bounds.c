/* Finds the global bounds of an array from what its ranks say and hold. */
#include "redistrib/layout/bounds.h"

#include <string.h>

#include "redistrib/layout/origin.h"

struct search {
    struct redist_terms *terms;
    const struct redist_survey *const *surveys;
    const struct redist_model *models;
    struct redist_error *error;
};

static bool is_same(struct redist_bounds bounds, const int64_t other[2])
{
    return bounds.lower == other[0] && bounds.upper == other[1];
}

static bool refuse_claims(const struct search *search, enum redist_role role, const struct redist_said *said,
                          enum redist_role other_role, const struct redist_said *other, int32_t dim)
{
    return redist_refuse(search->error,
                         "%s rank %" PRId64 " has the global bounds %" PRId64 "..%" PRId64
                         " in dimension %d, and %s rank %" PRId64 " has %" PRId64 "..%" PRId64
                         ". Give setBounds the same on all ranks%s.",
                         redist_role_name(search->terms, role), said->rank, said->value[0], said->value[1],
                         dim, redist_role_name(search->terms, other_role), other->rank, other->value[0],
                         other->value[1],
                         role == other_role ? "" : ", or call setWeights if the grids differ");
}

/* Takes the bounds that one side states, or has from the array that this one is like. */
static bool take_stated(const struct search *search, enum redist_role role, int32_t dim, bool *is_known)
{
    const struct redist_findings *findings = &search->surveys[role]->findings[dim];
    const struct redist_said *said = &findings->bounds.first;
    const struct redist_model *model = findings->is_like && search->models ? &search->models[dim] : NULL;
    struct redist_frame *frame = &search->terms->frames[role];
    if (findings->bounds.other.rank >= 0)
        return refuse_claims(search, role, said, role, &findings->bounds.other, dim);
    *is_known = said->rank >= 0 || model;
    frame->is_stated[dim] = said->rank >= 0 || (model && model->frames[role]->is_stated[model->dim]);
    frame->bounds[dim] = model ? model->frames[role]->bounds[model->dim]
                               : (struct redist_bounds){said->value[0], said->value[1]};
    if (said->rank < 0 || is_same(frame->bounds[dim], said->value))
        return true;
    return redist_refuse(search->error,
                         "%s rank %" PRId64 " has the global bounds %" PRId64 "..%" PRId64
                         " in dimension %d, where the array that it is like has %" PRId64 "..%" PRId64 ".",
                         redist_role_name(search->terms, role), said->rank, said->value[0], said->value[1],
                         dim, frame->bounds[dim].lower, frame->bounds[dim].upper);
}

static bool refuse_cells(const struct search *search, enum redist_role role, int32_t dim)
{
    return redist_refuse(search->error,
                         "the %ss' parts have cells in dimension %d, whose global bounds nobody has stated. "
                         "Call setBounds, on either side.",
                         redist_role_name(search->terms, role), dim);
}

static bool infer(const struct search *search, int32_t dim, struct redist_bounds *bounds)
{
    const struct redist_survey *givers = search->surveys[REDIST_GIVER];
    const struct redist_evidence *evidence = &givers->evidence[dim];
    const struct redist_findings *findings = &givers->findings[dim];
    int64_t origin = 0;
    if (evidence->first.rank >= 0 && !findings->is_counted &&
        !redist_find_origin(givers, dim, &origin, search->error))
        return false;
    int64_t counted = redist_max(evidence->extent, findings->is_counted ? givers->records : findings->uneven);
    if (evidence->last.key >= 0)
        counted = redist_max(counted, evidence->last.key * evidence->longest.key + evidence->last_length);
    *bounds = findings->listed;
    redist_widen(bounds, evidence->own);
    if (counted > 0 || bounds->lower > bounds->upper) {
        int64_t upper;
        if (__builtin_add_overflow(origin, counted - 1, &upper))
            upper = INT64_MAX;
        redist_widen(bounds, (struct redist_bounds){origin, upper});
    }
    return true;
}

static bool check_size(const struct search *search, struct redist_bounds bounds, int32_t dim)
{
    return redist_are_bounds(bounds.lower, bounds.upper) ||
           redist_refuse(search->error,
                         "the global bounds %" PRId64 "..%" PRId64
                         " in dimension %d overflow a 64-bit size. Number the elements more closely.",
                         bounds.lower, bounds.upper, dim);
}

static bool refuse_sides(const struct search *search, int32_t dim)
{
    const struct redist_said *giver = &search->surveys[REDIST_GIVER]->findings[dim].bounds.first;
    const struct redist_said *receiver = &search->surveys[REDIST_RECEIVER]->findings[dim].bounds.first;
    const struct redist_frame *frames = search->terms->frames;
    if (giver->rank >= 0 && receiver->rank >= 0)
        return refuse_claims(search, REDIST_GIVER, giver, REDIST_RECEIVER, receiver, dim);
    return redist_refuse(search->error,
                         "in dimension %d it is like an array that has the global bounds %" PRId64
                         "..%" PRId64 " on the %s, and %" PRId64 "..%" PRId64
                         " on the %s. If that is regridded, give this one "
                         "weights too.",
                         dim, frames[0].bounds[dim].lower, frames[0].bounds[dim].upper,
                         redist_role_name(search->terms, REDIST_GIVER), frames[1].bounds[dim].lower,
                         frames[1].bounds[dim].upper, redist_role_name(search->terms, REDIST_RECEIVER));
}

/* A dimension that both sides have in common. */
static bool find_common(const struct search *search, int32_t dim)
{
    struct redist_frame *frames = search->terms->frames;
    bool is_known[2];
    if (!take_stated(search, REDIST_GIVER, dim, &is_known[0]) ||
        !take_stated(search, REDIST_RECEIVER, dim, &is_known[1]))
        return false;
    struct redist_bounds bounds = frames[is_known[0] ? 0 : 1].bounds[dim];
    if (is_known[1] && memcmp(&bounds, &frames[1].bounds[dim], sizeof bounds) != 0)
        return refuse_sides(search, dim);
    for (enum redist_role role = REDIST_GIVER; role <= REDIST_RECEIVER && !is_known[0] && !is_known[1];
         role++)
        if (redist_among(search->surveys[role]->celled, dim))
            return refuse_cells(search, role, dim);
    if (!is_known[0] && !is_known[1] && !infer(search, dim, &bounds))
        return false;
    frames[0].bounds[dim] = frames[1].bounds[dim] = bounds;
    frames[0].is_stated[dim] = frames[1].is_stated[dim] =
        frames[0].is_stated[dim] || frames[1].is_stated[dim];
    return check_size(search, bounds, dim);
}

/* A grid's shape in `count` dimensions: flattened into one, or filled up with lengths of 1. False if it has
 * more. */
static bool fit_shape(const struct redist_grid_shape *shape, int32_t count, int64_t lengths[])
{
    const int32_t dims = (int32_t)shape->dims;
    for (int32_t dim = 0; dim < count; dim++)
        lengths[dim] = dim < dims ? shape->length[dim] : 1;
    if (count == 1)
        lengths[0] = redist_volume(shape->length, (struct redist_dims){0, dims});
    return count == 1 || redist_volume(shape->length, (struct redist_dims){count, dims}) == 1;
}

/* Indices that givers name may leave out either end of their grid, so that they do not tell its bounds. */
static bool find_source(const struct search *search, int32_t dim, int64_t length)
{
    const struct redist_survey *givers = search->surveys[REDIST_GIVER];
    const struct redist_dims weighted = search->terms->weighted;
    struct redist_bounds *bounds = &search->terms->frames[REDIST_GIVER].bounds[dim];
    if (redist_among(givers->celled, dim)) {
        *bounds = (struct redist_bounds){0, length - 1};
        return length >= 0 || refuse_cells(search, REDIST_GIVER, dim);
    }
    if (!infer(search, dim, bounds))
        return false;
    if (length >= 0 || !givers->findings[dim].named ||
        (weighted.end == weighted.first + 1 && bounds->lower == 0))
        return true;
    return redist_refuse(
        search->error,
        "nobody has said where the weights' source grid begins and ends in dimension %d. Call "
        "setShapes on the weights, or setBounds on the %ss' parts.",
        dim, redist_role_name(search->terms, REDIST_GIVER));
}

static bool find_target(const struct search *search, int32_t dim, int64_t length)
{
    struct redist_frame *frames = search->terms->frames;
    const int64_t lower = frames[REDIST_GIVER].bounds[dim].lower;
    frames[REDIST_RECEIVER].bounds[dim] = (struct redist_bounds){lower, lower + length - 1};
    return length >= 0 ||
           redist_refuse(search->error,
                         "nobody has said how large the weights' target grid is. Call setShapes on "
                         "the weights, or setBounds on the %ss' parts.",
                         redist_role_name(search->terms, REDIST_RECEIVER));
}

static bool refuse_shape(const struct search *search, enum redist_role role,
                         const struct redist_grid_shape *shape, const int64_t found[], bool is_stated)
{
    const struct redist_dims weighted = search->terms->weighted;
    return redist_refuse(
        search->error, "the weights are for a %s grid of %s, but the %ss' array has %s from dimension %d%s",
        role == REDIST_GIVER ? "source" : "target",
        redist_join(shape->length, (int32_t)shape->dims, " x ").text, redist_role_name(search->terms, role),
        redist_join(found, weighted.end - weighted.first, " x ").text, weighted.first,
        is_stated
            ? ". Both have their fastest dimension first."
            : ", as far as they hold it. Both have their fastest dimension first; if some cells are held "
              "by nobody, call setBounds.");
}

/* One side's own grid. `last` is the greatest address that a link has on it. */
static bool find_grid(const struct search *search, enum redist_role role,
                      const struct redist_grid_shape *shape, int64_t last)
{
    const struct redist_dims weighted = search->terms->weighted;
    const int32_t count = weighted.end - weighted.first;
    struct redist_frame *frame = &search->terms->frames[role];
    int64_t lengths[REDIST_MAX_DIMS];
    int64_t found[REDIST_MAX_DIMS];
    bool fits = fit_shape(shape, count, lengths);
    bool is_stated = true;
    for (int32_t i = 0, dim = weighted.first; i < count; i++, dim++) {
        bool is_known;
        if (!take_stated(search, role, dim, &is_known) ||
            (!is_known && !(role == REDIST_GIVER ? find_source : find_target)(
                              search, dim, shape->dims ? lengths[i] : -1)) ||
            !check_size(search, frame->bounds[dim], dim))
            return false;
        is_stated &= is_known || role == REDIST_RECEIVER;
        frame->is_stated[dim] = true;
        found[i] = redist_extent_of(frame->bounds[dim]);
        fits &= found[i] == lengths[i];
    }
    if (shape->dims && !fits)
        return refuse_shape(search, role, shape, found, is_stated);
    const int64_t cells = redist_volume(found, (struct redist_dims){0, count});
    const char *name = role == REDIST_GIVER ? "source" : "target";
    if (cells > REDIST_MAX_GRID_CELLS)
        return redist_refuse(search->error, "the %s grid has %s cells, and weights can have %" PRId64 ".",
                             name, redist_join(found, count, " x ").text, REDIST_MAX_GRID_CELLS);
    return last < cells || redist_refuse(search->error,
                                         "a link has the %s address %" PRId64
                                         ", but that grid has %s cells. Addresses count from 0.",
                                         name, last, redist_join(found, count, " x ").text);
}

bool redist_find_bounds(struct redist_terms *terms, const struct redist_survey *const surveys[2],
                        const struct redist_survey *weights, const struct redist_model models[],
                        struct redist_error *error)
{
    const struct search search = {terms, surveys, models, error};
    for (int32_t dim = 0; dim < terms->dims; dim++)
        if (!redist_among(terms->weighted, dim) && !find_common(&search, dim))
            return false;
    return !weights || (find_grid(&search, REDIST_GIVER, &weights->source, weights->last_source) &&
                        find_grid(&search, REDIST_RECEIVER, &weights->target, weights->last_target));
}
