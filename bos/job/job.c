/* The class sidl.prmi.Job. The cohort's rank 0 has the launch, and tells the others what comes of it. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "bos/client/connect.h"
#include "bos/job/launch.h"
#include "bos/job/spawn.h"
#include "bos/names/listening.h"
#include "bos/thread/wait.h"
#include "prmi/cohort/cohort.h"
#include "prmi/cohort/fault.h"
#include "prmi/tree/build.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/io/interrupt.h"
#include "sidl/runtime/object/text.h"
#include "sidl_dynamic.h"
#include "sidl_prmi_Job_Impl.h"

static const double FIRST_PAUSE_SECONDS = 1e-3, LONGEST_PAUSE_SECONDS = 0.05;

enum need { RANKS, CORES, MEMORY, HOSTS, NEEDS };
static const char *const OPTIONS[NEEDS] = {"-n", "--cores", "--memory", "--hosts"};

struct sidl_prmi_Job__data {
    char *needs[NEEDS]; /* the options' values; NULL where nothing is set */
    /* Once it has been started: */
    uint64_t number; /* among rank 0's jobs, from 1 */
    pid_t starter;
    char *title;               /* the command, for messages */
    struct bos_launch *launch; /* on rank 0 */
};
typedef struct sidl_prmi_Job__data job_data;

void impl_sidl_prmi_Job__ctor(sidl_prmi_Job self, sidl_BaseInterface *ex)
{
    job_data *job = sidl_allocate(sizeof *job, "a job", ex);
    sidl_prmi_Job__set_data(self, job);
    if (job)
        sidl_replace_text(&job->needs[RANKS], "1", ex);
}

/* Does something to the launch, if this rank has one. */
static void tell_launch(const job_data *job, void (*act)(struct bos_launch *launch))
{
    if (!job->launch)
        return;
    sidl_loop_lock();
    act(job->launch);
    sidl_loop_unlock();
}

/* It does not wait, so that the moments which jobs have to end overlap. */
void impl_sidl_prmi_Job__dtor(sidl_prmi_Job self, sidl_BaseInterface *ex)
{
    job_data *job = sidl_prmi_Job__get_data(self);
    *ex = NULL;
    if (!job)
        return;
    if (job->starter == getpid())
        tell_launch(job, bos_launch_release);
    for (int need = 0; need < NEEDS; need++)
        free(job->needs[need]);
    free(job->title);
    free(job);
}

/* One rank's part in a call of a method. */
struct call {
    job_data *job;
    const char *method;
    const struct prmi_cohort *cohort; /* NULL if no exchange can be made */
    struct sidl_buffer arguments;     /* what must be the same on all ranks */
    sidl_BaseInterface *ex;
};

enum stage { BEFORE_START, AFTER_START, AT_ANY_TIME };

static struct call begin(sidl_prmi_Job self, const char *method, enum stage stage, sidl_BaseInterface *ex)
{
    struct call call = {sidl_prmi_Job__get_data(self), method, .ex = ex};
    const job_data *job = call.job;
    *ex = NULL;
    sidl_library_enter();
    if (job->number && job->starter != getpid())
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "Job.%s: a forked child cannot use its parent's job.", method);
    else
        call.cohort = prmi_cohort(ex);
    if (stage == BEFORE_START && job->number)
        sidl_raise(ex, PRMI_USAGE_EXCEPTION,
                   "Job.%s: the job '%s' has been started already. Make a new Job for each start.", method,
                   job->title);
    if (stage == AFTER_START && !job->number)
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "Job.%s: the job has not been started. Call start first.",
                   method);
    return call;
}

static void end(struct call *call)
{
    sidl_buffer_free(&call->arguments);
    sidl_library_leave();
}

/* True if all ranks make the same call, and none has an exception. */
static bool agree(const struct call *call)
{
    if (!call->cohort)
        return false;
    struct sidl_buffer mine = {.failed = call->arguments.failed}, first = {0};
    sidl_put_text(&mine, call->method);
    sidl_put_u64(&mine, call->job->number);
    sidl_put(&mine, call->arguments.data, call->arguments.size);
    sidl_put(&first, mine.data, mine.size);
    if (mine.failed)
        sidl_raise_memory(call->ex, "a job");
    if (prmi_cohort_broadcast(call->cohort, &first, call->ex)) {
        if (first.size != mine.size || memcmp(first.data, mine.data, mine.size) != 0)
            sidl_raise(
                call->ex, PRMI_MISMATCH_EXCEPTION,
                "Job.%s: the call of rank %d differs from rank 0's. All ranks must call the same method "
                "of the same job, with the same arguments.",
                call->method, call->cohort->rank);
        prmi_cohort_agree(call->cohort, call->ex);
    }
    sidl_buffer_free(&mine);
    sidl_buffer_free(&first);
    return !*call->ex;
}

