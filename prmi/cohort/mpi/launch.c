/* Splits a launch into its programs, and sees that all of them want the mpi transport, or none. */
#include "prmi/cohort/mpi/launch.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "prmi/cohort/fault.h"
#include "prmi/cohort/mpi/neighbours.h"
#include "prmi/cohort/mpi/srun.h"
#include "prmi/cohort/mpi/world.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/io/interrupt.h"
#include "sidl/runtime/object/raise.h"

/* What the ranks tell each other. One that is named RANK_ is a rank's own number, or NOBODY. */
enum fact {
    APPNUM,
    IS_TASK,
    FORM,
    PROGRAM,
    COMMAND,
    RANK_WITH_LINES,
    RANK_WITH_MPI,
    RANK_WITHOUT_MPI,
    FACTS
};
enum { NOBODY = INT_MAX };

struct survey {
    int rank, size;
    int own[FACTS], least[FACTS], most[FACTS];
    struct prmi_srun_task task;
    int *lines; /* of all ranks, where this one has read them */
};

static atomic_bool is_transport_agreed;

static void describe_rank(struct survey *survey)
{
    MPI_Comm_rank(MPI_COMM_WORLD, &survey->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &survey->size);
    int *own = survey->own;
    int *attribute;
    int found;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, (void *)&attribute, &found);
    own[APPNUM] = found && *attribute > 0 ? *attribute : 0;
    own[IS_TASK] = survey->size > 1 && prmi_srun_describe_task(survey->rank, &survey->task);
    own[FORM] = own[IS_TASK] ? (int)prmi_srun_look(survey->size, &survey->lines) : PRMI_SRUN_UNSEEN;
    own[PROGRAM] = survey->task.program;
    own[COMMAND] = survey->task.command;
    own[RANK_WITH_LINES] = survey->lines ? survey->rank : NOBODY;
    const bool wants_mpi = sidl_settings()->transport == SIDL_TRANSPORT_MPI;
    own[RANK_WITH_MPI] = wants_mpi ? survey->rank : NOBODY;
    own[RANK_WITHOUT_MPI] = wants_mpi ? NOBODY : survey->rank;
}

/* Nobody knows yet where a program begins, so the world's first rank speaks for one and its last for another.
 */
static void report_stall(const struct survey *survey)
{
    const bool may_be_another = survey->own[APPNUM] > 0 || survey->own[IS_TASK];
    if (survey->rank == 0 || (survey->rank == survey->size - 1 && may_be_another))
        fprintf(
            stderr,
            "prmi: %s has waited %g s for all %d ranks of MPI_COMM_WORLD to start the library. If a program "
            "of this launch does not use prmi, the others must give their communicators to prmi_init.\n",
            program_invocation_short_name, sidl_settings()->stall_seconds, survey->size);
}

static bool find_extremes(struct prmi_series *series, struct survey *survey, sidl_BaseInterface *ex)
{
    int *both = prmi_series_allocate(series, 2 * sizeof survey->own, ex);
    if (!both)
        return false;
    for (int fact = 0; fact < FACTS; fact++) {
        both[fact] = survey->own[fact];
        both[FACTS + fact] = -survey->own[fact];
    }
    const unsigned mark = sidl_interrupt_mark();
    MPI_Request request;
    int code = MPI_Iallreduce(MPI_IN_PLACE, both, 2 * FACTS, MPI_INT, MPI_MAX, MPI_COMM_WORLD, &request);
    if (code == MPI_SUCCESS &&
        (code = prmi_mpi_wait(series, &request, sidl_settings()->stall_seconds)) == MPI_ERR_PENDING) {
        if (!sidl_is_interrupted(mark))
            report_stall(survey);
        code = MPI_SUCCESS;
    }
    const bool is_done = prmi_mpi_complete(series, code, &request, ex);
    for (int fact = 0; is_done && fact < FACTS; fact++) {
        survey->most[fact] = both[fact];
        survey->least[fact] = -both[FACTS + fact];
    }
    prmi_series_free(series, both);
    return is_done;
}

static bool differs(const struct survey *survey, enum fact fact)
{
    return survey->least[fact] != survey->most[fact];
}

