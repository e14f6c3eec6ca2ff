/* A vector that both sides hold by shuffled lists, from the making of their parts. petsc.c has its peer. */
#include "bench/layouts/problem.h"
#include "bench/world.h"

struct lists {
    const struct world *world;
    struct list list;
    struct sidl_long__array *indices;
    struct sidl_double__array *given;
    const void *received;
};

static void set_up(void *state)
{
    const struct lists *self = state;
    sidl_BaseInterface ex;
    sidl_prmi_ParallelArrayPart part = part_create();
    sidl_prmi_ParallelArrayPart_setPartToIndices(part, 0, self->indices, &ex);
    must(ex);
    world_set_part(self->world, "x", part);
    /* The callees must have their parts before the call comes. */
    barrier_yielding();
}

static void call(void *state)
{
    const struct lists *self = state;
    sidl_BaseInterface ex = NULL;
    if (self->world->is_caller)
        bench_Target_takeVector(self->world->target, self->given, &ex);
    must(ex);
    world_serve(self->world, 1);
}

static void refill(void *state, int stamp)
{
    const struct lists *self = state;
    if (self->world->is_caller)
        list_fill(&self->list, sidl_double__array_first(self->given), stamp);
}

static void check(void *state, int stamp)
{
    struct lists *self = state;
    if (self->world->is_caller)
        return;
    self->received = seen_elements(self->list.range.count);
    list_check(&self->list, self->received, stamp);
    seen_release();
}

void bench_lists(struct world *world, const char *variant)
{
    struct lists self = {world, .list = list_of(world->rank, world->callers, world->size)};
    const int32_t count = (int32_t)self.list.range.count;
    self.indices = sidl_long__array_create1d(count);
    self.given = sidl_double__array_create1d(world->is_caller ? count : 0);
    require(self.indices && self.given, "out of memory");
    for (int32_t i = 0; i < count; i++)
        sidlArrayElem1(self.indices, i) = list_index(&self.list, i);
    world_connect(world);
    trial_run(&(struct trial){world->work, *variant ? variant : "prmi", set_up, call, refill, check, &self,
                              world->is_caller, world->is_caller ? 0 : (size_t)count * sizeof(double),
                              &self.received});
    sidl_long__array_deleteRef(self.indices);
    sidl_double__array_deleteRef(self.given);
}
