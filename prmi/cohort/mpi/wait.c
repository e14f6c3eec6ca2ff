/* Waits for MPI inside the loop, and gives up exchanges that were interrupted. */
#include "prmi/cohort/mpi/wait.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "prmi/cohort/activity.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/io/interrupt.h"
#include "sidl/runtime/io/loop.h"
#include "sidl/runtime/object/raise.h"

enum { TESTS_PER_PROBE = 16, TAG_ABANDONED = 1 };

static atomic_bool was_any_abandoned;

struct completion {
    struct sidl_poller poller;
    pthread_t thread; /* no other one may enter MPI */
    struct prmi_series *series;
    MPI_Request *request;
    int code, finished;
    unsigned mark, tests;
};

static void listen_to(struct prmi_series *series)
{
    for (int found = series->comm != MPI_COMM_NULL; found;) {
        MPI_Message message;
        if (MPI_Improbe(MPI_ANY_SOURCE, TAG_ABANDONED, series->comm, &found, &message, MPI_STATUS_IGNORE) !=
                MPI_SUCCESS ||
            !found)
            return;
        MPI_Mrecv(NULL, 0, MPI_BYTE, &message, MPI_STATUS_IGNORE);
        series->has_heard = true;
    }
}

static bool test_request(struct sidl_poller *poller)
{
    struct completion *completion = SIDL_OWNER_OF(poller, struct completion, poller);
    if (completion->finished || !pthread_equal(completion->thread, pthread_self()))
        return false;
    completion->code = MPI_Test(completion->request, &completion->finished, MPI_STATUS_IGNORE);
    completion->finished |= completion->code != MPI_SUCCESS;
    if (completion->series && ++completion->tests % TESTS_PER_PROBE == 0)
        listen_to(completion->series);
    return completion->finished;
}

static bool is_over(void *context)
{
    const struct completion *completion = context;
    return completion->finished ||
           (completion->series && (completion->series->has_heard || sidl_is_interrupted(completion->mark)));
}

/* MPI's own waits spin, which takes milliseconds where ranks share a core. */
int prmi_mpi_wait(struct prmi_series *series, MPI_Request *request, double seconds)
{
    struct completion completion = {.poller.poll = test_request,
                                    .thread = pthread_self(),
                                    .series = series,
                                    .request = request,
                                    .mark = sidl_interrupt_mark()};
    sidl_loop_lock();
    if (!test_request(&completion.poller)) {
        sidl_poller_start(&completion.poller);
        sidl_loop_wait(is_over, &completion, seconds);
        sidl_poller_stop(&completion.poller);
    }
    sidl_loop_unlock();
    return completion.finished ? completion.code : MPI_ERR_PENDING;
}

bool prmi_mpi_check(int code, sidl_BaseInterface *ex)
{
    if (code == MPI_SUCCESS)
        return true;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length;
    MPI_Error_string(code, text, &length);
    sidl_raise(ex, "sidl.rmi.NetworkException", "MPI failed within the cohort: %s", text);
    return false;
}

void prmi_series_abandon(struct prmi_series *series)
{
    series->is_abandoned = true;
    was_any_abandoned = true;
    listen_to(series);
    if (series->comm == MPI_COMM_NULL || series->has_heard)
        return;
    int rank;
    int size;
    MPI_Comm_rank(series->comm, &rank);
    MPI_Comm_size(series->comm, &size);
    for (int other = 0; other < size; other++) {
        MPI_Request request;
        if (other != rank &&
            MPI_Isend(NULL, 0, MPI_BYTE, other, TAG_ABANDONED, series->comm, &request) == MPI_SUCCESS)
            MPI_Request_free(&request);
    }
}

bool prmi_series_check(const struct prmi_series *series, sidl_BaseInterface *ex)
{
    if (series->is_abandoned)
        sidl_raise(
            ex, SIDL_INTERRUPTED_EXCEPTION,
            "%s was interrupted while it waited for the other ranks of its cohort, and MPI cannot take "
            "that exchange back. Nothing collective can follow but prmi_finalize.",
            series->has_heard ? "another rank" : "this rank");
    return !series->is_abandoned;
}

bool prmi_series_was_any_abandoned(void)
{
    return was_any_abandoned;
}

static int wait_for_cohort(struct prmi_series *series, MPI_Request *request)
{
    const double seconds = series->comm == MPI_COMM_NULL ? INFINITY : sidl_settings()->stall_seconds;
    const unsigned mark = sidl_interrupt_mark();
    const int code = prmi_mpi_wait(series, request, seconds);
    if (code != MPI_ERR_PENDING || series->has_heard || sidl_is_interrupted(mark))
        return code;
    int rank;
    int size;
    MPI_Comm_rank(series->comm, &rank);
    MPI_Comm_size(series->comm, &size);
    prmi_report_exchange_stall(rank, size, seconds);
    return prmi_mpi_wait(series, request, INFINITY);
}

bool prmi_mpi_complete(struct prmi_series *series, int code, MPI_Request *request, sidl_BaseInterface *ex)
{
    if (code == MPI_SUCCESS)
        code = wait_for_cohort(series, request);
    if (code == MPI_ERR_PENDING)
        code = prmi_mpi_wait(NULL, request, PRMI_GRACE_SECONDS);
    if (code == MPI_ERR_PENDING)
        prmi_series_abandon(series);
    return prmi_series_check(series, ex) && prmi_mpi_check(code, ex);
}

void *prmi_series_allocate(struct prmi_series *series, size_t size, sidl_BaseInterface *ex)
{
    void *buffer = calloc(1, size);
    if (buffer)
        return buffer;
    sidl_raise_memory(ex, "an exchange within the cohort");
    prmi_series_abandon(series);
    return NULL;
}

void prmi_series_free(const struct prmi_series *series, void *buffer)
{
    if (!series->is_abandoned)
        free(buffer);
}

/* The type has 64 bits. */
static bool reduce_all(struct prmi_series *series, void *values, int count, MPI_Datatype type,
                       MPI_Op operation, sidl_BaseInterface *ex)
{
    const size_t size = (size_t)count * sizeof(uint64_t);
    void *copy = prmi_series_allocate(series, size, ex);
    if (!copy)
        return false;
    memcpy(copy, values, size);
    MPI_Request request;
    const int code = MPI_Iallreduce(MPI_IN_PLACE, copy, count, type, operation, series->comm, &request);
    if (prmi_mpi_complete(series, code, &request, ex))
        memcpy(values, copy, size);
    prmi_series_free(series, copy);
    return !*ex;
}

bool prmi_mpi_reduce(struct prmi_series *series, int64_t values[], int count, sidl_BaseInterface *ex)
{
    return reduce_all(series, values, count, MPI_INT64_T, MPI_MAX, ex);
}

bool prmi_mpi_sum(struct prmi_series *series, uint64_t values[], int count, sidl_BaseInterface *ex)
{
    return reduce_all(series, values, count, MPI_UINT64_T, MPI_SUM, ex);
}

MPI_Comm prmi_mpi_duplicate(struct prmi_series *series, MPI_Comm comm, sidl_BaseInterface *ex)
{
    MPI_Comm *place = prmi_series_allocate(series, sizeof(MPI_Comm), ex);
    MPI_Request request;
    const bool is_made =
        place && prmi_mpi_complete(series, MPI_Comm_idup(comm, place, &request), &request, ex);
    MPI_Comm copy = is_made ? *place : MPI_COMM_NULL;
    prmi_series_free(series, place);
    return copy;
}
