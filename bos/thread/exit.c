/* Ends the library as the process ends, in three steps:
 *
 *   an exit handler, or MPI_Finalize   calls prmi_finalize, while all that it needs is still there;
 *   this library's destructor          ends MPI, now that the program's own handlers cannot want it;
 *   a handler after all destructors    changes the status, now that all results are written. */
#include "bos/thread/exit.h"

#include <errno.h>
#include <prmi.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

#include "bos/thread/executor.h"
#include "prmi/cohort/cohort.h"
#include "prmi/cohort/mpi/end.h"
#include "prmi/cohort/mpi/neighbours.h"
#include "prmi/cohort/mpi/world.h"
#include "prmi/proxy/proxy.h"
#include "protocols/native/native.h"
#include "sidl/runtime/io/interrupt.h"
#include "sidl/runtime/io/loop.h"
#include "sidl/runtime/rmi/call_log.h"
#include "sidl/runtime/rmi/failures.h"
#include "sidl_dynamic.h"

enum { STATUS_MASK = 0xff };

static struct {
    atomic_bool is_watched, has_channel;
    atomic_bool is_due;          /* the library has been used since it was last ended here */
    bool is_forked;              /* from a process that used it */
    bool is_orderly;             /* an exit with status 0 is under way, from outside the library */
    atomic_bool has_own_channel; /* since the fork */
    atomic_bool is_exiting;
    pthread_t exiting_thread;
    bool has_failed;
    struct sidl_buffer unreported; /* a failure that rank 0 may have too */
} ending;

static bool is_inside_library(void)
{
    return sidl_library_is_entered() || bos_is_in_method() || sidl_loop_is_mine();
}

static void describe(sidl_BaseInterface thrown, struct sidl_buffer *text)
{
    sidl_BaseInterface failures[2] = {NULL, NULL};
    char *note = sidl_BaseException_getNote((sidl_BaseException)thrown, &failures[0]);
    char *trace = sidl_BaseException_getTrace((sidl_BaseException)thrown, &failures[1]);
    sidl_buffer_printf(text, "%s: %s\n%s", sidl_object_type(thrown)->name, note ? note : "",
                       trace ? trace : "");
    free(note);
    free(trace);
    sidl_release(failures[0]);
    sidl_release(failures[1]);
}

static void report(void)
{
    if (ending.unreported.size > 0 || ending.unreported.failed)
        fprintf(stderr, "prmi: %s fails at its end: %s", program_invocation_short_name,
                ending.unreported.failed ? "out of memory\n" : sidl_buffer_text(&ending.unreported));
    sidl_buffer_free(&ending.unreported);
}

/* Takes the exception. Only the cohort's reduction at MPI's end shows whether rank 0 reports the same. */
static void fail(sidl_BaseInterface thrown, bool may_be_shared)
{
    if (!thrown)
        return;
    if (!prmi_end_root_reports_failure())
        report();
    sidl_buffer_free(&ending.unreported);
    ending.has_failed = true;
    describe(thrown, &ending.unreported);
    sidl_release(thrown);
    prmi_end_note_failure(XXH3_64bits(ending.unreported.data, ending.unreported.size) | 1);
    if (!may_be_shared)
        report();
}

static void finish(void)
{
    if (!atomic_exchange(&ending.is_due, false))
        return;
    const struct prmi_cohort *cohort = prmi_cohort_started();
    const bool may_be_shared = cohort && cohort->rank > 0 && prmi_world_is_running();
    sidl_BaseInterface thrown = NULL;
    prmi_finalize(&thrown);
    ending.has_channel = false;
    fail(thrown, may_be_shared);
}

static void finish_with_mpi(void)
{
    if (ending.is_forked || is_inside_library())
        return;
    native_mpi_adopt();
    finish();
}

