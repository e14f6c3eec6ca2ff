/* Draws what a rank holds in a dimension that has no boxes or cells. */
#include <stdlib.h>

#include "tests/redistrib/scene/drawing.h"
#include "tests/support/require.h"

/* Those up to RANGE are one range, and so can have a halo. */
enum how { WHOLE, BLOCK, UNEVEN, RAGGED, RANGE, CYCLIC, STRIDED, RUNS, SHUFFLED, HOWS };

struct strand {
    struct drawing *drawing;
    const struct scale *scale;
    enum how how;
    int64_t size;     /* of a cycle's blocks */
    int64_t *indices; /* that it owns */
    int64_t count;
    struct factor factor;
};

static struct redist_error error;

static bool can_have(const struct strand *strand, enum how how)
{
    const struct drawing *drawing = strand->drawing;
    if (scale_is_sparse(strand->scale))
        return how >= RUNS;
    if (drawing->manner == BY_OWN_BOUNDS)
        return how == RANGE;
    if (how == RAGGED)
        return drawing->across == drawing->side->common.ranks && drawing->across > 1 &&
               (drawing->scene->is_stated || strand->scale->lower == 0);
    if (drawing->manner == BY_DEFAULT)
        return how == BLOCK || how == CYCLIC || (how == WHOLE && drawing->across == 1);
    return true;
}

static enum how draw_how(const struct strand *strand)
{
    struct drawing *drawing = strand->drawing;
    if (has_repeats(drawing) && drawing->side->has_rules && random_one_in(&drawing->shared, 2))
        return random_one_in(&drawing->shared, 2) ? RUNS : SHUFFLED;
    if (drawing->across == 1 && can_have(strand, WHOLE) && random_one_in(&drawing->shared, 2))
        return WHOLE;
    for (;;) {
        const enum how how = (enum how)random_below(&drawing->shared, HOWS);
        if (can_have(strand, how) && (how != WHOLE || random_one_in(&drawing->shared, 3)))
            return how;
    }
}

static void own(struct strand *strand, int64_t number)
{
    strand->indices[strand->count++] = strand->scale->lower + scale_offset(strand->scale, number);
}

static void own_uneven(struct strand *strand)
{
    struct drawing *drawing = strand->drawing;
    const int64_t count = strand->scale->count;
    for (int64_t coordinate = 0, number = 0; coordinate < drawing->across; coordinate++) {
        const int64_t length = random_between(&drawing->shared, 0, 2 * count / drawing->across + 1);
        const int64_t end = coordinate + 1 < drawing->across ? redist_min(number + length, count) : count;
        for (; number < end; number++)
            if (coordinate == drawing->coordinate)
                own(strand, number);
    }
}

/* Now and then a run goes to nobody, or to a rank too many. */
static void own_runs(struct strand *strand)
{
    struct drawing *drawing = strand->drawing;
    struct random *shared = &drawing->shared;
    const int64_t longest = strand->how == SHUFFLED ? 1 : INT64_C(2) << random_below(shared, 7);
    const bool is_spoilt = random_one_in(shared, drawing->role == REDIST_GIVER ? 6 : 2);
    for (int64_t first = 0, end; first < strand->scale->count; first = end) {
        end = redist_min(first + random_between(shared, 1, longest), strand->scale->count);
        const bool is_odd = is_spoilt && random_one_in(shared, 10);
        const bool repeats = has_repeats(drawing) && random_one_in(shared, 3);
        for (int copies = repeats                                                 ? 2
                          : !is_odd                                               ? 1
                          : drawing->scene->is_stated && random_one_in(shared, 2) ? 0
                                                                                  : 2;
             copies > 0; copies--)
            if (random_between(shared, 0, drawing->across - 1) == drawing->coordinate)
                for (int64_t number = first; number < end; number++)
                    own(strand, number);
    }
    if (strand->how == SHUFFLED && !random_one_in(drawing->own, 4))
        random_shuffle(drawing->own, strand->indices, (size_t)strand->count, sizeof *strand->indices);
}

static void find_owned(struct strand *strand)
{
    struct drawing *drawing = strand->drawing;
    const int64_t count = strand->scale->count;
    const bool is_block = strand->how == BLOCK || (strand->how == RAGGED && drawing->role == REDIST_RECEIVER);
    const int64_t size = is_block                ? (count - 1) / drawing->across + 1
                         : strand->how == CYCLIC ? strand->size
                                                 : 1;
    const bool descends = strand->how == STRIDED && random_one_in(drawing->own, 2);
    if (strand->how >= RUNS)
        own_runs(strand);
    else if (!is_block && strand->how >= UNEVEN && strand->how <= RANGE)
        own_uneven(strand);
    else
        for (int64_t k = 0; k < count; k++) {
            const int64_t number = descends ? count - 1 - k : k;
            if (strand->how == WHOLE || number / size % drawing->across == drawing->coordinate)
                own(strand, number);
        }
}

