/* The class sidl.prmi.MPIParallelContext: a cohort on duplicates of one communicator. */
#include "prmi/cohort/mpi/context.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "prmi/cohort/fault.h"
#include "prmi/cohort/mpi/end.h"
#include "prmi/cohort/mpi/launch.h"
#include "prmi/cohort/mpi/launcher.h"
#include "prmi/cohort/mpi/neighbours.h"
#include "prmi/cohort/mpi/world.h"
#include "sidl/runtime/io/interrupt.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/waiting.h"
#include "sidl_prmi_MPIParallelContext_Impl.h"

static const char CLASS_NAME[] = "sidl.prmi.MPIParallelContext";

/* It exists from initialize to finalize. */
struct sidl_prmi_MPIParallelContext__data {
    struct prmi_series own;
    struct prmi_users_comm users; /* apart, so that the context's exchanges never meet the user's */
    int rank, size;
    bool ends_mpi;
    pthread_mutex_t turn; /* threads may not overlap their collective operations on one communicator */
};
typedef struct sidl_prmi_MPIParallelContext__data context_data;

/* Where the library started MPI, the first context ends it. */
static atomic_bool has_one_that_ends_mpi;
static struct prmi_users_comm last_comm = {.comm = MPI_COMM_NULL};

/* What cannot be freed now is left to MPI_Finalize. */
static void free_data(context_data *data)
{
    if (!data)
        return;
    if (prmi_world_may_call() && !data->own.is_abandoned) {
        if (data->own.comm != MPI_COMM_NULL)
            MPI_Comm_free(&data->own.comm);
        if (data->users.comm != MPI_COMM_NULL && !prmi_end_is_announced())
            MPI_Comm_free(&data->users.comm);
    }
    if (data->ends_mpi)
        has_one_that_ends_mpi = false;
    pthread_mutex_destroy(&data->turn);
    free(data);
}

static bool check_cohort(MPI_Comm cohort, sidl_BaseInterface *ex)
{
    int joins_two_groups = 0;
    if (cohort != MPI_COMM_NULL && !prmi_mpi_check(MPI_Comm_test_inter(cohort, &joins_two_groups), ex))
        return false;
    if (joins_two_groups) {
        sidl_raise(ex, PRMI_RANK_EXCEPTION,
                   "a cohort cannot be an intercommunicator. Give prmi_init this program's own ranks.");
        return false;
    }
    if (!prmi_world_is_half_started())
        return cohort == MPI_COMM_SELF || prmi_launcher_check(ex);
    sidl_raise(ex, SIDL_INTERRUPTED_EXCEPTION,
               "an earlier start of the library was interrupted or timed out while it waited for the other "
               "ranks, and MPI "
               "cannot take that exchange back. The library cannot start again.");
    return false;
}

static void duplicate_cohort(context_data *data, MPI_Comm cohort, sidl_BaseInterface *ex)
{
    struct prmi_series *own = &data->own;
    data->users.comm =
        cohort == MPI_COMM_NULL ? prmi_launch_split(own, ex) : prmi_mpi_duplicate(own, cohort, ex);
    if (!*ex)
        own->comm = prmi_mpi_duplicate(own, data->users.comm, ex);
    if (*ex)
        return;
    MPI_Comm_set_errhandler(own->comm, MPI_ERRORS_RETURN);
    prmi_end_add_cohort(own, ex);
    if (!*ex && cohort != MPI_COMM_NULL)
        prmi_neighbours_find(own, own->comm, ex);
}

static bool join(context_data *data, MPI_Comm cohort, sidl_BaseInterface *ex)
{
    if (!prmi_world_start(ex) || !check_cohort(cohort, ex))
        return false;
    prmi_end_watch_as_starter();
    duplicate_cohort(data, cohort, ex);
    if (data->own.is_abandoned)
        prmi_world_leave_half_started();
    if (*ex)
        return false;
    MPI_Comm_rank(data->own.comm, &data->rank);
    MPI_Comm_size(data->own.comm, &data->size);
    data->users.handle = MPI_Comm_c2f(data->users.comm);
    data->ends_mpi = prmi_world_is_ours() && !atomic_exchange(&has_one_that_ends_mpi, true);
    return true;
}

