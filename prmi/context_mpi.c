/* The class sidl.prmi.MPIParallelContext: a cohort on duplicates of one communicator. */
#include "prmi/context.h"

#include <pthread.h>
#include <stdlib.h>

#include "prmi/context_world.h"
#include "prmi/fault.h"
#include "sidl/runtime/object.h"
#include "sidl/runtime/raise.h"
#include "sidl_prmi_MPIParallelContext_Impl.h"

/* It exists from initialize to finalize. */
struct sidl_prmi_MPIParallelContext__data {
    MPI_Comm own, users; /* apart, so that the context's exchanges never meet the user's */
    int rank, size;
    bool started_mpi;
    pthread_mutex_t turn; /* threads may not overlap their collective operations on one communicator */
};
typedef struct sidl_prmi_MPIParallelContext__data context_data;

static void free_data(context_data *data)
{
    if (!data)
        return;
    if (prmi_world_is_running()) {
        if (data->own != MPI_COMM_NULL)
            MPI_Comm_free(&data->own);
        if (data->users != MPI_COMM_NULL)
            MPI_Comm_free(&data->users);
    }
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
    return cohort == MPI_COMM_SELF || prmi_world_check_launcher(ex);
}

static bool join(context_data *data, MPI_Comm cohort, sidl_BaseInterface *ex)
{
    data->started_mpi = prmi_world_start(ex);
    if (*ex || !check_cohort(cohort, ex))
        return false;
    data->users = cohort == MPI_COMM_NULL ? prmi_world_program(ex) : prmi_mpi_duplicate(cohort, ex);
    if (!*ex)
        data->own = prmi_mpi_duplicate(data->users, ex);
    if (*ex)
        return false;
    MPI_Comm_set_errhandler(data->own, MPI_ERRORS_RETURN);
    MPI_Comm_rank(data->own, &data->rank);
    MPI_Comm_size(data->own, &data->size);
    MPI_Comm last = data->started_mpi ? prmi_mpi_duplicate(data->own, ex) : MPI_COMM_NULL;
    if (last != MPI_COMM_NULL)
        prmi_world_end_at_exit(last);
    return !*ex;
}

static void initialize(sidl_prmi_MPIParallelContext self, MPI_Comm cohort, sidl_BaseInterface *ex)
{
    context_data *data = malloc(sizeof *data);
    if (!data) {
        sidl_raise_memory(ex, "a parallel context");
        return;
    }
    *data = (context_data){.own = MPI_COMM_NULL, .users = MPI_COMM_NULL};
    /* A destructor that runs while this thread waits may use the context too. */
    data->turn = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    if (join(data, cohort, ex))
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

MPI_Comm prmi_mpi_context_comm(sidl_prmi_ParallelContext context)
{
    if (!context || !sidl_type_is(sidl_object_type(context), "sidl.prmi.MPIParallelContext"))
        return MPI_COMM_NULL;
    const context_data *data = sidl_prmi_MPIParallelContext__get_data((sidl_prmi_MPIParallelContext)context);
    return data && prmi_world_is_running() ? data->users : MPI_COMM_NULL;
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

/* NULL after an exception; else the caller unlocks `turn`. */
static context_data *take_turn(sidl_prmi_MPIParallelContext self, sidl_BaseInterface *ex)
{
    context_data *data = initialized(self, ex);
    if (data && !prmi_world_is_running())
        sidl_raise(ex, PRMI_USAGE_EXCEPTION,
                   "MPI has been finalized. Call prmi_finalize before MPI_Finalize.");
    if (!data || *ex)
        return NULL;
    pthread_mutex_lock(&data->turn);
    return data;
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
    const bool ends_mpi = data && data->started_mpi && prmi_world_is_running();
    sidl_prmi_MPIParallelContext__set_data(self, NULL);
    free_data(data);
    if (ends_mpi)
        prmi_world_end(ex);
}

void impl_sidl_prmi_MPIParallelContext_barrier(sidl_prmi_MPIParallelContext self, sidl_BaseInterface *ex)
{
    context_data *data = take_turn(self, ex);
    if (!data)
        return;
    MPI_Request request;
    prmi_mpi_complete(MPI_Ibarrier(data->own, &request), &request, ex);
    pthread_mutex_unlock(&data->turn);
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
static bool agree_on_length(const context_data *data, int length, bool has_room, sidl_BaseInterface *ex)
{
    int most[] = {length, -length, !has_room};
    MPI_Request request;
    if (!prmi_mpi_complete(MPI_Iallreduce(MPI_IN_PLACE, most, 3, MPI_INT, MPI_MAX, data->own, &request),
                           &request, ex))
        return false;
    if (most[0] != -most[1])
        sidl_raise(ex, PRMI_MISMATCH_EXCEPTION,
                   "the ranks gave allGather between %d and %d bytes. All must give the same number.",
                   -most[1], most[0]);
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
        prmi_mpi_complete(MPI_Iallgather(MPI_IN_PLACE, 0, MPI_BYTE, all->d_firstElement, length, MPI_BYTE,
                                         data->own, &request),
                          &request, ex);
    }
    pthread_mutex_unlock(&data->turn);
    if (!*ex)
        return all;
    sidl_char__array_deleteRef(all);
    return NULL;
}
