/* Resolves the parts of both sides of an exchange, and checks each against its array and the bounds. */
#include "redistrib/layout/layout.h"

#include <stdlib.h>

/* One side while it is resolved. */
struct resolving {
    const struct redist_arrangement *arrangement;
    const struct redist_bounds *bounds;
    enum redist_role role;
    struct redist_error *error;
};

static const char *name_of(const struct resolving *resolving)
{
    return redist_side_name(resolving->arrangement->side->callee);
}

static struct redist_axis *create_axis(const struct resolving *resolving, int32_t rank, int32_t dim)
{
    const struct redist_arrangement *arrangement = resolving->arrangement;
    struct redist_error cause;
    struct redist_axis *axis =
        redist_axis_create(&redist_placements_of(arrangement, rank)[dim],
                           redist_shape_at(arrangement->side, rank), dim, resolving->bounds[dim], &cause);
    if (!axis && cause.out_of_memory)
        redist_no_memory(resolving->error);
    else if (!axis)
        redist_say(resolving->error, "the part of %s rank %d %s", name_of(resolving), rank, cause.text);
    return axis;
}

static bool refuse_outside(const struct resolving *resolving, int32_t rank,
                           const struct redist_axis *const axes[], int32_t dim)
{
    struct redist_bounds bounds = resolving->bounds[dim];
    int64_t element[REDIST_MAX_DIMS];
    for (int32_t other = 0; other < resolving->arrangement->dims; other++)
        element[other] = axes[other]->lowest;
    if (element[dim] >= bounds.lower)
        element[dim] = axes[dim]->highest;
    return redist_refuse(resolving->error,
                         "%s rank %d %s element (%s), which is outside the global bounds %" PRId64
                         "..%" PRId64 " of dimension %d. Change its part, or the bounds.",
                         name_of(resolving), rank, resolving->role == REDIST_GIVER ? "has" : "wants",
                         redist_join(element, resolving->arrangement->dims, ", ").text, bounds.lower,
                         bounds.upper, dim);
}

/* Checks that a rank's axes make an array within the bounds, and counts its elements. */
static bool measure(const struct resolving *resolving, int32_t rank, const struct redist_axis *const axes[],
                    int64_t *elements)
{
    int32_t dims = resolving->arrangement->dims;
    int64_t lengths[REDIST_MAX_DIMS];
    *elements = 0;
    for (int32_t dim = 0; dim < dims; dim++) {
        lengths[dim] = axes[dim]->list.length;
        if (lengths[dim] == 0)
            return true;
    }
    *elements = 1;
    for (int32_t dim = 0; dim < dims; dim++) {
        if (!redist_axis_is_within(axes[dim], resolving->bounds[dim]))
            return refuse_outside(resolving, rank, axes, dim);
        if (__builtin_mul_overflow(*elements, lengths[dim], elements) || *elements > REDIST_MAX_ELEMENTS)
            return redist_refuse(
                resolving->error,
                "the size of the part of %s rank %d, %s elements, overflows. Spread the array over "
                "more ranks.",
                name_of(resolving), rank, redist_join(lengths, dims, " x ").text);
    }
    return true;
}

static bool check_lengths(const struct resolving *resolving, int32_t rank,
                          const struct redist_axis *const axes[], int64_t elements)
{
    const struct redist_side *side = resolving->arrangement->side;
    const struct redist_shape *shape = redist_shape_at(side, rank);
    int32_t dims = resolving->arrangement->dims;
    if (!side->shapes || (!shape && resolving->role == REDIST_RECEIVER) ||
        (!elements && !redist_holds_any(shape)))
        return true;
    int64_t lengths[REDIST_MAX_DIMS] = {0};
    bool match = shape != NULL;
    for (int32_t dim = 0; dim < dims; dim++) {
        lengths[dim] = axes[dim]->list.length;
        /* A rank that owns nothing may still have made room for a halo. */
        match = match &&
                (shape->length[dim] == lengths[dim] ||
                 (lengths[dim] == 0 && shape->length[dim] == (int64_t)axes[dim]->below + axes[dim]->above));
    }
    if (match)
        return true;
    return redist_refuse(
        resolving->error,
        "the array of %s rank %d has the local length %s, but its part has %s. Make them equal; "
        "halos and ghosts count.",
        name_of(resolving), rank, shape ? redist_join(shape->length, dims, " x ").text : "0 (it is NULL)",
        redist_join(lengths, dims, " x ").text);
}

static bool same_indices(const struct redist_placement *placement, const struct redist_placement *other)
{
    return placement->rule && other->rule && placement->across == other->across &&
           placement->before == other->before &&
           (placement->rule == other->rule || redist_rule_equal(placement->rule, other->rule));
}

