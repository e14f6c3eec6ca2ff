/* Scenes of seeded layouts, against brute force. */
#include <math.h>

#include "tests/prmi/layouts/holding.h"

enum direction { IN, OUT, INOUT, LIKE, DIRECTIONS };
enum gaps { REFUSE, FILL, ALLOW, GAP_RULES };

/* An element has its address plus one of these. */
static const double THERE = 0.5, BACK = 1e7, TANGENT = 2e7;

/* One call, as both sides have drawn it. */
struct trial {
    enum direction direction;
    enum mode mode;
    enum gaps gaps;
    double fill;
    bool has_tangent;
    bool goes_into;               /* a result goes into the caller's array, and comes from prmi_new_array */
    bool has_places, has_indices; /* and does so as a binding's does */
    bool combines;                /* several ranks may offer an element */

    struct side sides[2]; /* the callee's, and the caller's */
    struct holding own;
    bool *is_offered; /* by the other side */
};

static struct trial *present;

/* `first` is what was added to the addresses. `before` has what the array had, or is NULL if it is new. */
static void require_received(const struct trial *trial, const struct sidl__array *array, double first,
                             const struct sidl__array *before)
{
    const double fill = trial->gaps == FILL && first < TANGENT ? trial->fill : 0;
    require_lengths(array, &trial->own);
    for (int64_t i = 0; i < trial->own.count; i++) {
        const int64_t address = trial->own.elements[i].address;
        const bool is_left = before && (address == NOWHERE || trial->gaps == ALLOW);
        const bool has_come = address != NOWHERE && trial->is_offered[address];
        require_element(array, i, has_come ? first + (double)address : is_left ? *at(before, i) : fill, 0);
    }
}

static void give_back(const struct trial *trial, struct sidl__array **array, double first)
{
    struct sidl__array *values = array_of(&trial->own, NULL, first);
    if (!*array) {
        *array = values;
        return;
    }
    require_lengths(*array, &trial->own);
    for (int64_t i = 0; i < trial->own.count; i++)
        *at(*array, i) = *at(values, i);
    sidl__array_deleteRef(values);
}

static struct sidl__array *new_share(const struct trial *trial, const char *name)
{
    const struct grid *grid = &trial->sides->grid;
    int64_t lower[MOST_DIMS], upper[MOST_DIMS];
    for (int32_t dim = 0; dim < grid->dims; dim++) {
        lower[dim] = grid->lower[dim];
        upper[dim] = lower[dim] + grid->lengths[dim] - 1;
    }
    struct sidl__array *array;
    MUST(array = prmi_new_array(name, lower, upper, &ex));
    return array;
}

static void require_part(const struct trial *trial, const char *name)
{
    const struct grid *grid = &trial->sides->grid;
    sidl_prmi_ParallelArrayPart part;
    MUST(part = prmi_get_part(name, &ex));
    for (int32_t dim = 0; dim < grid->dims; dim++) {
        REQUIRE(sidl_prmi_ParallelArrayPart_getLower(part, dim, &ex) == grid->lower[dim]);
        REQUIRE(trial->own.count == 0 ||
                sidl_prmi_ParallelArrayPart_getLength(part, dim, &ex) == trial->own.local.lengths[dim]);
    }
    release(part);
}

static void run_trial(struct sidl__array *arrays[])
{
    static const int64_t unknown[MOST_DIMS];
    for (int twin = 0; twin <= present->has_tangent; twin++) {
        if (present->direction != OUT)
            require_received(present, arrays[twin], THERE + twin * TANGENT, NULL);
        else if (present->goes_into)
            arrays[twin] = new_share(present, twin ? "a_tl" : "a");
        if (present->direction == OUT || present->direction == INOUT)
            give_back(present, &arrays[twin], BACK + twin * TANGENT);
    }
    if (present->direction != OUT || present->goes_into)
        require_part(present, "a");
    if (present->direction != LIKE)
        return;
    require_received(present, arrays[1], -THERE, NULL);
    MUST(arrays[2] = prmi_new_array("c", unknown, unknown, &ex));
    give_back(present, &arrays[2], BACK);
    require_part(present, "b");
    require_part(present, "c");
}

