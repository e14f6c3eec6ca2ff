/* Redistribution by a call, beside hand-written MPI, ScaLAPACK, memcpy and a socket; and the memory that it
 * takes. */
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "bench/layouts/by_hand.h"
#include "bench/layouts/scalapack.h"
#include "bench/memory.h"
#include "bench/sockets.h"
#include "bench/transfer.h"

enum { INDICES = 4000000 };

struct contest {
    struct transfer transfer;
    struct exchange *direct;
    struct exchange *through_roots[3];
    struct scalapack scalapack;
};

static void packed(SIDL_UNUSED const struct world *world, void *contest)
{
    exchange_packed(((struct contest *)contest)->direct, false);
}

static void packed_yielding(SIDL_UNUSED const struct world *world, void *contest)
{
    exchange_packed(((struct contest *)contest)->direct, true);
}

static void datatypes(SIDL_UNUSED const struct world *world, void *contest)
{
    exchange_by_datatypes(((struct contest *)contest)->direct, false);
}

static void datatypes_yielding(SIDL_UNUSED const struct world *world, void *contest)
{
    exchange_by_datatypes(((struct contest *)contest)->direct, true);
}

static void through_roots(SIDL_UNUSED const struct world *world, void *contest)
{
    for (int stage = 0; stage < 3; stage++)
        exchange_packed(((struct contest *)contest)->through_roots[stage], true);
}

#ifdef HAVE_SCALAPACK
static void pdgemr2d(SIDL_UNUSED const struct world *world, void *contest)
{
    struct contest *self = contest;
    scalapack_copy(&self->scalapack, &self->transfer.given, &self->transfer.taken);
}
#endif

static void check_peer(SIDL_UNUSED const struct world *world, void *transfer)
{
    const struct transfer *self = transfer;
    share_check(&self->taken, self->taken.elements, self->stamp);
}

/* Runs the call, packed MPI, and the peers in `more`, a list that ends at a way without a name. Those of them
 * that have no state fill the transfer's `taken`. A peer that is not wanted is left out. */
static void compare(const struct world *world, struct contest *contest, const struct way *more)
{
    struct transfer *transfer = &contest->transfer;
    struct way peers[MOST_WAYS] = {{"packed", .run = packed}, {"packed-yielding", .run = packed_yielding}};
    for (int i = 0; more && more[i].name; i++)
        peers[2 + i] = more[i];
    struct way ways[MOST_WAYS] = {{"prmi", transfer_call, transfer_refill, transfer_check_call, contest}};
    int count = 1;
    for (const struct way *peer = peers; peer->name; peer++)
        if (is_wanted(peer->name))
            ways[count++] = peer->state
                                ? *peer
                                : (struct way){peer->name, peer->run, transfer_refill, check_peer, contest};
    contest->direct =
        exchange_create(&transfer->from, &transfer->given, &transfer->to, &transfer->taken, world->rank);
    world_compare(world, ways, array_rounds(), 1);
    exchange_free(contest->direct);
    transfer_end(transfer);
}

static struct transfer start_matrix(struct world *world, const char *variant, int side, bool row_major)
{
    struct layout from, to;
    layouts_choose(variant, side, world->callers, world->size, &from, &to);
    from.row_major = row_major;
    return transfer_start(world, from, to);
}

void bench_matrix(struct world *world, const char *variant)
{
    struct contest contest = {.transfer = start_matrix(world, variant, MATRIX_SIDE, false)};
    struct transfer *transfer = &contest.transfer;

    /* Gather on the callers' root, send to the callees' root, and scatter. */
    const struct layout stops[] = {transfer->from,
                                   {MATRIX_SIDE, MATRIX_SIDE, 0, .ranks = 1},
                                   {MATRIX_SIDE, MATRIX_SIDE, world->callers, .ranks = 1},
                                   transfer->to};
    struct share wholes[] = {share_of(&stops[1], world->rank), share_of(&stops[2], world->rank)};
    const struct share *shares[] = {&transfer->given, &wholes[0], &wholes[1], &transfer->taken};
    share_allocate(&wholes[0]);
    share_allocate(&wholes[1]);
    for (int i = 0; i < 3; i++)
        contest.through_roots[i] =
            exchange_create(&stops[i], shares[i], &stops[i + 1], shares[i + 1], world->rank);

    struct way more[5] = {{"datatypes", .run = datatypes},
                          {"datatypes-yielding", .run = datatypes_yielding},
                          {"roots", .run = through_roots}};
#ifdef HAVE_SCALAPACK
    more[3] = (struct way){"pdgemr2d", .run = pdgemr2d};
    scalapack_start(&contest.scalapack, &transfer->from, &transfer->to, world);
#endif
    compare(world, &contest, more);
#ifdef HAVE_SCALAPACK
    scalapack_end();
#endif
    for (int i = 0; i < 3; i++)
        exchange_free(contest.through_roots[i]);
    share_free(&wholes[0]);
    share_free(&wholes[1]);
}

void bench_transposed(struct world *world, const char *variant)
{
    compare(world, &(struct contest){.transfer = start_matrix(world, variant, MATRIX_SIDE, true)}, NULL);
}