static const struct redist_axis *add_axis(const struct resolving *resolving, struct redist_layout *layout,
                                          int32_t rank, int32_t dim)
{
    if (!redist_reserve(&layout->axes, &layout->axis_capacity, layout->axis_count + 1,
                        sizeof *layout->axes)) {
        redist_no_memory(resolving->error);
        return NULL;
    }
    struct redist_axis *axis = create_axis(resolving, rank, dim);
    if (!axis)
        return NULL;
    axis->number = layout->axis_count;
    layout->axes[layout->axis_count++] = axis;
    /* One outside the bounds passes only on a rank that is empty, and takes no part. */
    if (redist_axis_is_within(axis, resolving->bounds[dim]) && !redist_axis_index(axis, resolving->role)) {
        redist_no_memory(resolving->error);
        return NULL;
    }
    return axis;
}

/* `latest` has room for each grid coordinate: one more than the last rank seen there. */
static bool resolve_dimension(const struct resolving *resolving, struct redist_layout *layout, int32_t dim,
                              int32_t *latest)
{
    const struct redist_arrangement *arrangement = resolving->arrangement;
    size_t dims = (size_t)arrangement->dims;
    const struct redist_axis **of_rank = layout->of_rank + dim;
    for (int32_t rank = 0; rank < layout->ranks; rank++) {
        const struct redist_placement *placement = &redist_placements_of(arrangement, rank)[dim];
        int32_t twin = latest[placement->coordinate] - 1;
        if (twin >= 0 && same_indices(placement, &redist_placements_of(arrangement, twin)[dim])) {
            of_rank[(size_t)rank * dims] = of_rank[(size_t)twin * dims];
            continue;
        }
        latest[placement->coordinate] = rank + 1;
        of_rank[(size_t)rank * dims] = add_axis(resolving, layout, rank, dim);
        if (!of_rank[(size_t)rank * dims])
            return false;
    }
    return true;
}

static bool resolve_side(struct redist_exchange *exchange, const struct resolving *resolving)
{
    const struct redist_side *side = resolving->arrangement->side;
    struct redist_layout *layout = &exchange->layouts[resolving->role];
    layout->callee = side->callee;
    layout->ranks = side->ranks;
    layout->tiled = resolving->arrangement->tiled;
    layout->of_rank = malloc((size_t)side->ranks * (size_t)exchange->dims * sizeof *layout->of_rank);
    if (!layout->of_rank)
        return redist_no_memory(resolving->error);
    for (int32_t dim = 0; dim < exchange->dims; dim++) {
        int32_t *latest = calloc((size_t)side->ranks, sizeof *latest);
        bool done =
            latest ? resolve_dimension(resolving, layout, dim, latest) : redist_no_memory(resolving->error);
        free(latest);
        if (!done)
            return false;
    }
    for (int32_t rank = 0; rank < side->ranks; rank++) {
        const struct redist_axis *const *axes = redist_axes_of(exchange, resolving->role, rank);
        int64_t elements;
        if (!measure(resolving, rank, axes, &elements) || !check_lengths(resolving, rank, axes, elements))
            return false;
        exchange->largest = redist_max(exchange->largest, elements);
    }
    return true;
}

/* Of the array that the library creates for an axis. */
static int64_t lower_bound_of(const struct redist_axis *axis, struct redist_bounds bounds)
{
    int64_t lower;
    int64_t length = axis->list.length;
    if (!redist_axis_is_range(axis, &lower))
        lower = bounds.lower;
    bool fits = lower >= INT32_MIN + (length == 0) && lower <= INT32_MAX && lower + length - 1 <= INT32_MAX;
    return fits ? lower : 0;
}

/* The array of a rank that has no part; NULL also if it is empty. */
static const struct redist_shape *dealt_array(const struct redist_side *side, int32_t rank)
{
    const struct redist_shape *shape = redist_shape_at(side, rank);
    return !redist_part_at(side, rank) && redist_holds_any(shape) ? shape : NULL;
}

static bool start_alike(const struct redist_side *side, int32_t dim)
{
    const struct redist_shape *first = NULL;
    for (int32_t rank = 0; rank < side->ranks; rank++) {
        const struct redist_shape *shape = dealt_array(side, rank);
        first = first ? first : shape;
        if (shape && shape->lower[dim] != first->lower[dim])
            return false;
    }
    return true;
}