static void say_gaps(const struct trial *trial, sidl_prmi_ParallelArrayPart part)
{
    if (trial->gaps == FILL)
        PART(setFill, part, trial->fill);
    else if (trial->gaps == ALLOW)
        PART(allowGaps, part);
}

/* The caller, the callee or both. */
static bool is_said_here(void)
{
    return random_below(&shared, 3) != is_caller;
}

static void take_sides(struct trial *trial)
{
    trial->own = holding_of(&trial->sides[is_caller], rank);
    trial->is_offered = find_held(&trial->sides[!is_caller], false);
}

static void clear_trial(struct trial *trial)
{
    clear_holding(&trial->own);
    free(trial->is_offered);
}

static void draw_trial(struct trial *trial, struct grid grid, bool is_irregular)
{
    trial->direction = (enum direction)random_below(&shared, DIRECTIONS);
    trial->mode = (enum mode)random_below(&shared, trial->direction == IN ? MODES : ONEWAY);
    trial->gaps = (enum gaps)random_below(&shared, GAP_RULES);
    trial->fill = random_one_in(&shared, 3) ? NAN : -9.5;
    trial->has_tangent = trial->direction != LIKE && random_one_in(&shared, 4);
    trial->goes_into = random_one_in(&shared, 2);
    trial->has_places = trial->goes_into && !random_one_in(&shared, 3);
    trial->has_indices = trial->has_places && random_one_in(&shared, 2);
    trial->combines = trial->direction != LIKE && random_one_in(&shared, 5);
    for (int side = 0; side < 2; side++) {
        struct side *drawn = &trial->sides[side];
        *drawn = draw_side(grid, side);
        drawn->overlaps = trial->direction == (side ? OUT : IN) || trial->combines;
        drawn->has_holes = random_one_in(&shared, trial->gaps == REFUSE && !drawn->overlaps ? 5 : 2);
        if ((is_irregular && drawn->kind < INDICES) || (trial->combines && drawn->kind == DEFAULT))
            drawn->kind = (enum kind)random_between(&shared, HALO, CELLS);
    }
    /* Blocks that only the bounds of the places tell of. A mask of their shape needs them when it is sent. */
    if (trial->has_indices && trial->direction == OUT && !trial->combines && !is_irregular &&
        !random_one_in(&shared, 3)) {
        trial->sides[1].kind = DEFAULT;
        trial->sides[1].overlaps = false;
        trial->sides[1].has_holes &= trial->mode == SYNCHRONOUS;
    }
    take_sides(trial);
}

static bool has_gap(const struct side *giver, const struct side *receiver)
{
    bool *is_offered = find_held(giver, false), *is_wanted = find_held(receiver, true), has_any = false;
    for (int64_t address = volume_of(&giver->grid, giver->grid.dims); address-- > 0;)
        has_any |= is_wanted[address] && !is_offered[address];
    free(is_offered);
    free(is_wanted);
    return has_any;
}

static bool is_refused(const struct trial *trial)
{
    return trial->gaps == REFUSE &&
           ((trial->direction != OUT && has_gap(&trial->sides[1], &trial->sides[0])) ||
            (trial->direction != IN && has_gap(&trial->sides[0], &trial->sides[1])));
}

