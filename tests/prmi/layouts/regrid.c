/* Makes up weights, and sends fields through any. */
#include "tests/prmi/layouts/regrid.h"

#include <inttypes.h>
#include <math.h>

/* Field f is the first times 2 to the f, and its tangent is minus that, so that all have the same digits. */
enum { FIELDS = 3 };
static const double FILL = -1e20, TOLERANCE = 1e-13;

/* One call. */
struct crossing {
    const struct regridding *regridding;
    struct way way;
    int twins;
    int64_t cells; /* of one field, on this side */
    struct holding own;
    bool is_bare;
    bool has_places; /* with indices, which count if the caller's part has none */
    bool picks;      /* they do */
};

static void draw_holding(struct crossing *crossing, bool has_fields)
{
    const struct regridding *regridding = crossing->regridding;
    const int64_t sources = volume_of(&regridding->source, regridding->source.dims);
    bool *is_land = calloc((size_t)sources, sizeof *is_land);
    struct side sides[2];
    for (int64_t i = 0; i < sources; i++)
        is_land[i] = isnan(regridding->field[i]);
    for (int side = 0; side < 2; side++) {
        const bool is_giver = side != crossing->way.is_back;
        struct grid grid = is_giver ? regridding->source : regridding->target;
        const int32_t span = grid.dims;
        if (has_fields)
            grid.lengths[grid.dims++] = FIELDS;
        sides[side] = draw_side(grid, side);
        sides[side].span = span;
        sides[side].is_land = is_giver && regridding->offers_no_land ? is_land : NULL;
        sides[side].is_sparse = regridding->is_sparse;
        if (regridding->is_sparse || (side && !is_giver && sides[side].kind == DEFAULT))
            sides[side].kind = CELLS;
    }
    crossing->picks = crossing->has_places && !regridding->is_sparse && random_one_in(&shared, 2);
    if (crossing->picks)
        sides[1].kind = DEFAULT;
    crossing->own = holding_of(&sides[is_caller], rank);
    crossing->is_bare = is_bare(&sides[is_caller]);
    if (has_fields)
        PART(setBounds, crossing->own.part, regridding->source.dims, 0, FIELDS - 1);
    free(is_land);
}

static struct sidl__array *make_fields(const struct crossing *crossing, double sign)
{
    struct sidl__array *array = array_of(&crossing->own, NULL, 0);
    for (int64_t i = 0; i < crossing->own.count; i++) {
        const struct element element = crossing->own.elements[i];
        if (element.address != NOWHERE && !element.is_ghost)
            *at(array, i) = sign * ldexp(crossing->regridding->field[element.address % crossing->cells],
                                         (int)(element.address / crossing->cells));
    }
    return array;
}

static uint64_t check_fields(const struct crossing *crossing, struct sidl__array *array, bool is_tangent,
                             bool is_new)
{
    const struct regridding *regridding = crossing->regridding;
    const double fill = regridding->gaps == GAPS_FILLED && !is_tangent ? FILL : 0;
    uint64_t sum = 0;
    require_lengths(array, &crossing->own);
    for (int64_t i = 0; i < crossing->own.count; i++) {
        const struct element element = crossing->own.elements[i];
        const double expected =
            element.address == NOWHERE ? NAN : regridding->expected[element.address % crossing->cells];
        if (isnan(expected)) {
            require_element(
                array, i,
                is_new || (element.address != NOWHERE && regridding->gaps == GAPS_FILLED) ? fill : POISON, 0);
            continue;
        }
        uint64_t bits;
        *at(array, i) =
            ldexp(is_tangent ? 0 - *at(array, i) : *at(array, i), -(int)(element.address / crossing->cells));
        require_element(array, i, expected, TOLERANCE);
        memcpy(&bits, at(array, i), sizeof bits);
        if (!element.is_ghost && element.address < crossing->cells)
            sum += mixed(bits, element.address);
    }
    return sum;
}

static void check(const struct crossing *crossing, const struct call *call, bool is_new)
{
    for (int twin = 0; twin < crossing->twins; twin++) {
        uint64_t sum = check_fields(crossing, call->arrays[twin], twin, is_new);
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, prmi_comm());
        if (rank == 0)
            printf("bits %s %" PRIx64 "\n", crossing->regridding->name, sum);
    }
}

static void set_parts(const struct crossing *crossing)
{
    const struct regridding *regridding = crossing->regridding;
    const bool has_weights = (random_one_in(&shared, 2) || crossing->picks) == is_caller,
               says_gaps = random_one_in(&shared, 2) == is_caller && regridding->gaps != GAPS_REFUSED;
    sidl_prmi_ParallelArrayPart part = crossing->own.part;
    set_bounds(part, gives(crossing->way) ? &regridding->source : &regridding->target);
    if (has_weights)
        PART(setWeights, part, 0, regridding->source.dims, regridding->weights);
    if (says_gaps && regridding->gaps == GAPS_FILLED)
        PART(setFill, part, FILL);
    if (says_gaps && regridding->gaps == GAPS_LEFT)
        PART(allowGaps, part);
    MUST(prmi_set_part(model, "a", has_weights || says_gaps || !crossing->is_bare ? part : NULL, &ex));
}

