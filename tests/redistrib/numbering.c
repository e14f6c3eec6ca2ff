/* What the bounds of the givers' arrays mean, and parts that are joined. */
#include <stdio.h>
#include <string.h>

#include "redistrib/exchange/rehearsal.h"
#include "tests/support/random.h"
#include "tests/support/runner.h"

enum { MOST_RANKS = 6 };

static struct redist_error error;

enum style { BY_LIBRARY, BY_GLOBAL_INDICES, FROM_ORIGIN, RAW, STYLES };

/* A side with two dimensions, of which the first is dealt and the second is whole. */
struct givers {
    struct redist_part *parts[MOST_RANKS];
    struct redist_shape shapes[MOST_RANKS];
    struct redist_side side;
    int64_t lower[2], upper[2];
    int32_t below[2];
    bool has_ghosts;
};

static void draw_parts(struct givers *givers, enum style style, struct random *random)
{
    const int32_t ranks = (int32_t)random_between(random, 1, MOST_RANKS);
    const int64_t length = random_between(random, 2, 5);
    const enum redist_kind kind = random_one_in(random, 2) ? REDIST_BLOCKS : REDIST_LENGTH;
    *givers =
        (struct givers){.side = {{.callee = random_one_in(random, 2), ranks, 2, .unnumbered = style == RAW},
                                 .parts = givers->parts},
                        .has_ghosts = random_one_in(random, 3)};
    for (int dim = 0; dim < 2; dim++) {
        givers->lower[dim] = style == RAW ? 0 : random_between(random, 0, style == FROM_ORIGIN ? 1 : 5);
        givers->upper[dim] = givers->lower[dim] + length * (dim ? 1 : ranks) - 1;
        givers->below[dim] = (int32_t)random_between(random, 0, 2);
    }
    for (int32_t rank = 0; rank < ranks; rank++) {
        struct redist_part *part = givers->parts[rank] = redist_part_create();
        const struct redist_indices ghosts = {givers->lower, givers->has_ghosts, 1, true};
        CU_ASSERT_FATAL(redist_part_set(part, 0, kind, length, &error) &&
                        redist_part_set(part, 1, REDIST_ALL, 0, &error) &&
                        redist_part_add_indices(part, 0, &ghosts, &error) &&
                        redist_part_set_halo(part, 0, givers->below[0], 1, &error) &&
                        redist_part_set_halo(part, 1, givers->below[1], 0, &error));
    }
    for (int32_t rank = 0; rank < ranks; rank++) {
        struct redist_shape *shape = &givers->shapes[rank];
        CU_ASSERT_FATAL(
            redist_rehearse_share(&givers->side, rank, givers->lower, givers->upper, shape, NULL, &error));
        shape->has_global = false;
        for (int dim = 0; dim < 2 && style != BY_LIBRARY; dim++)
            shape->lower[dim] =
                givers->lower[dim] +
                (style == BY_GLOBAL_INDICES ? (dim ? 0 : rank * length) - givers->below[dim] : 0);
    }
    givers->side.shapes = givers->shapes;
}

/* False if the givers are refused. */
static bool receive(int32_t dims, const struct redist_side *givers, struct redist_shape *whole)
{
    const struct redist_side sides[] = {
        *givers, {.common = {.callee = !givers->common.callee, 1, dims, REDIST_EVERYTHING}}};
    struct redist_rehearsal rehearsal;
    const bool is_sound = redist_rehearse(&rehearsal, sides, &error);
    if (is_sound)
        *whole = *redist_plan_shape(rehearsal.plans[REDIST_RECEIVER][0]);
    redist_rehearsal_clear(&rehearsal);
    return is_sound;
}

TEST(a_halo_never_renumbers_the_global_array)
{
    struct random random = random_start();
    for (int round = 0; round < 4000; round++) {
        const enum style style = (enum style)(round % STYLES);
        struct givers givers;
        struct redist_shape whole;
        draw_parts(&givers, style, &random);
        /* Ghosts make the library start all ranks' arrays alike, as a user does who numbers them locally. */
        const bool looks_local = style != BY_GLOBAL_INDICES && givers.has_ghosts;
        if (receive(2, &givers.side, &whole)) {
            CU_ASSERT_FATAL(memcmp(whole.global_lower, givers.lower, sizeof givers.lower) == 0);
            CU_ASSERT_FATAL(memcmp(whole.global_upper, givers.upper, sizeof givers.upper) == 0);
        } else {
            CU_ASSERT_FATAL(strstr(error.text, "setBounds") != NULL);
            CU_ASSERT_FATAL(style != RAW && (givers.side.common.ranks == 1 || looks_local));
        }
        for (int32_t rank = 0; rank < givers.side.common.ranks; rank++)
            redist_part_release(givers.parts[rank]);
    }
}