static void set_parts(const struct trial *trial)
{
    const bool says_gaps = is_said_here() && trial->gaps != REFUSE;
    if (is_said_here() || is_bare(&trial->sides[0]) || is_bare(&trial->sides[1]))
        set_bounds(trial->own.part, &trial->sides->grid);
    if (is_said_here() && trial->combines)
        PART(setCombine, trial->own.part, sidl_prmi_Combine_first);
    if (says_gaps)
        say_gaps(trial, trial->own.part);
    MUST(prmi_set_part(model, "a", says_gaps || !is_bare(&trial->sides[is_caller]) ? trial->own.part : NULL,
                       &ex));
    if (trial->direction != LIKE)
        return;
    sidl_prmi_ParallelArrayPart part = new_part();
    say_gaps(trial, part);
    MUST(prmi_set_part(model, "b", says_gaps ? part : NULL, &ex));
    MUST(prmi_set_part(model, "c", says_gaps ? part : NULL, &ex));
    release(part);
}

static const char *name_of(const struct trial *trial)
{
    static const char *const verbs[] = {"put", "get", "turn", "alike"};
    static char name[32];
    snprintf(name, sizeof name, "%s%d%s", verbs[trial->direction], trial->sides->grid.dims,
             trial->has_tangent ? "_tl" : "");
    return name;
}

/* Makes a caller's arrays, and in `before` what its results are to find in theirs. */
static void prepare_call(const struct trial *trial, struct call *call, struct call *before)
{
    for (int twin = 0; twin <= trial->has_tangent; twin++) {
        if (trial->direction != OUT)
            call->arrays[twin] = array_of(&trial->own, NULL, THERE + twin * TANGENT);
        if (trial->direction == INOUT || (trial->direction != IN && trial->goes_into))
            before->arrays[twin] = array_of(&trial->own, NULL, THERE + twin * TANGENT);
        if (!before->arrays[twin] || (trial->direction == INOUT && !trial->has_places))
            continue;
        struct sidl__array *into = array_of(&trial->own, NULL, THERE + twin * TANGENT);
        if (trial->has_places) {
            call->places[trial->direction == LIKE ? 2 : twin] = (struct prmi_place){into, trial->has_indices};
            continue;
        }
        MUST(prmi_receive_into(model, trial->direction == LIKE ? "c" : twin ? "a_tl" : "a", into, &ex));
        sidl__array_deleteRef(into);
    }
    if (trial->direction == LIKE)
        call->arrays[1] = array_of(&trial->own, NULL, -THERE);
}

static void require_results(const struct trial *trial, const struct call *call, const struct call *before)
{
    for (int twin = 0; twin <= trial->has_tangent && trial->direction != IN; twin++) {
        const int index = trial->direction == LIKE ? 2 : twin;
        REQUIRE(!trial->has_places || call->arrays[index] == call->places[index].array);
        require_received(trial, call->arrays[index], BACK + twin * TANGENT, before->arrays[twin]);
    }
}

static void try(struct grid grid, bool is_irregular)
{
    struct trial trial;
    struct call call = {0}, before = {0};
    draw_trial(&trial, grid, is_irregular);
    if (setting("SCENES_VERBOSE", 0) && is_caller && rank == 0)
        printf(
            "%s in mode %d, of %d x %d x %d, from kind %d to %d, gaps %d, into %d, places %d, indices %d\n",
            name_of(&trial), trial.mode, grid.lengths[0], grid.lengths[1], grid.lengths[2],
            trial.sides[1].kind, trial.sides[0].kind, trial.gaps, trial.goes_into, trial.has_places,
            trial.has_indices);
    const bool raises = is_refused(&trial);
    set_parts(&trial);
    present = &trial;
    if (is_caller)
        prepare_call(&trial, &call, &before);
    make_call(&call, name_of(&trial), trial.mode, run_trial);
    if (is_caller && raises)
        REFUSED("rank offers", (void)0);
    else if (is_caller)
        MUST(ex ? (void)0 : require_results(&trial, &call, &before));
    present = NULL;
    clear_call(&call);
    clear_call(&before);
    clear_trial(&trial);
}

static struct grid draw_grid(void)
{
    struct grid grid = {.dims = (int32_t)random_between(&shared, 1, MOST_DIMS)};
    for (int32_t dim = 0; dim < grid.dims; dim++) {
        grid.lengths[dim] = (int32_t)random_between(&shared, 2, 40 / grid.dims);
        grid.lower[dim] = (int32_t)random_between(&shared, -2, 2);
    }
    return grid;
}

