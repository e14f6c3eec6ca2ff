/* Learns of MPI_Finalize through an attribute of MPI_COMM_SELF, and calls it where the library started MPI.
 */
#include "prmi/cohort/mpi/end.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>
#include <utlist.h>

#include "prmi/cohort/mpi/progress.h"
#include "prmi/cohort/mpi/world.h"
#include "sidl/runtime/io/interrupt.h"
#include "sidl/runtime/io/loop.h"
#include "sidl/runtime/object/raise.h"
#include "sidl_glue.h"

/* Long enough for ranks that have to hear of an abandoned exchange first. */
static const double PATIENCE_SECONDS = 3 * PRMI_GRACE_SECONDS;

/* A cohort's last one. It outlasts the context, since ranks may leave the library in different ways, and long
 * before MPI ends. */
struct reduction {
    MPI_Comm comm;
    MPI_Request request;
    bool has_begun;
    int64_t most[2]; /* of the digests, and of their complements */
    struct reduction *next;
};

static struct {
    void (*finish)(void);
    pthread_mutex_t mutex; /* guards the start of the watch, and the list while it grows */
    atomic_bool is_watched, is_announced, is_over, is_forked;
    bool is_ours_to_end, root_reports_failure;
    struct reduction *reductions;
    uint64_t digest;
} end = {.mutex = PTHREAD_MUTEX_INITIALIZER};

static void begin_reduction(struct reduction *reduction)
{
    reduction->has_begun = true;
    reduction->most[0] = (int64_t)end.digest;
    reduction->most[1] = ~reduction->most[0];
    if (MPI_Iallreduce(MPI_IN_PLACE, reduction->most, 2, MPI_INT64_T, MPI_MAX, reduction->comm,
                       &reduction->request) != MPI_SUCCESS)
        reduction->request = MPI_REQUEST_NULL;
}

static void close_reduction(struct reduction *reduction)
{
    int rank;
    MPI_Comm_rank(reduction->comm, &rank);
    end.root_reports_failure |= rank > 0 && end.digest != 0 && reduction->most[0] == (int64_t)end.digest &&
                                reduction->most[1] == ~reduction->most[0];
    MPI_Comm_free(&reduction->comm);
    LL_DELETE(end.reductions, reduction);
    free(reduction);
}

/* MPI_Finalize would wait for the same ranks, but spin meanwhile. `series` and `seconds` are as for
 * prmi_mpi_wait. After false it can be taken up again. */
static bool await_cohorts(struct prmi_series *series, double seconds)
{
    for (struct reduction *reduction = end.reductions; reduction; reduction = reduction->next)
        if (!reduction->has_begun)
            begin_reduction(reduction);
    while (end.reductions) {
        /* A signal handler may call MPI_Finalize while its thread has the loop's lock. */
        if (sidl_loop_is_mine())
            MPI_Wait(&end.reductions->request, MPI_STATUS_IGNORE);
        else if (prmi_mpi_wait(series, &end.reductions->request, seconds) == MPI_ERR_PENDING)
            break;
        close_reduction(end.reductions);
    }
    return !end.reductions;
}

/* MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF, the newest first. */
static int see_mpi_end(SIDL_UNUSED MPI_Comm self, SIDL_UNUSED int key, SIDL_UNUSED void *value,
                       SIDL_UNUSED void *state)
{
    if (end.is_forked || atomic_exchange(&end.is_over, true))
        return MPI_SUCCESS;
    if (!end.is_ours_to_end) {
        prmi_end_announce();
        prmi_world_claim();
        if (end.finish)
            end.finish();
    }
    await_cohorts(NULL, INFINITY);
    pthread_mutex_lock(&end.mutex);
    prmi_progress_end();
    pthread_mutex_unlock(&end.mutex);
    return MPI_SUCCESS;
}

void prmi_end_on_finalize(void (*finish)(void))
{
    end.finish = finish;
}

void prmi_end_come_first(void)
{
    int key;
    if (end.is_over || MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, see_mpi_end, &key, NULL) != MPI_SUCCESS)
        return;
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Comm_free_keyval(&key);
}