void regrid(const struct regridding *regridding)
{
    char name[16];
    struct call call = {0};
    struct crossing crossing = {regridding, .way = ways[random_below(&shared, WAYS)]};
    const bool has_fields = random_one_in(&shared, 2),
               goes_into = crossing.way.is_back && random_one_in(&shared, 2);
    crossing.has_places = goes_into && !random_one_in(&shared, 3);
    crossing.twins = 1 + random_one_in(&shared, 3);
    crossing.cells =
        volume_of(gives(crossing.way) ? &regridding->source : &regridding->target, regridding->source.dims);
    draw_holding(&crossing, has_fields);
    set_parts(&crossing);
    for (int twin = 0; twin < crossing.twins; twin++) {
        if (gives(crossing.way)) {
            call.arrays[twin] = make_fields(&crossing, twin ? -1 : 1);
        } else if (goes_into) {
            struct sidl__array *into = array_of(&crossing.own, NULL, 0);
            poison(into);
            if (crossing.has_places) {
                call.places[twin] = (struct prmi_place){into, true};
                continue;
            }
            MUST(prmi_receive_into(model, twin ? "a_tl" : "a", into, &ex));
            sidl__array_deleteRef(into);
        }
    }
    snprintf(name, sizeof name, "%s%d%s", crossing.way.is_back ? "get" : "put", crossing.own.local.dims,
             crossing.twins > 1 ? "_tl" : "");
    make_call(&call, name, crossing.way.mode, NULL);
    if (regridding->gaps != GAPS_REFUSED)
        MUST((void)0);
    if (!gives(crossing.way) && call.arrays[0])
        check(&crossing, &call, !goes_into);
    clear_call(&call);
    clear_holding(&crossing.own);
}

void clear_regridding(struct regridding *regridding)
{
    release(regridding->weights);
    free(regridding->field);
    free(regridding->expected);
}

/* The shares depend on the number of ranks, and the last rank of several has none. */
sidl_prmi_Weights weights_of(const struct link links[], size_t count)
{
    int64_t *targets = calloc(count + 1, sizeof *targets), *sources = calloc(count + 1, sizeof *sources);
    double *values = calloc(count + 1, sizeof *values);
    int32_t own = 0;
    for (size_t i = 0; i < count; i++) {
        if (mixed((uint64_t)size, (int64_t)i) % (uint64_t)(size - (size > 1)) != (uint64_t)rank)
            continue;
        targets[own] = links[i].target;
        sources[own] = links[i].source;
        values[own++] = links[i].weight;
    }
    struct sidl_long__array *ends[] = {longs(own, targets), longs(own, sources)};
    struct sidl_double__array *borrowed =
        sidl_double__array_borrow(values, 1, &(int32_t){0}, &(int32_t){own - 1}, &(int32_t){1});
    sidl_prmi_Weights weights;
    MUST(weights = sidl_prmi_Weights_fromLinks(ends[0], ends[1], borrowed, &ex));
    sidl_long__array_deleteRef(ends[0]);
    sidl_long__array_deleteRef(ends[1]);
    sidl_double__array_deleteRef(borrowed);
    free(targets);
    free(sources);
    free(values);
    return weights;
}

void set_shapes(sidl_prmi_Weights weights, const struct grid *source, const struct grid *target)
{
    struct sidl_long__array *shapes[] = {
        longs(source->dims, (int64_t[]){source->lengths[0], source->lengths[1]}),
        longs(target->dims, (int64_t[]){target->lengths[0], target->lengths[1]})};
    MUST(sidl_prmi_Weights_setShapes(weights, shapes[0], shapes[1], &ex));
    sidl_long__array_deleteRef(shapes[0]);
    sidl_long__array_deleteRef(shapes[1]);
}

struct regridding made_up(const char *name, enum coast coast)
{
    enum { SOURCES = 36 * 18, TARGETS = 20 * 12, EACH = 6 };
    static struct link links[TARGETS * EACH];
    struct regridding made = {name, .source = {2, {36, 18}, {1, 1}}, .target = {2, {20, 12}, {0, -6}},
                              .field = calloc(SOURCES, sizeof(double)),
                              .expected = calloc(TARGETS, sizeof(double))};
    struct random random = {1};
    for (int64_t source = 0; source < SOURCES; source++)
        made.field[source] = coast != NO_LAND && source % 90 < 30 ? NAN : random_fraction(&random) + 1;
    for (int64_t target = 0; target < TARGETS; target++) {
        double sum = 0, total = 0;
        for (struct link *link = &links[target * EACH]; link < &links[(target + 1) * EACH]; link++) {
            const int64_t source = (target * SOURCES / TARGETS + random_between(&random, 0, 7)) % SOURCES;
            const bool is_land = isnan(made.field[source]);
            *link = (struct link){target, source,
                                  is_land && coast == UNLINKED_LAND ? 0 : random_fraction(&random)};
            sum += is_land ? 0 : link->weight * made.field[source];
            total += is_land ? 0 : link->weight;
        }
        made.expected[target] = total == 0 ? NAN : coast == LINKED_LAND ? sum / total : sum;
    }
    made.weights = weights_of(links, sizeof links / sizeof *links);
    set_shapes(made.weights, &made.source, &made.target);
    return made;
}