/* Replaces every rank's number by rank 0's. */
static bool share(const struct call *call, uint64_t *number)
{
    *number = call->cohort->rank == 0 ? *number : 0;
    return prmi_cohort_sum(call->cohort, number, 1, call->ex);
}

/* The conditions of waits. Each takes a launch, and never holds on a rank that has none. */
static bool has_gone(void *launch)
{
    return launch && bos_launch_news(launch)->has_gone;
}

static bool has_answered(void *launch)
{
    return has_gone(launch) || (launch && bos_launch_news(launch)->names);
}

/* Callbacks run in no exchange, so the ranks wait in stretches, and ask each other in between. That also
 * brings one rank's interrupt to all, and leaves the cohort whole. */
static bool await(const struct call *call, bool (*done)(void *launch))
{
    const double start = sidl_now();
    double stall_at = call->cohort->rank == 0 ? sidl_settings()->stall_seconds : INFINITY;
    for (;;) {
        const double waited = sidl_now() - start;
        if (waited >= stall_at) {
            fprintf(stderr, "prmi: %s has waited %g s in Job.%s for '%s'\n", program_invocation_short_name,
                    stall_at, call->method, call->job->title);
            stall_at = INFINITY;
        }
        const double seconds = call->cohort->size > 1
                                   ? fmin(fmax(waited / 8, FIRST_PAUSE_SECONDS), LONGEST_PAUSE_SECONDS)
                                   : stall_at - waited;
        sidl_loop_lock();
        const bool is_done = bos_wait(&(struct sidl_wait){done, .context = call->job->launch,
                                                          .seconds = seconds, .place = call->cohort->id});
        sidl_loop_unlock();
        if (!is_done && sidl_is_interrupted(sidl_interrupt_mark()))
            sidl_raise(call->ex, SIDL_INTERRUPTED_EXCEPTION,
                       "Job.%s: prmi_interrupt has ended the wait for '%s'.", call->method, call->job->title);
        if (prmi_cohort_any(call->cohort, is_done, call->ex) || *call->ex)
            return !*call->ex;
    }
}

/* Needs */

/* Ends the call. Its arguments are the option's value; none stands for no option. */
static void set_need(struct call *call, enum need need)
{
    if (agree(call))
        sidl_replace_text(&call->job->needs[need],
                          call->arguments.size > 0 ? sidl_buffer_text(&call->arguments) : NULL, call->ex);
    end(call);
}

static void set_amount(struct call call, enum need need, const char *argument, int64_t amount)
{
    if (amount < 1)
        sidl_raise(call.ex, PRMI_USAGE_EXCEPTION,
                   "Job.%s, argument '%s': it must be at least 1, not %" PRId64 ".", call.method, argument,
                   amount);
    sidl_buffer_printf(&call.arguments, "%" PRId64, amount);
    set_need(&call, need);
}

void impl_sidl_prmi_Job_setRanks(sidl_prmi_Job self, int32_t ranks, sidl_BaseInterface *ex)
{
    set_amount(begin(self, "setRanks", BEFORE_START, ex), RANKS, "ranks", ranks);
}

void impl_sidl_prmi_Job_setCoresPerRank(sidl_prmi_Job self, int32_t cores, sidl_BaseInterface *ex)
{
    set_amount(begin(self, "setCoresPerRank", BEFORE_START, ex), CORES, "cores", cores);
}

void impl_sidl_prmi_Job_setMemoryPerRank(sidl_prmi_Job self, int64_t bytes, sidl_BaseInterface *ex)
{
    set_amount(begin(self, "setMemoryPerRank", BEFORE_START, ex), MEMORY, "bytes", bytes);
}