static void initialize(sidl_prmi_MPIParallelContext self, MPI_Comm cohort, sidl_BaseInterface *ex)
{
    context_data *data = malloc(sizeof *data);
    if (!data) {
        sidl_raise_memory(ex, "a parallel context");
        return;
    }
    *data = (context_data){.own.comm = MPI_COMM_NULL, .users.comm = MPI_COMM_NULL};
    /* A destructor that runs while this thread waits may use the context too. */
    data->turn = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    sidl_library_enter();
    const bool has_joined = join(data, cohort, ex);
    sidl_library_leave();
    if (has_joined)
        sidl_prmi_MPIParallelContext__set_data(self, data);
    else
        free_data(data);
}

sidl_prmi_ParallelContext prmi_mpi_context_create(MPI_Comm cohort, sidl_BaseInterface *ex)
{
    sidl_prmi_MPIParallelContext self = sidl_prmi_MPIParallelContext__create(ex);
    if (self)
        initialize(self, cohort, ex);
    if (!*ex)
        return (sidl_prmi_ParallelContext)self;
    sidl_release(self);
    return NULL;
}

static struct prmi_users_comm no_comm(void)
{
#ifdef OPEN_MPI
    /* Its MPI_Comm_c2f aborts unless MPI runs. This is MPI_COMM_NULL in its mpif.h. */
    return (struct prmi_users_comm){MPI_COMM_NULL, 2};
#else
    return (struct prmi_users_comm){MPI_COMM_NULL, MPI_Comm_c2f(MPI_COMM_NULL)};
#endif
}

struct prmi_users_comm prmi_mpi_context_comm(sidl_prmi_ParallelContext context)
{
    if (!context || !sidl_type_is(sidl_object_type(context), CLASS_NAME))
        return no_comm();
    const context_data *data = sidl_prmi_MPIParallelContext__get_data((sidl_prmi_MPIParallelContext)context);
    return data && prmi_world_is_running() ? data->users : no_comm();
}

struct prmi_users_comm prmi_mpi_context_last_comm(void)
{
    return last_comm.comm != MPI_COMM_NULL && prmi_world_is_running() ? last_comm : no_comm();
}

static context_data *initialized(sidl_prmi_MPIParallelContext self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    context_data *data = sidl_prmi_MPIParallelContext__get_data(self);
    if (!data)
        sidl_raise(ex, PRMI_USAGE_EXCEPTION,
                   "an MPIParallelContext works only between initialize and finalize.");
    return data;
}

static void end_turn(context_data *data)
{
    pthread_mutex_unlock(&data->turn);
    sidl_library_leave();
}

/* NULL after an exception; else end_turn follows. */
static context_data *take_turn(sidl_prmi_MPIParallelContext self, sidl_BaseInterface *ex)
{
    context_data *data = initialized(self, ex);
    if (data && !prmi_world_is_running())
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "MPI has been finalized, so this context can exchange no more.");
    if (!data || *ex || !sidl_may_wait(ex) || !prmi_world_check_thread(ex))
        return NULL;
    sidl_library_enter();
    pthread_mutex_lock(&data->turn);
    if (prmi_series_check(&data->own, ex))
        return data;
    end_turn(data);
    return NULL;
}

void impl_sidl_prmi_MPIParallelContext__dtor(sidl_prmi_MPIParallelContext self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    free_data(sidl_prmi_MPIParallelContext__get_data(self));
}

void impl_sidl_prmi_MPIParallelContext_initialize(sidl_prmi_MPIParallelContext self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    if (!sidl_prmi_MPIParallelContext__get_data(self))
        initialize(self, MPI_COMM_NULL, ex);
}

