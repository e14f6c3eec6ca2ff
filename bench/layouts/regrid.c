/* Calls whose callees have weights: from the making of those, and with many fields. petsc.c has the peer. */
#include "bench/layouts/problem.h"
#include "bench/world.h"

enum { ROUNDS = 9, MANY_FIELDS = 10 };

/* Each rank has a block of its grid's second dimension. A callee starts with the links of its own targets. */
struct regrid {
    const struct world *world;
    int fields, stamp;
    struct range cells;
    double *elements;
    struct sidl_double__array *given; /* over `elements` */
    struct sidl_long__array *targets, *sources;
    struct sidl_double__array *values;
};

static void make_source(struct regrid *self)
{
    const struct range lines = range_of(SOURCE_SIDE, self->world->rank, self->world->callers);
    self->cells = (struct range){lines.first * SOURCE_SIDE, lines.count * SOURCE_SIDE};
    self->elements = allocate((size_t)(self->cells.count * self->fields), sizeof(double));
    const int32_t lower[] = {0, 0, 0};
    const int32_t upper[] = {SOURCE_SIDE - 1, (int32_t)lines.count - 1, self->fields - 1};
    const int32_t stride[] = {1, SOURCE_SIDE, (int32_t)self->cells.count};
    self->given = sidl_double__array_borrow(self->elements, self->fields > 1 ? 3 : 2, lower, upper, stride);
}

static void make_links(struct regrid *self)
{
    const struct world *world = self->world;
    const struct range lines =
        range_of(TARGET_SIDE, world->rank - world->callers, world->size - world->callers);
    self->cells = (struct range){lines.first * TARGET_SIDE, lines.count * TARGET_SIDE};
    const int32_t count = (int32_t)self->cells.count * LINKS_OF_A_TARGET;
    self->targets = sidl_long__array_create1d(count);
    self->sources = sidl_long__array_create1d(count);
    self->values = sidl_double__array_create1d(count);
    require(self->targets && self->sources && self->values, "out of memory");
    for (int32_t i = 0; i < count; i++) {
        const struct link link = link_of(self->cells, i);
        sidlArrayElem1(self->targets, i) = link.target;
        sidlArrayElem1(self->sources, i) = link.source;
        sidlArrayElem1(self->values, i) = link.weight;
    }
}

static struct regrid regrid_start(const struct world *world, int fields)
{
    struct regrid self = {world, .fields = fields};
    if (world->is_caller)
        make_source(&self);
    else
        make_links(&self);
    return self;
}

static void regrid_end(struct regrid *self)
{
    sidl_double__array_deleteRef(self->given);
    sidl_long__array_deleteRef(self->targets);
    sidl_long__array_deleteRef(self->sources);
    sidl_double__array_deleteRef(self->values);
    free(self->elements);
}

static void add_weights(const struct regrid *self, sidl_prmi_ParallelArrayPart part)
{
    sidl_BaseInterface ex;
    sidl_prmi_Weights weights = sidl_prmi_Weights_fromLinks(self->targets, self->sources, self->values, &ex);
    must(ex);
    struct sidl_long__array *source = pair_create(SOURCE_SIDE, SOURCE_SIDE);
    struct sidl_long__array *target = pair_create(TARGET_SIDE, TARGET_SIDE);
    sidl_prmi_Weights_setShapes(weights, source, target, &ex);
    must(ex);
    sidl_prmi_ParallelArrayPart_setWeights(part, 0, 2, weights, &ex);
    must(ex);
    sidl_long__array_deleteRef(source);
    sidl_long__array_deleteRef(target);
    sidl_prmi_Weights_deleteRef(weights, &ex);
}

static void set_up(void *state)
{
    const struct regrid *self = state;
    sidl_BaseInterface ex;
    sidl_prmi_ParallelArrayPart part = part_create();
    for (int32_t dim = 0; dim < (self->fields > 1 ? 3 : 2); dim++) {
        if (dim == 1)
            sidl_prmi_ParallelArrayPart_setPartToBlock(part, dim, &ex);
        else
            sidl_prmi_ParallelArrayPart_setPartToWhole(part, dim, &ex);
        must(ex);
    }
    if (!self->world->is_caller)
        add_weights(self, part);
    world_set_part(self->world, self->fields > 1 ? "fields" : "a", part);
    /* The callees must have their parts before the call comes. */
    barrier_yielding();
}

static void call(void *state)
{
    const struct regrid *self = state;
    sidl_BaseInterface ex = NULL;
    if (self->world->is_caller)
        (self->fields > 1 ? bench_Target_takeFields : bench_Target_takeMatrix)(self->world->target,
                                                                               self->given, &ex);
    must(ex);
    world_serve(self->world, 1);
}

static void refill(void *state, int stamp)
{
    const struct regrid *self = state;
    if (self->world->is_caller)
        grid_fill(self->cells, self->fields, self->elements, stamp);
}

static void check(void *state, int stamp)
{
    const struct regrid *self = state;
    if (self->world->is_caller)
        return;
    grid_check(self->cells, self->fields, seen_elements(self->cells.count * self->fields), stamp);
    seen_release();
}

void bench_regrid(struct world *world, SIDL_UNUSED const char *variant)
{
    struct regrid self = regrid_start(world, 1);
    world_connect(world);
    trial_run(&(struct trial){world->work, "prmi", set_up, call, refill, check, &self, world->is_caller,
                              .created = world->is_caller ? 0 : (size_t)self.cells.count * sizeof(double)});
    regrid_end(&self);
}

static void call_in_turn(SIDL_UNUSED const struct world *world, void *state)
{
    call(state);
}

static void refill_in_turn(SIDL_UNUSED const struct world *world, void *state)
{
    refill(state, ++((struct regrid *)state)->stamp);
}

static void check_in_turn(SIDL_UNUSED const struct world *world, void *state)
{
    check(state, ((struct regrid *)state)->stamp);
}

void bench_fields(struct world *world, SIDL_UNUSED const char *variant)
{
    struct regrid one = regrid_start(world, 1);
    struct regrid ten = regrid_start(world, MANY_FIELDS);
    const struct way ways[] = {{"one", call_in_turn, refill_in_turn, check_in_turn, &one},
                               {"ten", call_in_turn, refill_in_turn, check_in_turn, &ten},
                               {0}};
    world_connect(world);
    set_up(&one);
    set_up(&ten);
    world_compare(world, ways, ROUNDS, 1);
    regrid_end(&one);
    regrid_end(&ten);
}