/* The length of a list of strings, which may be NULL. After an exception it is 0. */
static int32_t length_of(const struct call *call, const struct sidl_string__array *list, const char *argument)
{
    if (list && sidlArrayDim(list) != 1)
        sidl_raise(call->ex, PRMI_USAGE_EXCEPTION, "Job.%s, argument '%s': a list has one dimension, not %d.",
                   call->method, argument, sidlArrayDim(list));
    return *call->ex ? 0 : sidl_string__array_length(list, 0);
}

/* A null string counts as an empty one, as it does in the other languages. */
static const char *item_of(const struct sidl_string__array *list, int32_t position)
{
    char *const *first = (char *const *)sidl_array_first((const struct sidl__array *)list);
    const char *item = first[(ptrdiff_t)position * sidl_string__array_stride(list, 0)];
    return item ? item : "";
}

void impl_sidl_prmi_Job_setHosts(sidl_prmi_Job self, struct sidl_string__array *hosts, sidl_BaseInterface *ex)
{
    struct call call = begin(self, "setHosts", BEFORE_START, ex);
    const int32_t count = length_of(&call, hosts, "hosts");
    for (int32_t i = 0; i < count; i++) {
        const char *host = item_of(hosts, i);
        if (!*host || strpbrk(host, ", \t\r\n"))
            sidl_raise(
                ex, PRMI_USAGE_EXCEPTION,
                "Job.setHosts, argument 'hosts': '%s' is no host's name. Give each host as a string of "
                "its own, without commas or blanks.",
                host);
        sidl_buffer_printf(&call.arguments, "%s%s", i > 0 ? "," : "", host);
    }
    set_need(&call, HOSTS);
}

/* Starting */

/* Makes the call's arguments those of `prmi run`, and gives the job its title. */
static void spell_out(struct call *call, const struct sidl_string__array *command)
{
    enum { TITLE_WORDS = 6 };
    const int32_t count = length_of(call, command, "command");
    if (count == 0 || !*item_of(command, 0))
        sidl_raise(
            call->ex, PRMI_USAGE_EXCEPTION,
            "Job.start, argument 'command': it names no program. Give the program, and then each of its "
            "arguments.");
    if (*call->ex)
        return;
    for (int need = 0; need < NEEDS; need++) {
        if (call->job->needs[need]) {
            sidl_put_text(&call->arguments, OPTIONS[need]);
            sidl_put_text(&call->arguments, call->job->needs[need]);
        }
    }
    sidl_put_text(&call->arguments, "--");
    struct sidl_buffer title = {0};
    for (int32_t i = 0; i < count; i++) {
        const char *word = item_of(command, i);
        sidl_put_text(&call->arguments, word);
        if (i < TITLE_WORDS)
            sidl_buffer_printf(&title, "%s%.*s", i > 0 ? " " : "", (int)strcspn(word, "\n"), word);
    }
    sidl_buffer_printf(&title, "%s", count > TITLE_WORDS ? " ..." : "");
    sidl_replace_text(&call->job->title, sidl_buffer_text(&title), call->ex);
    sidl_buffer_free(&title);
}

/* For rank 0, once `prmi run` has answered. Gives the job's number, or raises. */
static uint64_t take_answer(const struct call *call)
{
    static uint64_t started;
    sidl_loop_lock();
    const struct bos_news *news = bos_launch_news(call->job->launch);
    const uint64_t number = ++started;
    if (!news->names && news->text)
        sidl_raise(call->ex, BOS_JOB_EXCEPTION, "Job.start cannot start '%s': %s", call->job->title,
                   news->text);
    else if (!news->names)
        sidl_raise(call->ex, BOS_JOB_EXCEPTION,
                   "Job.start cannot start '%s': `prmi run` has ended with the status %d. The standard error "
                   "may say why.",
                   call->job->title, news->status);
    sidl_loop_unlock();
    return number;
}

/* So that a job on other hosts can call back. */
static void listen_for_job(const struct call *call)
{
    sidl_loop_lock();
    const bool spans_hosts = call->job->launch && bos_launch_news(call->job->launch)->spans_hosts;
    sidl_loop_unlock();
    if (!prmi_cohort_any(call->cohort, spans_hosts, call->ex))
        return;
    bos_listen(true, call->ex);
    prmi_addresses_gather(call->cohort, call->ex);
}