void impl_sidl_prmi_MPIParallelContext_finalize(sidl_prmi_MPIParallelContext self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    context_data *data = sidl_prmi_MPIParallelContext__get_data(self);
    if (!data || !prmi_world_check_thread(ex))
        return;
    if (prmi_end_is_announced())
        last_comm = data->users;
    const bool ends_mpi = data->ends_mpi && !prmi_end_is_announced();
    sidl_prmi_MPIParallelContext__set_data(self, NULL);
    free_data(data);
    sidl_library_enter();
    if (ends_mpi)
        prmi_end_mpi(ex);
    sidl_library_leave();
}

void impl_sidl_prmi_MPIParallelContext_barrier(sidl_prmi_MPIParallelContext self, sidl_BaseInterface *ex)
{
    context_data *data = take_turn(self, ex);
    if (!data)
        return;
    MPI_Request request;
    prmi_mpi_complete(&data->own, MPI_Ibarrier(data->own.comm, &request), &request, ex);
    end_turn(data);
}

int32_t impl_sidl_prmi_MPIParallelContext_getRank(sidl_prmi_MPIParallelContext self, sidl_BaseInterface *ex)
{
    const context_data *data = initialized(self, ex);
    return data ? data->rank : -1;
}

int32_t impl_sidl_prmi_MPIParallelContext_getSize(sidl_prmi_MPIParallelContext self, sidl_BaseInterface *ex)
{
    const context_data *data = initialized(self, ex);
    return data ? data->size : 0;
}

sidl_bool impl_sidl_prmi_MPIParallelContext_isThreadSafe(SIDL_UNUSED sidl_prmi_MPIParallelContext self,
                                                         sidl_BaseInterface *ex)
{
    *ex = NULL;
    int level = MPI_THREAD_SINGLE;
    if (prmi_world_is_running())
        MPI_Query_thread(&level);
    return level == MPI_THREAD_MULTIPLE;
}

/* MPI would hang or truncate where lengths differ, or where one rank has no room. */
static bool agree_on_length(context_data *data, int64_t length, bool has_room, sidl_BaseInterface *ex)
{
    int64_t most[] = {length, -length, !has_room};
    if (!prmi_mpi_reduce(&data->own, most, 3, ex))
        return false;
    if (most[0] != -most[1])
        sidl_raise(ex, PRMI_MISMATCH_EXCEPTION,
                   "the ranks gave allGather between %d and %d bytes. All must give the same number.",
                   (int)-most[1], (int)most[0]);
    else if (most[2])
        sidl_raise_memory(ex, "allGather, whose result must also be under 2 GiB");
    return !*ex;
}

struct sidl_char__array *impl_sidl_prmi_MPIParallelContext_allGather(sidl_prmi_MPIParallelContext self,
                                                                     struct sidl_char__array *mine,
                                                                     sidl_BaseInterface *ex)
{
    context_data *data = take_turn(self, ex);
    if (!data)
        return NULL;
    const int32_t length = mine ? sidlLength(mine, 0) : 0;
    struct sidl_char__array *all =
        length <= INT32_MAX / data->size ? sidl_char__array_create1d(length * data->size) : NULL;
    if (agree_on_length(data, length, all != NULL, ex) && all && length > 0) {
        for (int32_t i = 0; i < length; i++)
            all->d_firstElement[data->rank * length + i] = sidlArrayElem1(mine, sidlLower(mine, 0) + i);
        MPI_Request request;
        const int code = MPI_Iallgather(MPI_IN_PLACE, 0, MPI_BYTE, all->d_firstElement, length, MPI_BYTE,
                                        data->own.comm, &request);
        if (!prmi_mpi_complete(&data->own, code, &request, ex) && data->own.is_abandoned)
            all = NULL; /* it stays MPI's */
    }
    end_turn(data);
    if (!*ex)
        return all;
    sidl_char__array_deleteRef(all);
    return NULL;
}

