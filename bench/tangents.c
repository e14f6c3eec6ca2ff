/* What derivatives add to a call, and to an MPI message, from one rank to one. */
#include <prmi_tangent.h>
#include <string.h>

#include "bench/transfer.h"

enum { ROUNDS = 15, SMALL_REPEATS = 5000, LARGE = 8 << 20, TL_STAMP = 1000 };

static void square(const struct world *world, SIDL_UNUSED void *state)
{
    sidl_BaseInterface ex;
    for (int x = 0; world->is_caller && x < SMALL_REPEATS; x++) {
        const double y = bench_Target_square(world->target, x, &ex);
        must(ex);
        require(y == x * x, "a square is wrong");
    }
    world_serve(world, SMALL_REPEATS);
}

static void square_tl(const struct world *world, SIDL_UNUSED void *state)
{
    sidl_BaseInterface ex;
    for (int x = 0; world->is_caller && x < SMALL_REPEATS; x++) {
        double y_tl;
        const double y = bench_Target_square_tl(world->target, x, 1, &y_tl, &ex);
        must(ex);
        require(y == x * x && y_tl == 2 * x, "a square or its derivative is wrong");
    }
    world_serve(world, SMALL_REPEATS);
}

struct vector_pair {
    struct transfer values;
    struct share derivatives;
    struct sidl_double__array *array_tl;
};

static void refill_pair(const struct world *world, void *state)
{
    struct vector_pair *pair = state;
    transfer_refill(world, &pair->values);
    share_fill(&pair->derivatives, TL_STAMP + pair->values.stamp);
}

static void take_pair(const struct world *world, void *state)
{
    const struct vector_pair *pair = state;
    sidl_BaseInterface ex = NULL;
    if (world->is_caller)
        bench_Target_takeVector_tl(world->target, pair->values.array, pair->array_tl, &ex);
    must(ex);
    world_serve(world, 1);
}

static void check_pair(const struct world *world, void *state)
{
    struct vector_pair *pair = state;
    transfer_check_call(world, &pair->values);
    if (!world->is_caller)
        share_check_kept(&pair->values.taken, &seen.array_tl, TL_STAMP + pair->values.stamp);
}

void bench_twin(struct world *world, const char *variant)
{
    if (strcmp(variant, "scalar") == 0) {
        world_connect(world);
        world_compare(world, (struct way[]){{"plain", .run = square}, {"tl", .run = square_tl}, {0}}, ROUNDS,
                      SMALL_REPEATS);
        return;
    }
    struct vector_pair pair = {.values = transfer_start_vector(world, LARGE)};
    pair.derivatives = share_of(&pair.values.from, world->rank);
    share_allocate(&pair.derivatives);
    pair.array_tl = share_borrow(&pair.derivatives, 1);
    const struct way ways[] = {{"plain", transfer_call, refill_pair, transfer_check_call, &pair},
                               {"tl", take_pair, refill_pair, check_pair, &pair},
                               {0}};
    world_compare(world, ways, ROUNDS, 1);
    sidl_double__array_deleteRef(pair.array_tl);
    share_free(&pair.derivatives);
    transfer_end(&pair.values);
}

/* A message that goes to the other rank and comes back into other buffers. */
struct rally {
    struct share out, out_tl, back, back_tl;
    int length, repeats, stamp;
};

struct stroke {
    struct rally *rally;
    bool with_tl, nonblocking;
};

static void send_row(const struct stroke *stroke, const struct share *values, const struct share *tl,
                     int peer)
{
    const int length = stroke->rally->length;
    if (stroke->with_tl)
        prmi_send_tl(values->elements, length, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, tl->elements);
    else
        MPI_Send(values->elements, length, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD);
}

static void receive_row(const struct stroke *stroke, int peer)
{
    double *values = stroke->rally->back.elements, *tl = stroke->rally->back_tl.elements;
    const int length = stroke->rally->length;
    MPI_Request request;
    if (stroke->nonblocking) {
        if (stroke->with_tl)
            prmi_irecv_tl(values, length, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, &request, tl);
        else
            MPI_Irecv(values, length, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else if (stroke->with_tl) {
        prmi_recv_tl(values, length, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, tl);
    } else {
        MPI_Recv(values, length, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

static void play(const struct world *world, void *state)
{
    const struct stroke *stroke = state;
    const struct rally *rally = stroke->rally;
    for (int i = 0; i < rally->repeats; i++) {
        if (world->is_caller)
            send_row(stroke, &rally->out, &rally->out_tl, 1);
        receive_row(stroke, 1 - world->rank);
        if (!world->is_caller)
            send_row(stroke, &rally->back, &rally->back_tl, 0);
    }
}

static void refill_rally(SIDL_UNUSED const struct world *world, void *state)
{
    struct rally *rally = ((struct stroke *)state)->rally;
    share_fill(&rally->out, ++rally->stamp);
    share_fill(&rally->out_tl, TL_STAMP + rally->stamp);
}

static void check_rally(SIDL_UNUSED const struct world *world, void *state)
{
    const struct stroke *stroke = state;
    const struct rally *rally = stroke->rally;
    share_check(&rally->back, rally->back.elements, rally->stamp);
    if (stroke->with_tl)
        share_check(&rally->back_tl, rally->back_tl.elements, TL_STAMP + rally->stamp);
}

void bench_tangent(struct world *world, const char *variant)
{
    const bool scalar = strcmp(variant, "scalar") == 0;
    struct rally rally = {.length = scalar ? 1 : LARGE / 8, .repeats = scalar ? SMALL_REPEATS : 2};
    struct share *shares[] = {&rally.out, &rally.out_tl, &rally.back, &rally.back_tl};
    for (int i = 0; i < 4; i++) {
        *shares[i] = share_of(&(struct layout){rally.length, 1, .ranks = 1}, 0);
        share_allocate(shares[i]);
    }
    const struct way ways[] = {
        {"send", play, refill_rally, check_rally, &(struct stroke){&rally, false, false}},
        {"send_tl", play, refill_rally, check_rally, &(struct stroke){&rally, true, false}},
        {"irecv", play, refill_rally, check_rally, &(struct stroke){&rally, false, true}},
        {"irecv_tl", play, refill_rally, check_rally, &(struct stroke){&rally, true, true}},
        {0}};
    world_compare(world, ways, ROUNDS, rally.repeats);
    for (int i = 0; i < 4; i++)
        share_free(shares[i]);
}
