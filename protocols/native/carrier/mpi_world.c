/* Starts the mpi transport, and leaves no message or request behind when MPI ends. */
#include "protocols/native/carrier/mpi_world.h"

#include "protocols/native/carrier/host.h"
#include "protocols/native/carrier/mpi_state.h"
#include "sidl/runtime/io/check.h"
#include "sidl/runtime/io/interrupt.h"
#include "sidl/runtime/io/loop.h"

#include <errno.h>
#include <math.h>
#include <sched.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const double YIELDING_SECONDS = 1e-3;
static const double LONGEST_NAP_SECONDS = 10e-3;

struct mpi_world mpi_world;
static bool was_interrupted; /* in its start */

/* MPI's own waits spin, which starves ranks that share a core. */
static void rest(double idle_since)
{
    const double idle = sidl_now() - idle_since;
    if (idle < YIELDING_SECONDS)
        sched_yield();
    else
        nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * fmin(idle / 8, LONGEST_NAP_SECONDS))}, NULL);
}

/* MPI_ERR_PENDING after an interrupt. The request's buffers must then last. */
static int await(MPI_Request *request)
{
    const unsigned mark = sidl_interrupt_mark();
    const double start = sidl_now();
    double deadline = INFINITY;
    for (;;) {
        int done = 0;
        const int status = MPI_Test(request, &done, MPI_STATUS_IGNORE);
        if (done || status != MPI_SUCCESS)
            return status;
        sidl_check_run();
        if (sidl_is_interrupted(mark))
            deadline = fmin(deadline, sidl_now() + NATIVE_GRACE_SECONDS);
        if (sidl_now() >= deadline)
            return MPI_ERR_PENDING;
        rest(start);
    }
}

/* Each rank learns how many messages were ever sent to it, and receives them all. No interrupt ends this: it
 * is a part of MPI_Finalize, which would wait for the same ranks, and they for this one. */
static void drain(void)
{
    uint64_t expected = 0;
    MPI_Request count;
    if (MPI_Ireduce_scatter_block(mpi_world.sent, &expected, 1, MPI_UINT64_T, MPI_SUM, mpi_world.comm,
                                  &count) != MPI_SUCCESS)
        return;
    int counted = 0;
    for (double idle_since = sidl_now();;) {
        if (!counted && MPI_Test(&count, &counted, MPI_STATUS_IGNORE) != MPI_SUCCESS)
            return;
        sidl_loop_lock();
        const bool moved = endpoints_poll();
        const bool drained = counted && mpi_world.received >= expected && endpoints_are_idle();
        sidl_loop_unlock();
        if (drained)
            return;
        if (moved)
            idle_since = sidl_now();
        else
            rest(idle_since);
    }
}

/* MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF. */
static int leave_world(MPI_Comm self, int key, void *value, void *state)
{
    (void)self;
    (void)key;
    (void)value;
    (void)state;
    if (!mpi_world.joined)
        return MPI_SUCCESS;
    native_mpi_adopt();
    native_mpi_stop();
    drain();
    MPI_Comm_free(&mpi_world.comm);
    free(mpi_world.sent);
    mpi_world.sent = NULL;
    mpi_world.joined = false;
    return MPI_SUCCESS;
}

/* Agrees on a number that names the world, and finds whether all its ranks are on one host. */
static int agree_on_world(struct mpi_world *world)
{
    static int64_t mine[3];
    static int64_t most[3];
    randombytes_buf(&mine[0], sizeof mine[0]);
    sodium_hex2bin((unsigned char *)&mine[1], sizeof mine[1], native_host(), 2 * sizeof mine[1], NULL, NULL,
                   NULL);
    mine[2] = ~mine[1];
    MPI_Request request;
    int status = MPI_Iallreduce(mine, most, 3, MPI_INT64_T, MPI_MAX, world->comm, &request);
    if (status == MPI_SUCCESS)
        status = await(&request);
    if (status == MPI_SUCCESS) {
        world->id = (uint64_t)most[0];
        world->spans_hosts = most[1] != ~most[2];
    }
    return status;
}

static int duplicate_world(struct mpi_world *world)
{
    MPI_Request request;
    int status = MPI_Comm_idup(MPI_COMM_WORLD, &world->comm, &request);
    if (status == MPI_SUCCESS)
        status = await(&request);
    if (status == MPI_SUCCESS)
        status = MPI_Comm_set_errhandler(world->comm, MPI_ERRORS_RETURN);
    if (status == MPI_SUCCESS)
        status = agree_on_world(world);
    int key = MPI_KEYVAL_INVALID;
    if (status == MPI_SUCCESS)
        status = MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, leave_world, &key, NULL);
    if (status == MPI_SUCCESS)
        status = MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    return status == MPI_SUCCESS ? MPI_Comm_free_keyval(&key) : status;
}

static bool fail_as_interrupted(struct native_failure *failure)
{
    return failure_set(failure, SIDL_LOSS_TIMEOUT,
                       "the mpi transport was interrupted while it waited for all ranks of MPI_COMM_WORLD to "
                       "start the library, and cannot start again");
}

static bool join(struct mpi_world *world, struct native_failure *failure)
{
    if (was_interrupted)
        return fail_as_interrupted(failure);
    int level = MPI_THREAD_SINGLE;
    int found = 0;
    const int *largest_tag = NULL;
    MPI_Query_thread(&level);
    MPI_Comm_rank(MPI_COMM_WORLD, &world->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world->size);
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &largest_tag, &found);
    world->thread_safe = level == MPI_THREAD_MULTIPLE;
    world->largest_tag = found ? *largest_tag : INT16_MAX;
    world->sent = sodium_init() < 0 ? NULL : calloc((size_t)world->size, sizeof *world->sent);
    if (!world->sent)
        return failure_from_system(failure, SIDL_LOSS_RESOURCE, ENOMEM, "cannot start the mpi transport");
    const int status = duplicate_world(world);
    world->joined = status == MPI_SUCCESS;
    if (world->joined)
        return true;
    free(world->sent);
    was_interrupted = status == MPI_ERR_PENDING;
    if (was_interrupted)
        return fail_as_interrupted(failure);
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    MPI_Error_string(status, text, &length);
    return failure_set(failure, SIDL_LOSS_UNREACHABLE, "cannot start the mpi transport: %s", text);
}

bool native_mpi_start(struct native_failure *failure)
{
    static struct mpi_world world;
    const bool is_first = !mpi_world.joined;
    if (is_first && !join(&world, failure))
        return false;
    sidl_loop_lock();
    if (is_first)
        mpi_world = world;
    mpi_world.thread = pthread_self();
    mpi_world.running = true;
    sidl_channel_on_settle(endpoints_settle);
    sidl_loop_unlock();
    return true;
}

void native_mpi_adopt(void)
{
    sidl_loop_lock();
    mpi_world.thread = pthread_self();
    sidl_loop_unlock();
}

void native_mpi_stop(void)
{
    sidl_loop_lock();
    if (mpi_world.running) {
        endpoints_settle();
        mpi_world.running = false;
        sidl_channel_on_settle(NULL);
        endpoints_stop();
        sidl_loop_turn();
    }
    sidl_loop_unlock();
}

bool mpi_world_spans_hosts(void)
{
    return mpi_world.running && mpi_world.spans_hosts;
}

void mpi_world_disown(void)
{
    mpi_world.running = false;
    mpi_world.joined = false;
    sidl_channel_on_settle(NULL);
    if (!sidl_loop_is_torn())
        endpoints_stop();
}