/* All else is the parent's. */
static void finish_in_child(void)
{
    sidl_BaseInterface thrown = NULL;
    ending.has_own_channel = false;
    prmi_proxies_flush(&thrown);
    sidl_call_logs_flush(&thrown);
    if (thrown)
        describe(thrown, &ending.unreported);
    ending.has_failed = thrown != NULL;
    sidl_release(thrown);
    report();
}

void bos_exit_give_way(void)
{
    while (ending.is_exiting && !pthread_equal(ending.exiting_thread, pthread_self()) && gettid() == getpid())
        pause();
}

static void finish_at_exit(int status, SIDL_UNUSED void *unused)
{
    if (ending.has_own_channel && (status & STATUS_MASK) == 0 && !is_inside_library())
        finish_in_child();
    ending.is_orderly = (status & STATUS_MASK) == 0 && !ending.is_forked && !is_inside_library();
    if (!ending.is_orderly)
        return;
    ending.exiting_thread = pthread_self();
    ending.is_exiting = true;
    prmi_end_announce();
    finish();
}

static void end_mpi(void)
{
    if (!ending.is_orderly || is_inside_library() || !prmi_world_is_ours() || !prmi_world_is_running())
        return;
    /* Once MPI has ended, another rank's failing status may get this one killed. The C library's fcloseall
     * only flushes, as exit does; fflush(NULL) would wait for a thread that reads the standard input. */
    fcloseall();
    sidl_BaseInterface thrown = NULL;
    prmi_end_mpi(&thrown);
    ending.is_orderly = false;
    fail(thrown, false);
}

static void settle_status(int status, SIDL_UNUSED void *unused)
{
    if (ending.is_forked && ending.has_failed && (status & STATUS_MASK) == 0)
        exit(EXIT_FAILURE);
    if (ending.is_forked)
        return;
    if (!prmi_end_root_reports_failure())
        report();
    const uint64_t uncollected = sidl_failures_uncollected();
    if ((status & STATUS_MASK) != 0 || (!ending.has_failed && uncollected == 0))
        return;
    if (!ending.has_failed)
        fprintf(stderr, "prmi: %s fails at its end: nobody has collected the failure of %llu call%s\n",
                program_invocation_short_name, (unsigned long long)uncollected, uncollected == 1 ? "" : "s");
    if (!is_inside_library() && !prmi_world_is_running()) {
        fcloseall();
        prmi_neighbours_await();
    }
    /* The C library goes on with the handlers that are left, and takes the later status. */
    exit(EXIT_FAILURE);
}

/* Where a library's constructor was the first to use this one, the handler comes after the destructors. */
static void catch_up(int status, SIDL_UNUSED void *unused)
{
    if (!ending.is_due)
        return;
    finish_at_exit(status, NULL);
    end_mpi();
}

/* Handlers that a destructor adds run once all destructors have. */
__attribute__((destructor)) static void end_after_program(void)
{
    end_mpi();
    on_exit(settle_status, NULL);
    on_exit(catch_up, NULL);
}

void bos_exit_watch(void)
{
    ending.is_watched = true;
    ending.is_due = true;
    on_exit(finish_at_exit, NULL);
}

static void watch_mpi(SIDL_UNUSED struct sidl_task *task)
{
    sidl_loop_unlock();
    prmi_end_watch();
    sidl_loop_lock();
}

void bos_exit_note_channel(void)
{
    static struct sidl_task task = {.run = watch_mpi};
    ending.has_own_channel = ending.is_forked;
    if (ending.is_forked || atomic_exchange(&ending.has_channel, true))
        return;
    if (!ending.is_due)
        bos_exit_watch();
    /* This may be the helper thread, which must stay out of MPI. */
    sidl_task_defer_to_caller(&task);
}

static void note_fork(void)
{
    ending.has_own_channel = false;
    ending.has_failed = false;
    ending.is_exiting = false;
    ending.is_forked |= ending.is_watched || sidl_failures_uncollected() > 0;
}

__attribute__((constructor)) static void hook_into_process(void)
{
    pthread_atfork(NULL, NULL, note_fork);
    prmi_end_on_finalize(finish_with_mpi);
}
