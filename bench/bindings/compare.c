/* Calls from and into Fortran and C++, beside the same calls from C into C. One caller and one callee. */
#include <string.h>

#include "bench/bindings/callers.h"
#include "bench/bindings/in_c.h"
#include "bench/memory.h"
#include "bench/world.h"
#include "work_InC.h"
#include "work_InCxx.h"
#include "work_InFortran.h"

/* Samples differ threefold, and the targets allow a twentieth. */
enum { ROUNDS = 151 };
enum { EMPTY_CALLS = 5000, ARRAY_CALLS = 3, ROWS = 4096, COLUMNS = 2048 };
/* While the clock runs, a method looks only at every 256th row and column. */
enum { GLANCE = 256 };

static work_Target as_target(void *object, const sidl_BaseInterface *failure)
{
    must(*failure);
    sidl_BaseInterface ex;
    work_Target target = work_Target__cast(object, &ex);
    must(ex);
    sidl_BaseInterface_deleteRef(object, &ex);
    return target;
}

#define CREATOR(function, class)                                                                             \
    static work_Target function(void)                                                                        \
    {                                                                                                        \
        sidl_BaseInterface ex;                                                                               \
        return as_target(class##__create(&ex), &ex);                                                         \
    }
CREATOR(create_in_c, work_InC)
#ifdef HAVE_FORTRAN
CREATOR(create_in_fortran, work_InFortran)
#endif
#ifdef HAVE_CXX
CREATOR(create_in_cxx, work_InCxx)
#endif

/* C comes first. */
static const struct language {
    const char *from, *into; /* the names of its ways */
    work_Target (*create)(void);
    nop_calls *nop;
    take_call *take;
    make_call *make;
} LANGUAGES[] = {
    {"c", "c", create_in_c, nop_from_c, take_from_c, make_from_c},
#ifdef HAVE_FORTRAN
    {"from-fortran", "into-fortran", create_in_fortran, nop_from_fortran, take_from_fortran,
     make_from_fortran},
#endif
#ifdef HAVE_CXX
    {"from-cxx", "into-cxx", create_in_cxx, nop_from_cxx, take_from_cxx, make_from_cxx},
#endif
};
enum { LANGUAGE_COUNT = sizeof LANGUAGES / sizeof *LANGUAGES };

/* A way's state. All share one matrix, and those into C one proxy. */
struct pairing {
    const struct language *caller;
    work_Target target;
    struct matrix *matrix;
};

static void serve(const struct world *world, const struct pairing *pairing, int calls)
{
    sidl_BaseInterface ex = NULL;
    if (!world->is_caller)
        prmi_serve_calls(pairing->target, calls, &ex);
    must(ex);
}

static void call_nop(const struct world *world, void *state)
{
    const struct pairing *pairing = state;
    if (world->is_caller)
        pairing->caller->nop(pairing->target, EMPTY_CALLS);
    serve(world, pairing, EMPTY_CALLS);
}

static void check_count(const struct world *world, void *state)
{
    const struct pairing *pairing = state;
    sidl_BaseInterface ex = NULL;
    const bool is_right = !world->is_caller || work_Target_count(pairing->target, &ex) == EMPTY_CALLS;
    must(ex);
    require(is_right, "the callee ran a wrong number of calls");
    serve(world, pairing, 1);
}

static void refill(const struct world *world, void *state)
{
    struct matrix *matrix = ((struct pairing *)state)->matrix;
    matrix->stamp++;
    for (int32_t i = 0; world->is_caller && i < ROWS * COLUMNS; i++)
        matrix->elements[i * matrix->spacing] = matrix->stamp + i;
}

static void take(const struct world *world, const struct pairing *pairing, int calls, int32_t step)
{
    for (int i = 0; world->is_caller && i < calls; i++)
        require(pairing->caller->take(pairing->target, pairing->matrix, step) ==
                    ROWS / step * (COLUMNS / step),
                "the callee was given wrong elements");
    serve(world, pairing, calls);
}

static void call_take(const struct world *world, void *state)
{
    take(world, state, ARRAY_CALLS, GLANCE);
}

static void check_taken(const struct world *world, void *state)
{
    take(world, state, 1, 1);
}

static void restamp(SIDL_UNUSED const struct world *world, void *state)
{
    ((struct pairing *)state)->matrix->stamp++;
}

static void make_ahead(const struct world *world, void *state)
{
    restamp(world, state);
    if (!world->is_caller)
        in_c_make_ahead(ROWS, COLUMNS, ((struct pairing *)state)->matrix->stamp);
}

static void call_make(const struct world *world, void *state)
{
    const struct pairing *pairing = state;
    for (int i = 0; world->is_caller && i < ARRAY_CALLS; i++)
        pairing->caller->make(pairing->target, pairing->matrix);
    serve(world, pairing, ARRAY_CALLS);
}

static void check_made(const struct world *world, void *state)
{
    const struct matrix *matrix = ((struct pairing *)state)->matrix;
    for (int32_t i = 0; world->is_caller && i < ROWS * COLUMNS; i++)
        require(matrix->elements[i * matrix->spacing] == matrix->stamp + i, "the caller got a wrong element");
}

static const struct variant {
    const char *name;
    struct way way;
    int calls;
    int32_t spacing; /* 0 for no matrix */
    bool from, into; /* whether calls are made from the other languages, and into them */
} VARIANTS[] = {
    {"call", {.run = call_nop, .check = check_count}, EMPTY_CALLS, 0, true, true},
    {"in", {.run = call_take, .prepare = refill, .check = check_taken}, ARRAY_CALLS, 1, true, true},
    {"section", {.run = call_take, .prepare = refill, .check = check_taken}, ARRAY_CALLS, 2, true, false},
    {"out", {.run = call_make, .prepare = make_ahead, .check = check_made}, ARRAY_CALLS, 1, true, false},
    {"made", {.run = call_make, .prepare = restamp, .check = check_made}, ARRAY_CALLS, 1, false, true},
    {0},
};

/* Lets the callee serve until the caller has come here. */
static void meet(const struct world *world)
{
    sidl_BaseInterface ex = NULL;
    if (world->is_caller)
        bench_Target_nop(world->target, &ex);
    must(ex);
    world_serve(world, 1);
}

static work_Target connect_or_publish(const struct world *world, const struct language *language)
{
    sidl_BaseInterface ex;
    work_Target target;
    if (world->is_caller) {
        target = work_Target__connectNamed(language->into, &ex);
    } else {
        target = language->create();
        prmi_publish(target, language->into, &ex);
    }
    must(ex);
    meet(world);
    return target;
}

/* The caller's peak of resident memory in each way. C goes first, so that a copy that is kept cannot count
 * for it. The shared memory that C's way leaves resident is the callee's too, and counts for no way. */
static void weigh(const struct world *world, const struct way *ways)
{
    char work[128];
    snprintf(work, sizeof work, "%s-memory", world->work);
    double shared = 0;
    for (int round = 0; round < WARM_ROUNDS; round++) {
        ways->prepare(world, ways->state);
        ways->run(world, ways->state);
        ways->check(world, ways->state);
    }
    for (const struct way *way = ways; way->name; way++) {
        way->prepare(world, way->state);
        resident_peak_reset();
        way->run(world, way->state);
        if (way == ways)
            shared = resident_shared();
        if (world->is_caller)
            print_sample(work, way->name, resident_peak() - shared);
    }
}

static void compare(const struct world *world, const struct variant *variant, const work_Target targets[])
{
    struct matrix matrix = {NULL, ROWS, COLUMNS, variant->spacing, 0};
    if (world->is_caller)
        matrix.elements = allocate((size_t)variant->spacing * ROWS * COLUMNS, sizeof(double));
    struct pairing pairings[2 * LANGUAGE_COUNT];
    struct way ways[2 * LANGUAGE_COUNT] = {0};
    int count = 0;
    for (int from = 0; from < (variant->from ? LANGUAGE_COUNT : 1); from++) {
        for (int into = 0; into < (variant->into && from == 0 ? LANGUAGE_COUNT : 1); into++, count++) {
            pairings[count] = (struct pairing){&LANGUAGES[from], targets[into], &matrix};
            ways[count] = variant->way;
            ways[count].name = into ? LANGUAGES[into].into : LANGUAGES[from].from;
            ways[count].state = &pairings[count];
        }
    }
    if (variant->spacing > 1)
        weigh(world, ways);
    world_compare(world, ways, ROUNDS, variant->calls);
    in_c_release();
    free(matrix.elements);
}

void bench_binding(struct world *world, const char *name)
{
    const struct variant *variant = VARIANTS;
    while (variant->name && strcmp(variant->name, name) != 0)
        variant++;
    require(variant->name, "the variants are call, in, section, out and made");
    require(world->size == 2, "this benchmark has one rank on each side");

    work_Target targets[LANGUAGE_COUNT];
    world_connect(world);
    for (int i = 0; i < LANGUAGE_COUNT; i++)
        targets[i] = connect_or_publish(world, &LANGUAGES[i]);
    compare(world, variant, targets);
    sidl_BaseInterface ex = NULL;
    if (!world->is_caller)
        prmi_serve_clients(LANGUAGE_COUNT, &ex);
    must(ex);
    for (int i = 0; i < LANGUAGE_COUNT; i++) {
        work_Target_deleteRef(targets[i], &ex);
        must(ex);
    }
}