void bench_fabric(struct world *world, const char *variant)
{
    compare(world, &(struct contest){.transfer = start_matrix(world, variant, MATRIX_SIDE, false)}, NULL);
}

void bench_shuffled(struct world *world, SIDL_UNUSED const char *variant)
{
    struct contest contest = {
        .transfer = transfer_start(world, layout_of_callers(world, INDICES, 1, SHUFFLED_ROWS, 0),
                                   layout_of_callees(world, INDICES, 1, SHUFFLED_ROWS, 0))};
    compare(world, &contest, NULL);
}

/* What both cores can do: each rank copies its half of the vector, within its own memory. */
struct half {
    struct share source;
    double *copy;
    int stamp;
};

static void refill_half(SIDL_UNUSED const struct world *world, void *half)
{
    struct half *self = half;
    share_fill(&self->source, ++self->stamp);
}

static void copy_half(SIDL_UNUSED const struct world *world, void *half)
{
    const struct half *self = half;
    memcpy(self->copy, self->source.elements, share_size(&self->source) * sizeof(double));
}

static void check_half(SIDL_UNUSED const struct world *world, void *half)
{
    const struct half *self = half;
    share_check(&self->source, self->copy, self->stamp);
}

static struct half make_half(const struct world *world, bool has_huge_pages)
{
    struct half half = {.source =
                            share_of(&(struct layout){LONG_VECTOR, 1, .ranks = world->size}, world->rank)};
    const size_t size = share_size(&half.source) * sizeof(double);
    half.source.elements = has_huge_pages ? allocate_huge(size) : allocate(size, 1);
    half.copy = has_huge_pages ? allocate_huge(size) : allocate(size, 1);
    return half;
}

void bench_vector(struct world *world, SIDL_UNUSED const char *variant)
{
    struct half halves[] = {make_half(world, false), make_half(world, true)};
    const struct way more[] = {{"memcpy", copy_half, refill_half, check_half, &halves[0]},
                               {"memcpy-huge", copy_half, refill_half, check_half, &halves[1]},
                               {0}};
    compare(world, &(struct contest){.transfer = transfer_start_vector(world, LONG_VECTOR)}, more);
    for (int i = 0; i < 2; i++) {
        share_free(&halves[i].source);
        free(halves[i].copy);
    }
}

struct by_socket {
    struct transfer *transfer;
    int link;
    struct socket_manner manner;
};

static void refill_socket(const struct world *world, void *by_socket)
{
    transfer_refill(world, ((struct by_socket *)by_socket)->transfer);
}

static void move_by_socket(const struct world *world, void *by_socket)
{
    const struct by_socket *self = by_socket;
    const struct share *share = world->is_caller ? &self->transfer->given : &self->transfer->taken;
    socket_move(world, self->link, self->manner, share->elements, share_size(share) * sizeof(double));
}

static void check_socket(const struct world *world, void *by_socket)
{
    check_peer(world, ((struct by_socket *)by_socket)->transfer);
}

void bench_socket(struct world *world, SIDL_UNUSED const char *variant)
{
    static const struct {
        const char *name;
        struct socket_manner manner;
    } SETTINGS[] = {{"sleeping", {SIZE_MAX, false}},
                    {"spinning", {SIZE_MAX, true}},
                    {"sleeping-steps", {256 << 10, false}},
                    {"spinning-steps", {256 << 10, true}}};
    enum { COUNT = sizeof SETTINGS / sizeof *SETTINGS };
    struct transfer transfer = transfer_start_vector(world, LONG_VECTOR);
    /* The socket too is to write into huge pages. */
    free(transfer.taken.elements);
    transfer.taken.elements = allocate_huge(share_size(&transfer.taken) * sizeof(double));
    const int link = socket_connect_sides(world);
    struct by_socket states[COUNT];
    struct way ways[COUNT + 2] = {{"prmi", transfer_call, transfer_refill, transfer_check_call, &transfer}};
    for (int i = 0; i < COUNT; i++) {
        states[i] = (struct by_socket){&transfer, link, SETTINGS[i].manner};
        ways[1 + i] = (struct way){SETTINGS[i].name, move_by_socket, refill_socket, check_socket, &states[i]};
    }
    world_compare(world, ways, array_rounds(), 1);
    close(link);
    transfer_end(&transfer);
}

/* The most that a rank's resident memory grows by, from before the library starts, less the rank's array. */
void bench_memory(struct world *world, const char *variant)
{
    struct weighing weighing;
    const void *received = NULL;
    weighing_start(&weighing);
    struct transfer transfer = start_matrix(world, "cyclic", (int)strtol(variant, NULL, 10), false);
    for (int call = 0; call < 3; call++) {
        transfer_refill(world, &transfer);
        transfer_call(world, &transfer);
        if (!world->is_caller)
            received = sidl_double__array_first(seen.array);
        transfer_check_call(world, &transfer);
        barrier_yielding();
    }
    double extra = weighing_end(&weighing, received) -
                   sizeof(double) * (double)(share_size(&transfer.given) + share_size(&transfer.taken));
    MPI_Allreduce(MPI_IN_PLACE, &extra, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (world->rank == 0)
        print_sample(world->work, "prmi", extra);
    transfer_end(&transfer);
}