/* Three ranks without parts give that many elements each. */
static bool accepts(int64_t deal, const int64_t lowers[3], const int64_t lengths[3],
                    const int64_t *global_lower)
{
    struct redist_shape shapes[3];
    struct redist_shape whole;
    for (int rank = 0; rank < 3; rank++) {
        shapes[rank] =
            (struct redist_shape){1, global_lower != NULL, {lowers[rank]}, .length = {lengths[rank]}};
        shapes[rank].global_lower[0] = global_lower ? *global_lower : 0;
        shapes[rank].global_upper[0] =
            shapes[rank].global_lower[0] + lengths[0] + lengths[1] + lengths[2] - 1;
    }
    if (receive(1, &(struct redist_side){{.callee = true, 3, 1, REDIST_DEALT, {deal}}, NULL, shapes}, &whole))
        return true;
    CU_ASSERT(strstr(error.text, "but the layout gives that rank") != NULL);
    return false;
}

TEST(lower_bounds_that_differ_must_agree_with_the_layout)
{
    const int64_t fours[] = {4, 4, 4}, zero = 0, far = INT32_MAX - 5;
    CU_ASSERT(accepts(REDIST_BLOCK, (int64_t[]){1, 5, 9}, fours, NULL));
    CU_ASSERT(accepts(REDIST_BLOCK, (int64_t[]){7, 7, 7}, fours, &zero));
    CU_ASSERT(accepts(REDIST_BLOCK, (int64_t[]){0, 1, -9}, (int64_t[]){1, 1, 0}, NULL));
    CU_ASSERT(accepts(REDIST_BLOCK, (int64_t[]){far, 0, 0}, fours, &far));
    CU_ASSERT(accepts(2, (int64_t[]){0, 2, 4}, fours, NULL));
    CU_ASSERT(accepts(2, (int64_t[]){0, 0, 4}, (int64_t[]){4, 3, 2}, NULL));
    CU_ASSERT(!accepts(REDIST_BLOCK, (int64_t[]){8, 4, 0}, fours, NULL));
    CU_ASSERT(!accepts(REDIST_BLOCK, (int64_t[]){0, 4, 9}, fours, NULL));
    CU_ASSERT(!accepts(REDIST_BLOCK, (int64_t[]){1, 5, 9}, fours, &zero));
    CU_ASSERT(!accepts(1, (int64_t[]){0, 4, 8}, fours, NULL));
}

enum setting { INDICES, BOUNDS, HALO, GRID, COMBINE, SETTINGS };

static struct redist_part *part_with(enum setting setting, int32_t dim, int32_t value)
{
    struct redist_part *part = redist_part_create();
    CU_ASSERT(setting != INDICES || redist_part_add_range(part, dim, value, value, 1, &error));
    CU_ASSERT(setting != BOUNDS || redist_part_set_bounds(part, dim, 0, value, &error));
    CU_ASSERT(setting != HALO || redist_part_set_halo(part, dim, 0, value, &error));
    CU_ASSERT(setting != GRID || redist_part_set_grid(part, dim, value, &error));
    if (setting == COMBINE)
        redist_part_set_combination(part, (enum redist_combination)value);
    return part;
}

TEST(parts_join_unless_one_would_undo_the_other)
{
    for (int trial = 0; trial < SETTINGS * SETTINGS * 4; trial++) {
        const enum setting first = (enum setting)(trial / 4 % SETTINGS),
                           second = (enum setting)(trial / 4 / SETTINGS);
        const bool same_dim = trial & 1, same_value = trial & 2;
        struct redist_part *part = part_with(first, 1, 1),
                           *other = part_with(second, same_dim, 2 - same_value);
        const bool conflicts =
            first == second && (same_dim || first == COMBINE) && (!same_value || first == INDICES);
        CU_ASSERT(redist_part_join(part, other, &error) == !conflicts);
        CU_ASSERT(!conflicts || strstr(error.text, "two parts"));
        redist_part_release(part);
        redist_part_release(other);
    }
}