SCENE(random_layouts_agree_with_brute_force)
{
    for (long left = setting("SCENES_TRIALS", 60); left > 0; left--)
        try(draw_grid(), false);
}

/* Each rank has more than 16384 entries, from which on a step of a planning gets a thread. */
SCENE(random_large_layouts_are_planned_on_threads)
{
    const int32_t entries = 22000 * (callers > callees ? callers : callees);
    for (long left = setting("SCENES_TRIALS", 60) / 30; left > 0; left--)
        try(left % 2 ? (struct grid){1, {entries}, {1}} : (struct grid){2, {entries / 100, 100}, {0, -5}},
            true);
}

/* A run of calls in which any layout of the caller's fits any of the callee's. */
enum { RUN = 24 };
static struct trial run[RUN + 1];

static void set_part_of(const struct trial *trial)
{
    set_bounds(trial->own.part, &trial->sides->grid);
    say_gaps(trial, trial->own.part);
    MUST(prmi_set_part(model, "a", trial->own.part, &ex));
}

static bool changes(const struct trial *trial)
{
    return trial == run || trial->sides[is_caller].seed != trial[-1].sides[is_caller].seed;
}

static void run_next(struct sidl__array *arrays[])
{
    run_trial(arrays);
    if (changes(++present))
        set_part_of(present);
}

/* A part that a method sets holds for its results, so only a method without any sets one. */
static void draw_run(struct grid grid)
{
    for (struct trial *trial = run; trial <= run + RUN; trial++) {
        const enum direction direction =
            random_one_in(&shared, 2) ? IN : (enum direction)random_below(&shared, LIKE);
        *trial = (struct trial){
            direction, direction == IN && !random_one_in(&shared, 3) ? ONEWAY : NONBLOCKING, FILL, .fill = 3};
        trial->goes_into = random_one_in(&shared, 2);
        trial->has_places = trial->has_indices = trial->goes_into && random_one_in(&shared, 2);
        for (int side = 0; side < 2; side++) {
            trial->sides[side] = draw_side(grid, side);
            trial->sides[side].has_holes = random_one_in(&shared, 2);
            if (trial->sides[side].kind == DEFAULT)
                trial->sides[side].kind = BOXES;
            if (trial > run && (random_one_in(&shared, 2) || (side == 0 && trial[-1].direction != IN)))
                trial->sides[side] = trial[-1].sides[side];
        }
        take_sides(trial);
    }
}

static void make_run(void)
{
    struct call calls[RUN] = {0}, before[RUN] = {0};
    for (size_t i = 0; i < RUN; i++) {
        if (changes(&run[i]))
            set_part_of(&run[i]);
        prepare_call(&run[i], &calls[i], &before[i]);
        MUST(begin_call(&calls[i], name_of(&run[i]), run[i].mode));
        if (run[i].direction == IN)
            poison(calls[i].arrays[0]);
    }
    for (size_t i = 0; i < RUN; i++) {
        MUST(end_call(&calls[i]));
        require_results(&run[i], &calls[i], &before[i]);
        clear_call(&calls[i]);
        clear_call(&before[i]);
    }
    MUST(prmi_flush(model, &ex));
}

SCENE(random_parts_change_on_both_sides_while_calls_are_on_their_way)
{
    for (long left = setting("SCENES_TRIALS", 60) / 30; left > 0; left--) {
        draw_run(left % 3 == 0 ? (struct grid){1, {20000}, {0}} : draw_grid());
        if (!is_caller)
            set_part_of(run);
        meet();
        present = run;
        body = run_next;
        if (is_caller)
            make_run();
        meet();
        REQUIRE(is_caller || present == run + RUN);
        for (size_t i = 0; i <= RUN; i++)
            clear_trial(&run[i]);
    }
}