static void list_indices(const struct strand *strand, struct redist_part *part, int32_t dim)
{
    const int64_t *indices = strand->indices;
    if (random_one_in(strand->drawing->own, 2)) {
        REQUIRE(redist_part_add_indices(part, dim, &(struct redist_indices){indices, strand->count, 1, false},
                                        &error));
        return;
    }
    for (int64_t first = 0, last; first < strand->count; first = last + 1) {
        const bool has_next = first + 1 < strand->count && indices[first + 1] != indices[first];
        const int64_t step = has_next ? indices[first + 1] - indices[first] : 1;
        for (last = first; last + 1 < strand->count && indices[last + 1] - indices[last] == step;)
            last++;
        REQUIRE(redist_part_add_range(part, dim, indices[first], indices[last], step, &error));
    }
}

static void say_by_part(const struct strand *strand, int32_t dim)
{
    static const enum redist_kind kinds[] = {REDIST_ALL,    REDIST_BLOCKS, REDIST_LENGTH,
                                             REDIST_RAGGED, REDIST_LISTED, REDIST_CYCLIC};
    const struct drawing *drawing = strand->drawing;
    struct redist_part *part = part_of(drawing->holder);
    const enum redist_kind kind = strand->how <= CYCLIC ? kinds[strand->how] : REDIST_LISTED;
    REQUIRE(redist_part_set(part, dim, kind, strand->how == CYCLIC ? strand->size : strand->count, &error));
    if (kind == REDIST_LISTED)
        list_indices(strand, part, dim);
}

static void say_by_default(const struct strand *strand, int32_t dim)
{
    struct redist_member *common = &strand->drawing->side->common;
    common->grid[dim] = strand->drawing->across;
    common->deal[dim] = strand->how == CYCLIC   ? strand->size
                        : strand->how == BLOCK  ? REDIST_BLOCK
                        : strand->how == RAGGED ? REDIST_RECORDS
                                                : REDIST_WHOLE;
}

static void append(struct strand *strand, int64_t index, bool is_copy, bool is_periodic)
{
    struct factor *factor = &strand->factor;
    const int64_t extent = strand->scale->extent;
    int64_t offset = index - strand->scale->lower;
    if (is_periodic)
        offset = (offset % extent + extent) % extent;
    REQUIRE(redist_reserve(&factor->each, &factor->capacity, factor->count + 1, sizeof *factor->each));
    factor->each[factor->count++] =
        (struct element){offset >= 0 && offset < extent ? offset * strand->scale->pitch : -1, is_copy, false};
}

static void append_with_halo(struct strand *strand, int32_t dim, bool has_halo)
{
    struct drawing *drawing = strand->drawing;
    const int32_t below = has_halo ? (int32_t)random_below(&drawing->shared, 3) : 0;
    const int32_t above = has_halo ? (int32_t)random_below(&drawing->shared, 4) : 0;
    const bool is_periodic = has_halo && random_one_in(&drawing->shared, 2);
    REQUIRE(!has_halo || redist_part_set_halo(drawing->holder->part, dim, below, above, &error));
    REQUIRE(!is_periodic || redist_part_set_periodic(drawing->holder->part, dim, &error));
    for (int64_t k = -below; strand->count > 0 && k < strand->count + above; k++) {
        const bool is_halo = k < 0 || k >= strand->count;
        append(strand, is_halo ? strand->indices[0] + k : strand->indices[k], is_halo, is_periodic);
    }
}

static void append_ghosts(struct strand *strand, int32_t dim)
{
    const struct drawing *drawing = strand->drawing;
    const struct scale *scale = strand->scale;
    int64_t ghosts[3];
    const int64_t count = scale->count ? random_between(drawing->own, 0, 3) : 0;
    for (int64_t k = 0; k < count; k++) {
        ghosts[k] = scale->lower + scale_offset(scale, random_between(drawing->own, 0, scale->count - 1));
        append(strand, ghosts[k], true, false);
    }
    REQUIRE(redist_part_add_indices(drawing->holder->part, dim,
                                    &(struct redist_indices){ghosts, count, 1, true}, &error));
}

struct factor draw_strand(struct drawing *drawing)
{
    const int32_t dim = drawing->dims.first;
    const struct scale *scale = &drawing->side->scales[dim];
    const bool has_rules = drawing->side->has_rules;
    struct strand strand = {drawing, scale,
                            .indices = malloc((size_t)(2 * scale->count + 1) * sizeof(int64_t))};
    strand.how = draw_how(&strand);
    strand.size = random_between(&drawing->shared, 1, random_one_in(&drawing->shared, 3) ? 40 : 3);
    const bool has_halo = random_one_in(&drawing->shared, 3) && has_rules && strand.how <= RANGE &&
                          (drawing->scene->is_stated || drawing->role == REDIST_RECEIVER);
    const bool has_ghosts = random_one_in(&drawing->shared, 6) && has_rules;
    const bool is_implied = strand.how == WHOLE && drawing->manner != BY_PARTS && !has_ghosts;
    find_owned(&strand);
    if (!has_rules)
        say_by_default(&strand, dim);
    else if (!is_implied || has_halo)
        say_by_part(&strand, dim);
    append_with_halo(&strand, dim, has_halo);
    if (has_ghosts)
        append_ghosts(&strand, dim);
    drawing->holder->shape.lower[dim] =
        drawing->manner == BY_OWN_BOUNDS && strand.count ? strand.indices[0] : scale->lower;
    drawing->holder->shape.length[dim] = (int64_t)strand.factor.count;
    free(strand.indices);
    return strand.factor;
}