/* Lower bounds that differ from rank to rank are meant as global indices, so the layout must agree. */
static bool check_lower_bounds(const struct redist_exchange *exchange, const struct redist_side *givers,
                               struct redist_error *error)
{
    for (int32_t dim = 0; givers->otherwise == REDIST_DEALT && dim < exchange->dims; dim++) {
        if (start_alike(givers, dim))
            continue;
        for (int32_t rank = 0; rank < givers->ranks; rank++) {
            const struct redist_shape *shape = dealt_array(givers, rank);
            const struct redist_axis *axis = redist_axes_of(exchange, REDIST_GIVER, rank)[dim];
            if (!shape || shape->lower[dim] == axis->lowest ||
                shape->lower[dim] == lower_bound_of(axis, exchange->bounds[dim]))
                continue;
            return redist_refuse(error,
                                 "the array of %s rank %d starts at %" PRId64
                                 " in dimension %d, but the layout "
                                 "gives that rank indices from %" PRId64 " on, of %" PRId64 "..%" PRId64
                                 ". Make the array with prmi_new_array, or say what each rank holds with "
                                 "prmi_set_part.",
                                 redist_side_name(givers->callee), rank, shape->lower[dim], dim, axis->lowest,
                                 exchange->bounds[dim].lower, exchange->bounds[dim].upper);
        }
    }
    return true;
}

static bool find_combination(struct redist_exchange *exchange, const struct redist_side *const sides[2],
                             struct redist_error *error)
{
    static const char *const names[] = {"", "first", "sum", "min", "max"};
    const char *first_side = NULL;
    int32_t first_rank = 0;
    for (int role = 0; role < 2; role++) {
        for (int32_t rank = 0; sides[role]->parts && rank < sides[role]->ranks; rank++) {
            const struct redist_part *part = sides[role]->parts[rank];
            if (!part || part->combination == REDIST_REFUSE)
                continue;
            if (!first_side) {
                first_side = redist_side_name(sides[role]->callee);
                first_rank = rank;
                exchange->combination = part->combination;
            }
            if (part->combination != exchange->combination)
                return redist_refuse(
                    error,
                    "%s rank %d combines by %s, and %s rank %d by %s. Give setCombine the same on "
                    "all ranks that call it.",
                    first_side, first_rank, names[exchange->combination],
                    redist_side_name(sides[role]->callee), rank, names[part->combination]);
            exchange->layouts[role].combination = part->combination;
        }
    }
    return true;
}

/* Lists that repeat one index on both sides would make a plan of quadratic size, so no rank waits for the
 * check. */
static bool check_repeats(const struct redist_exchange *exchange, struct redist_error *error)
{
    const struct redist_layout *givers = &exchange->layouts[REDIST_GIVER];
    for (size_t i = 0; i < givers->axis_count && exchange->combination == REDIST_REFUSE; i++)
        if (givers->axes[i]->repeats)
            return redist_exchange_check(exchange, error);
    return true;
}

struct redist_exchange *redist_exchange_create(int32_t dims, const struct redist_side *givers,
                                               const struct redist_side *receivers,
                                               struct redist_error *error)
{
    struct redist_exchange *exchange = calloc(1, sizeof *exchange);
    if (!exchange) {
        redist_no_memory(error);
        return NULL;
    }
    exchange->dims = dims;
    struct redist_arrangement giving = {0};
    struct redist_arrangement receiving = {0};
    bool done =
        redist_arrange_side(&giving, dims, givers, error) &&
        redist_arrange_side(&receiving, dims, receivers, error) &&
        find_combination(exchange, (const struct redist_side *[]){givers, receivers}, error) &&
        redist_find_bounds(&giving, &receiving, exchange->bounds, error) &&
        resolve_side(exchange, &(struct resolving){&giving, exchange->bounds, REDIST_GIVER, error}) &&
        check_lower_bounds(exchange, givers, error) &&
        resolve_side(exchange, &(struct resolving){&receiving, exchange->bounds, REDIST_RECEIVER, error}) &&
        check_repeats(exchange, error);
    free(giving.placements);
    free(receiving.placements);
    if (done)
        return exchange;
    redist_exchange_free(exchange);
    return NULL;
}

void redist_exchange_free(struct redist_exchange *exchange)
{
    if (!exchange)
        return;
    for (int role = 0; role < 2; role++) {
        struct redist_layout *layout = &exchange->layouts[role];
        for (size_t i = 0; i < layout->axis_count; i++)
            redist_axis_free(layout->axes[i]);
        free(layout->axes);
        free(layout->of_rank);
    }
    free(exchange);
}

int64_t redist_exchange_largest(const struct redist_exchange *exchange)
{
    return exchange->largest;
}

bool redist_exchange_combines(const struct redist_exchange *exchange)
{
    return exchange->combination != REDIST_REFUSE;
}

