/* Redistribution by a call, beside hand-written MPI and ScaLAPACK; and the memory that it takes. */
#include <string.h>
#include <sys/resource.h>

#include "bench/by_hand.h"
#include "bench/scalapack.h"
#include "bench/transfer.h"

enum { ROUNDS = 9, SIDE = 4096, INDICES = 4000000, LONG_VECTOR = 8 << 20 };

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

/* Runs the call and packed MPI, and then the peers in `more`, a list that ends at a way without a name. */
static void compare(const struct world *world, struct contest *contest, const struct way *more)
{
    struct transfer *transfer = &contest->transfer;
    struct way ways[8] = {{"prmi", .run = transfer_call},
                          {"packed", .run = packed},
                          {"packed-yielding", .run = packed_yielding}};
    for (int i = 0; more && more[i].name; i++)
        ways[3 + i] = more[i];
    for (struct way *way = ways; way->name; way++)
        *way = (struct way){way->name, way->run, transfer_refill,
                            way == ways ? transfer_check_call : check_peer, contest};
    contest->direct =
        exchange_create(&transfer->from, &transfer->given, &transfer->to, &transfer->taken, world->rank);
    world_compare(world, ways, ROUNDS, 1);
    exchange_free(contest->direct);
    transfer_end(transfer);
}

static struct transfer start_matrix(struct world *world, const char *variant, int side, bool row_major)
{
    struct layout from = layout_of_callers(world, side, side, ROW_BLOCKS, 0);
    struct layout to = layout_of_callees(world, side, side, COLUMN_BLOCKS, 0);
    if (strcmp(variant, "cyclic") == 0) {
        to = layout_of_callees(world, side, side, ROW_CYCLES, 1);
    } else if (strcmp(variant, "blocks") == 0) {
        from = layout_of_callers(world, side, side, ROW_CYCLES, 64);
        to = layout_of_callees(world, side, side, ROW_CYCLES, 100);
    } else {
        require(strcmp(variant, "columns") == 0, "the layouts are columns, cyclic and blocks");
    }
    from.row_major = row_major;
    return transfer_start(world, from, to);
}

void bench_matrix(struct world *world, const char *variant)
{
    struct contest contest = {.transfer = start_matrix(world, variant, SIDE, false)};
    struct transfer *transfer = &contest.transfer;

    /* Gather on the callers' root, send to the callees' root, and scatter. */
    const struct layout stops[] = {
        transfer->from, {SIDE, SIDE, 0, .ranks = 1}, {SIDE, SIDE, world->callers, .ranks = 1}, transfer->to};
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
    compare(world, &(struct contest){.transfer = start_matrix(world, variant, SIDE, true)}, NULL);
}

void bench_fabric(struct world *world, const char *variant)
{
    compare(world, &(struct contest){.transfer = start_matrix(world, variant, SIDE, false)}, NULL);
}

void bench_vector(struct world *world, const char *variant)
{
    struct contest contest = {0};
    if (strcmp(variant, "shuffled") == 0)
        contest.transfer = transfer_start(world, layout_of_callers(world, INDICES, 1, SHUFFLED_ROWS, 0),
                                          layout_of_callees(world, INDICES, 1, SHUFFLED_ROWS, 0));
    else
        contest.transfer = transfer_start_vector(world, LONG_VECTOR);
    compare(world, &contest, NULL);
}

static double peak_memory(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return 1024.0 * (double)usage.ru_maxrss;
}

/* The most that a rank's resident memory grows by, from before the library starts, less the rank's array. */
void bench_memory(struct world *world, const char *variant)
{
    const double before = peak_memory();
    struct transfer transfer = start_matrix(world, "cyclic", (int)strtol(variant, NULL, 10), false);
    for (int call = 0; call < 3; call++) {
        transfer_refill(world, &transfer);
        transfer_call(world, &transfer);
        transfer_check_call(world, &transfer);
        barrier_yielding();
    }
    double extra = peak_memory() - before -
                   sizeof(double) * (double)(share_size(&transfer.given) + share_size(&transfer.taken));
    MPI_Allreduce(MPI_IN_PLACE, &extra, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (world->rank == 0)
        print_sample(world->work, "prmi", extra);
    transfer_end(&transfer);
}