static void launch(const struct call *call)
{
    job_data *job = call->job;
    uint64_t number = 0;
    /* A job on rank 0's host would listen on loopback, where ranks on other hosts cannot reach it. */
    const char *setting = bos_cohort_spans_hosts() && !sidl_settings()->listen ? "PRMI_LISTEN=all" : NULL;
    if (call->cohort->rank == 0) {
        sidl_loop_lock();
        job->launch =
            bos_launch_start(sidl_reader_of(call->arguments.data, call->arguments.size), setting, call->ex);
        sidl_loop_unlock();
    }
    if (prmi_cohort_agree(call->cohort, call->ex) && await(call, has_answered)) {
        number = job->launch ? take_answer(call) : 0;
        if (share(call, &number))
            listen_for_job(call);
    }
    if (*call->ex) {
        tell_launch(job, bos_launch_stop);
        tell_launch(job, bos_launch_release);
        job->launch = NULL;
        return;
    }
    job->number = number;
    job->starter = getpid();
}

void impl_sidl_prmi_Job_start(sidl_prmi_Job self, struct sidl_string__array *command, sidl_BaseInterface *ex)
{
    struct call call = begin(self, "start", BEFORE_START, ex);
    spell_out(&call, command);
    if (agree(&call))
        launch(&call);
    end(&call);
}

/* Connecting */

/* Rank 0's wait for a name. */
struct search {
    const job_data *job;
    const char *name;
    double deadline;
};

/* The job's names go with it, and word of its end may not have been read when that is noticed. */
static void check_search(void *context, sidl_BaseInterface *ex)
{
    const struct search *search = context;
    struct bos_launch *launch = search->job->launch;
    const struct bos_news *news = bos_launch_news(launch);
    sidl_loop_lock();
    sidl_loop_turn();
    if (news->is_over && sidl_loop_wait(has_gone, launch, INFINITY))
        sidl_raise(ex, BOS_JOB_EXCEPTION,
                   "Job.connect cannot reach '%s': the job '%s' has ended with the status %d%s%s.",
                   search->name, search->job->title, news->status, news->text ? ": " : "",
                   news->text ? news->text : "");
    sidl_loop_unlock();
    if (sidl_now() >= search->deadline)
        sidl_raise(
            ex, PRMI_TIMEOUT_EXCEPTION,
            "Job.connect: the job '%s' has not published '%s' within %g s (PRMI_CONNECT_SECONDS). It may "
            "use another name, or still wait for its turn to run.",
            search->job->title, search->name, sidl_settings()->connect_seconds);
}

sidl_BaseInterface impl_sidl_prmi_Job_connect(sidl_prmi_Job self, const char *name, sidl_BaseInterface *ex)
{
    struct call call = begin(self, "connect", AFTER_START, ex);
    struct search search = {call.job, name ? name : "", INFINITY};
    struct bos_search where = {NULL, check_search, &search};
    sidl_put_text(&call.arguments, search.name);
    /* Another job's names may be at the address of one that has ended. */
    if (!*ex && call.job->launch) {
        check_search(&search, ex);
        where.place = bos_launch_news(call.job->launch)->names;
    }
    sidl_BaseInterface proxy = NULL;
    if (agree(&call)) {
        search.deadline = sidl_now() + sidl_settings()->connect_seconds;
        proxy = bos_connect_at(&sidl_BaseInterface__type, search.name, &where, ex);
    }
    end(&call);
    return proxy;
}

/* Ending */

int32_t impl_sidl_prmi_Job_wait(sidl_prmi_Job self, sidl_BaseInterface *ex)
{
    struct call call = begin(self, "wait", AFTER_START, ex);
    uint64_t status = 0;
    if (agree(&call) && await(&call, has_gone)) {
        status = call.job->launch ? (uint64_t)bos_launch_news(call.job->launch)->status : 0;
        share(&call, &status);
    }
    end(&call);
    return *ex ? 0 : (int32_t)status;
}

void impl_sidl_prmi_Job_stop(sidl_prmi_Job self, sidl_BaseInterface *ex)
{
    struct call call = begin(self, "stop", AT_ANY_TIME, ex);
    if (agree(&call) && call.job->number) {
        tell_launch(call.job, bos_launch_stop);
        await(&call, has_gone);
    }
    end(&call);
}