static void watch(void)
{
    pthread_mutex_lock(&end.mutex);
    if (!end.is_over) {
        if (!atomic_exchange(&end.is_watched, true))
            prmi_end_come_first();
        prmi_progress_begin();
    }
    pthread_mutex_unlock(&end.mutex);
}

void prmi_end_watch(void)
{
    if (!end.is_watched && !end.is_forked && prmi_world_may_call_unasked())
        watch();
}

void prmi_end_watch_as_starter(void)
{
    if (!end.is_forked && prmi_world_may_call())
        watch();
}

/* MPI may start after the library. Another thread than the first could find it just as that one ends it. */
static double on_idle(double idle)
{
    if (!end.is_watched && !end.is_forked && prmi_world_is_running() && gettid() == getpid())
        prmi_end_watch();
    return prmi_progress_idle(idle);
}

static bool has_cohort(MPI_Comm comm)
{
    int likeness = MPI_UNEQUAL;
    pthread_mutex_lock(&end.mutex);
    for (struct reduction *each = end.reductions; each && likeness == MPI_UNEQUAL; each = each->next)
        MPI_Comm_compare(each->comm, comm, &likeness);
    pthread_mutex_unlock(&end.mutex);
    return likeness != MPI_UNEQUAL;
}

void prmi_end_add_cohort(struct prmi_series *series, sidl_BaseInterface *ex)
{
    if (end.is_over || has_cohort(series->comm))
        return;
    struct reduction *reduction = prmi_series_allocate(series, sizeof *reduction, ex);
    if (reduction)
        reduction->comm = prmi_mpi_duplicate(series, series->comm, ex);
    if (!reduction || *ex) {
        free(reduction);
        return;
    }
    pthread_mutex_lock(&end.mutex);
    LL_APPEND(end.reductions, reduction);
    pthread_mutex_unlock(&end.mutex);
}

void prmi_end_note_failure(uint64_t digest)
{
    end.digest = digest;
    end.root_reports_failure = false;
}

bool prmi_end_root_reports_failure(void)
{
    return end.root_reports_failure;
}

void prmi_end_announce(void)
{
    end.is_announced = true;
}

bool prmi_end_is_announced(void)
{
    return end.is_announced;
}

/* MPI_Finalize cannot be left, so it is entered only once the other ranks are known to come. */
static bool have_all_come(void)
{
    struct prmi_series series = {.comm = MPI_COMM_NULL};
    if (prmi_world_is_half_started())
        return false;
    if (prmi_series_was_any_abandoned())
        return await_cohorts(NULL, PATIENCE_SECONDS);
    if (await_cohorts(&series, INFINITY) || await_cohorts(NULL, PRMI_GRACE_SECONDS))
        return true;
    prmi_series_abandon(&series);
    return false;
}

void prmi_end_mpi(sidl_BaseInterface *ex)
{
    if (end.is_over || end.is_forked || !prmi_world_is_ours() || !prmi_world_is_running())
        return;
    if (!have_all_come()) {
        sidl_raise(ex, SIDL_INTERRUPTED_EXCEPTION,
                   "MPI was not finalized, because a wait for the other ranks was interrupted and they have "
                   "not all come since. The launcher may kill them when this rank exits.");
        return;
    }
    end.is_ours_to_end = true;
    /* MPI_Finalize must not begin while another thread's wait is in MPI. */
    pthread_mutex_lock(&end.mutex);
    prmi_progress_end();
    pthread_mutex_unlock(&end.mutex);
    if (MPI_Finalize() != MPI_SUCCESS)
        sidl_raise(ex, "sidl.rmi.NetworkException", "MPI_Finalize failed.");
}

/* A child that was forked before MPI started may start its own. */
static void note_fork(void)
{
    end.is_forked = end.is_forked || end.is_watched || prmi_world_is_running();
    prmi_progress_disown();
}

__attribute__((constructor)) static void hook_into_process(void)
{
    pthread_atfork(NULL, NULL, note_fork);
    sidl_loop_on_idle(on_idle);
}