static bool check_transport(const struct survey *survey, sidl_BaseInterface *ex)
{
    is_transport_agreed = survey->least[RANK_WITH_MPI] == NOBODY || survey->least[RANK_WITHOUT_MPI] == NOBODY;
    if (is_transport_agreed)
        return true;
    if (sidl_settings()->error)
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "%s", sidl_settings()->error);
    else
        sidl_raise(
            ex, PRMI_MISMATCH_EXCEPTION,
            "PRMI_TRANSPORT is mpi on rank %d of MPI_COMM_WORLD, but not on rank %d. All ranks of a launch "
            "must have it, or none. " PRMI_FORWARDING_ADVICE,
            survey->least[RANK_WITH_MPI], survey->least[RANK_WITHOUT_MPI]);
    return false;
}

static int receive_line(const struct survey *survey, sidl_BaseInterface *ex)
{
    int line = 0;
    prmi_mpi_check(MPI_Scatter(survey->lines, 1, MPI_INT, &line, 1, MPI_INT, survey->least[RANK_WITH_LINES],
                               MPI_COMM_WORLD),
                   ex);
    return line;
}

/* False, on all ranks, if the launch is known to be one program. Else a number that tells this rank's. */
static bool tell_programs_apart(const struct survey *survey, int *program, sidl_BaseInterface *ex)
{
    const enum prmi_srun_form form = (enum prmi_srun_form)survey->most[FORM];
    if (differs(survey, APPNUM)) {
        *program = survey->own[APPNUM];
        return true;
    }
    if (!survey->least[IS_TASK] || form == PRMI_SRUN_PLAIN)
        return false;
    if (form != PRMI_SRUN_UNSEEN) {
        *program = form == PRMI_SRUN_LINES ? receive_line(survey, ex) : survey->task.component;
        return true;
    }
    /* Arguments alone prove nothing: they may come from %t, or from a wrapper. */
    *program = survey->task.program ^ survey->task.component;
    return differs(survey, COMMAND) || differs(survey, PROGRAM);
}

static MPI_Comm split(struct prmi_series *series, const struct survey *survey, sidl_BaseInterface *ex)
{
    int program;
    if (!tell_programs_apart(survey, &program, ex))
        return prmi_mpi_duplicate(series, MPI_COMM_WORLD, ex);
    MPI_Comm comm;
    return !*ex && prmi_mpi_check(MPI_Comm_split(MPI_COMM_WORLD, program, 0, &comm), ex) ? comm
                                                                                         : MPI_COMM_NULL;
}

MPI_Comm prmi_launch_split(struct prmi_series *series, sidl_BaseInterface *ex)
{
    struct survey survey = {0};
    describe_rank(&survey);
    /* Splitting has no nonblocking form. Coming second, this shows that no rank has given up the first. */
    if (find_extremes(series, &survey, ex))
        prmi_neighbours_find(series, MPI_COMM_WORLD, ex);
    MPI_Comm comm = !*ex && check_transport(&survey, ex) ? split(series, &survey, ex) : MPI_COMM_NULL;
    free(survey.lines);
    return comm;
}

/* A program that gave its own communicator and has another transport never touches MPI_COMM_WORLD, so only
 * time can show it. */
bool prmi_launch_await_transport(int cohort_size, sidl_BaseInterface *ex)
{
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const double seconds =
        is_transport_agreed || cohort_size == size ? INFINITY : sidl_settings()->connect_seconds;
    struct prmi_series series = {.comm = MPI_COMM_NULL};
    const unsigned mark = sidl_interrupt_mark();
    MPI_Request request;
    int code = MPI_Ibarrier(MPI_COMM_WORLD, &request);
    if (code == MPI_SUCCESS && (code = prmi_mpi_wait(&series, &request, seconds)) == MPI_ERR_PENDING &&
        !sidl_is_interrupted(mark)) {
        prmi_series_abandon(&series);
        sidl_raise(
            ex, PRMI_TIMEOUT_EXCEPTION,
            "PRMI_TRANSPORT is mpi here, but not all %d ranks of MPI_COMM_WORLD have started the library "
            "with it within %g s (PRMI_CONNECT_SECONDS). All ranks of a launch must have it, or "
            "none. " PRMI_FORWARDING_ADVICE,
            size, seconds);
    } else {
        prmi_mpi_complete(&series, code == MPI_ERR_PENDING ? MPI_SUCCESS : code, &request, ex);
    }
    if (series.is_abandoned)
        prmi_world_leave_half_started();
    return !*ex;
}