static void describe(int32_t dims, const struct redist_axis *const axes[],
                     const struct redist_bounds bounds[], struct redist_shape *shape)
{
    *shape = (struct redist_shape){.dims = dims, .has_global = 1};
    for (int32_t dim = 0; dim < dims; dim++) {
        shape->lower[dim] = lower_bound_of(axes[dim], bounds[dim]);
        shape->length[dim] = axes[dim]->list.length;
        shape->global_lower[dim] = bounds[dim].lower;
        shape->global_upper[dim] = bounds[dim].upper;
    }
}

void redist_exchange_shape(const struct redist_exchange *exchange, int32_t receiver,
                           struct redist_shape *shape)
{
    describe(exchange->dims, redist_axes_of(exchange, REDIST_RECEIVER, receiver), exchange->bounds, shape);
}

static struct redist_part *part_of(int32_t dims, const struct redist_axis *const axes[],
                                   const struct redist_bounds bounds[], enum redist_combination combination)
{
    struct redist_part *part = redist_part_create();
    if (!part)
        return NULL;
    part->combination = combination;
    for (int32_t dim = 0; dim < dims; dim++) {
        const struct redist_axis *axis = axes[dim];
        struct redist_rule *rule = &part->rules[dim];
        *rule = (struct redist_rule){.kind = REDIST_LISTED,
                                     .has_bounds = true,
                                     .lower = bounds[dim].lower,
                                     .upper = bounds[dim].upper,
                                     .below = axis->below,
                                     .above = axis->above,
                                     .periodic = axis->periodic};
        for (size_t i = 0; i < axis->list.span_count; i++) {
            const struct redist_span *span = &axis->list.spans[i];
            if (span->use <= REDIST_GHOST && !redist_list_add_from(&rule->added, &axis->list, span)) {
                redist_part_free(part);
                return NULL;
            }
        }
    }
    return part;
}

struct redist_part *redist_exchange_part(const struct redist_exchange *exchange, enum redist_role role,
                                         int32_t rank)
{
    return part_of(exchange->dims, redist_axes_of(exchange, role, rank), exchange->bounds,
                   exchange->layouts[role].combination);
}

static bool adopt_bounds(const struct redist_part *part, int32_t dim, struct redist_bounds bounds,
                         struct redist_error *error)
{
    if (!redist_are_bounds(bounds.lower, bounds.upper))
        return redist_refuse(
            error, "the global bounds %" PRId64 "..%" PRId64 " in dimension %d are reversed, or overflow.",
            bounds.lower, bounds.upper, dim);
    const struct redist_rule *rule = part ? &part->rules[dim] : NULL;
    if (!rule || !rule->has_bounds || (rule->lower == bounds.lower && rule->upper == bounds.upper))
        return true;
    return redist_refuse(error,
                         "the array has the global bounds %" PRId64 "..%" PRId64
                         " in dimension %d, and its part has "
                         "%" PRId64 "..%" PRId64 ". Make them equal.",
                         bounds.lower, bounds.upper, dim, rule->lower, rule->upper);
}

bool redist_share(int32_t dims, const struct redist_side *side, int32_t rank, const int64_t lower[],
                  const int64_t upper[], struct redist_shape *shape, struct redist_part **part,
                  struct redist_error *error)
{
    struct redist_arrangement arrangement;
    struct redist_bounds bounds[REDIST_MAX_DIMS];
    struct redist_axis *axes[REDIST_MAX_DIMS] = {0};
    const struct redist_axis *const *made = (const struct redist_axis *const *)axes;
    const struct redist_part *given = redist_part_at(side, rank);
    struct resolving resolving = {&arrangement, bounds, REDIST_RECEIVER, error};
    bool done = redist_arrange_side(&arrangement, dims, side, error);
    for (int32_t dim = 0; done && dim < dims; dim++) {
        bounds[dim] = (struct redist_bounds){lower[dim], upper[dim]};
        axes[dim] = adopt_bounds(given, dim, bounds[dim], error) ? create_axis(&resolving, rank, dim) : NULL;
        done = axes[dim] != NULL;
    }
    int64_t elements;
    done = done && measure(&resolving, rank, made, &elements);
    if (done)
        describe(dims, made, bounds, shape);
    if (done && part) {
        *part = part_of(dims, made, bounds, given ? given->combination : REDIST_REFUSE);
        done = *part || redist_no_memory(error);
    }
    for (int32_t dim = 0; dim < REDIST_MAX_DIMS; dim++)
        redist_axis_free(axes[dim]);
    free(arrangement.placements);
    return done;
}
