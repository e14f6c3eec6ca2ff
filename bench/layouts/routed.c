/* Records that each go to a rank of their own, new at every call, beside packing and MPI_Alltoallv. */
#include <string.h>

#include "bench/layouts/problem.h"
#include "bench/layouts/records.h"

enum { ROUNDS = 9, MOST_RANKS = 16 };

struct routed {
    int stamp;
    struct range own; /* a caller's records */
    double *elements;
    struct sidl_double__array *given; /* over `elements` */
    struct sidl_int__array *owners;
    double *buffer; /* the peer's: what a caller has packed, or a callee has received */
    int received;
};

/* In doubles, for each rank of the world. */
struct portions {
    int counts[MOST_RANKS], starts[MOST_RANKS];
};

static int owner_of(const struct world *world, int number, int stamp)
{
    return (int)(scramble((uint64_t)stamp << 32 | (uint64_t)number) %
                 (uint64_t)(world->size - world->callers));
}

static void refill(const struct world *world, void *state)
{
    struct routed *self = state;
    self->stamp++;
    for (int i = 0; i < self->own.count; i++) {
        record_fill(self->elements, i, (int)self->own.first + i, self->stamp);
        sidlArrayElem1(self->owners, i) = owner_of(world, (int)self->own.first + i, self->stamp);
    }
}

static void call(const struct world *world, void *state)
{
    const struct routed *self = state;
    sidl_BaseInterface ex = NULL;
    if (world->is_caller)
        bench_Target_takeRouted(world->target, self->owners, self->given, &ex);
    must(ex);
    world_serve(world, 1);
}

static void check_records(const struct world *world, const double *records, int count, int stamp)
{
    int position = 0;
    for (int number = 0; number < RECORDS; number++) {
        if (owner_of(world, number, stamp) == world->rank - world->callers) {
            require(position < count, "a rank has too few records");
            record_check(records, position++, number, stamp);
        }
    }
    require(position == count, "a rank has too many records");
}

static void check_call(const struct world *world, void *state)
{
    if (world->is_caller)
        return;
    const int count = sidlLength(seen.array, 1);
    check_records(world, seen_elements((int64_t)count * RECORD_LENGTH), count,
                  ((struct routed *)state)->stamp);
    require(sidlLength(seen.owners, 0) == count, "a rank has a wrong number of owners");
    for (int i = 0; i < count; i++)
        require(sidlArrayElem1(seen.owners, i) == world->rank - world->callers, "an owner is wrong");
    seen_release();
}

/* Gives the sum of the counts. */
static int set_starts(struct portions *portions, int ranks)
{
    int sum = 0;
    for (int rank = 0; rank < ranks; sum += portions->counts[rank++])
        portions->starts[rank] = sum;
    return sum;
}

static void pack(const struct world *world, const struct routed *self, struct portions *out)
{
    const int32_t *owners = sidl_int__array_first(self->owners);
    const double *elements = self->elements;
    const int64_t count = self->own.count;
    int *counts = out->counts + world->callers;
    double *ends[MOST_RANKS];
    for (int64_t i = 0; i < count; i++)
        counts[owners[i]] += RECORD_LENGTH;
    set_starts(out, world->size);
    for (int rank = world->callers; rank < world->size; rank++)
        ends[rank - world->callers] = self->buffer + out->starts[rank];
    for (int64_t i = 0; i < count; i++) {
        double *end = ends[owners[i]];
        ends[owners[i]] = end + RECORD_LENGTH;
        memcpy(end, elements + i * RECORD_LENGTH, RECORD_LENGTH * sizeof(double));
    }
}

static void exchange(const struct world *world, struct routed *self, bool yielding)
{
    struct portions out = {0};
    struct portions in = {0};
    MPI_Request request;
    double nothing;
    const double *from = world->is_caller ? self->buffer : &nothing;
    double *to = world->is_caller ? &nothing : self->buffer;
    if (world->is_caller)
        pack(world, self, &out);
    if (yielding) {
        MPI_Ialltoall(out.counts, 1, MPI_INT, in.counts, 1, MPI_INT, MPI_COMM_WORLD, &request);
        wait_yielding(&request);
    } else {
        MPI_Alltoall(out.counts, 1, MPI_INT, in.counts, 1, MPI_INT, MPI_COMM_WORLD);
    }
    self->received = set_starts(&in, world->size) / RECORD_LENGTH;
    if (yielding) {
        MPI_Ialltoallv(from, out.counts, out.starts, MPI_DOUBLE, to, in.counts, in.starts, MPI_DOUBLE,
                       MPI_COMM_WORLD, &request);
        wait_yielding(&request);
    } else {
        MPI_Alltoallv(from, out.counts, out.starts, MPI_DOUBLE, to, in.counts, in.starts, MPI_DOUBLE,
                      MPI_COMM_WORLD);
    }
}

static void alltoallv(const struct world *world, void *state)
{
    exchange(world, state, false);
}

static void alltoallv_yielding(const struct world *world, void *state)
{
    exchange(world, state, true);
}

static void check_peer(const struct world *world, void *state)
{
    const struct routed *self = state;
    if (!world->is_caller)
        check_records(world, self->buffer, self->received, self->stamp);
}

void bench_routed(struct world *world, SIDL_UNUSED const char *variant)
{
    require(world->size <= MOST_RANKS, "there are too many ranks");
    struct routed self = {.own = range_of(RECORDS, world->rank, world->callers)};
    self.elements = allocate((size_t)self.own.count * RECORD_LENGTH, sizeof(double));
    self.given = records_borrow(self.elements, (int)self.own.count);
    self.owners = sidl_int__array_create1d((int32_t)self.own.count);
    self.buffer = allocate((size_t)RECORDS * RECORD_LENGTH, sizeof(double));
    const struct way ways[] = {{"prmi", call, refill, check_call, &self},
                               {"alltoallv", alltoallv, refill, check_peer, &self},
                               {"alltoallv-yielding", alltoallv_yielding, refill, check_peer, &self},
                               {0}};
    world_connect(world);
    world_compare(world, ways, ROUNDS, 1);
    sidl_double__array_deleteRef(self.given);
    sidl_int__array_deleteRef(self.owners);
    free(self.elements);
    free(self.buffer);
}