static bool reduce(const struct prmi_cohort *cohort, int64_t values[], int count, sidl_BaseInterface *ex)
{
    context_data *data = take_turn((sidl_prmi_MPIParallelContext)cohort->context, ex);
    if (!data)
        return false;
    prmi_mpi_reduce(&data->own, values, count, ex);
    end_turn(data);
    return !*ex;
}

static bool sum(const struct prmi_cohort *cohort, uint64_t values[], int count, sidl_BaseInterface *ex)
{
    context_data *data = take_turn((sidl_prmi_MPIParallelContext)cohort->context, ex);
    if (!data)
        return false;
    prmi_mpi_sum(&data->own, values, count, ex);
    end_turn(data);
    return !*ex;
}

/* Ends the turn of an operation on `bytes`, which stay MPI's if it is abandoned. */
static bool end_turn_on(context_data *data, struct sidl_buffer *bytes, sidl_BaseInterface *ex)
{
    if (data->own.is_abandoned)
        *bytes = (struct sidl_buffer){0};
    end_turn(data);
    return !*ex;
}

static bool broadcast(const struct prmi_cohort *cohort, int32_t root, struct sidl_buffer *bytes,
                      sidl_BaseInterface *ex)
{
    context_data *data = take_turn((sidl_prmi_MPIParallelContext)cohort->context, ex);
    if (!data)
        return false;
    MPI_Request request;
    const int code = MPI_Ibcast(bytes->data, (int)bytes->size, MPI_BYTE, root, data->own.comm, &request);
    prmi_mpi_complete(&data->own, code, &request, ex);
    return end_turn_on(data, bytes, ex);
}

static bool gather(const struct prmi_cohort *cohort, const int32_t starts[], struct sidl_buffer *bytes,
                   sidl_BaseInterface *ex)
{
    context_data *data = take_turn((sidl_prmi_MPIParallelContext)cohort->context, ex);
    if (!data)
        return false;
    /* MPI may read both lists for as long as the operation is pending. */
    int *counts = prmi_series_allocate(&data->own, 2 * (size_t)data->size * sizeof *counts, ex);
    if (counts) {
        int *offsets = counts + data->size;
        for (int rank = 0; rank < data->size; rank++) {
            counts[rank] = starts[rank + 1] - starts[rank];
            offsets[rank] = starts[rank];
        }
        MPI_Request request;
        const int code = MPI_Iallgatherv(MPI_IN_PLACE, 0, MPI_BYTE, bytes->data, counts, offsets, MPI_BYTE,
                                         data->own.comm, &request);
        prmi_mpi_complete(&data->own, code, &request, ex);
        prmi_series_free(&data->own, counts);
    }
    return end_turn_on(data, bytes, ex);
}

static bool collect(const struct prmi_cohort *cohort, size_t width, struct sidl_buffer *bytes,
                    sidl_BaseInterface *ex)
{
    context_data *data = take_turn((sidl_prmi_MPIParallelContext)cohort->context, ex);
    if (!data)
        return false;
    const bool is_root = data->rank == 0;
    MPI_Request request;
    const int code =
        MPI_Igather(is_root ? MPI_IN_PLACE : bytes->data, (int)width, MPI_BYTE, is_root ? bytes->data : NULL,
                    (int)width, MPI_BYTE, 0, data->own.comm, &request);
    prmi_mpi_complete(&data->own, code, &request, ex);
    return end_turn_on(data, bytes, ex);
}

const struct prmi_collectives *prmi_collectives_for(sidl_prmi_ParallelContext context)
{
    static const struct prmi_collectives own = {reduce, sum, broadcast, gather, collect};
    return strcmp(sidl_object_type(context)->name, CLASS_NAME) == 0 ? &own : &prmi_general_collectives;
}
