/* The loop of `prmi run`: it starts the jobs, passes their output on, and ends them in stages. */
#include "tools/run/supervise.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/run/front.h"
#include "tools/run/job.h"
#include "tools/run/rank/descendants.h"
#include "tools/run/rank/rank.h"

/* Each stage lasts until its deadline, or until there is nothing left to wait for. */
enum stage {
    RUNNING,
    SETTLING,  /* after a failure, programs have a moment to say why, and an earlier failure to show */
    ASKING,    /* the ranks have had SIGTERM */
    INSISTING, /* the launchers have been told again */
    SWEEPING,  /* the launchers have ended, and what they left has had SIGTERM */
    KILLING,
    DONE
};

static const double SETTLING_SECONDS = 0.5, SETTLING_AFTER_LOSS_SECONDS = 3,
                    STAGE_SECONDS = RANK_GRACE_SECONDS + 1;
/* The longest that a job waits for those that precede it to report. */
static const double PRECEDENCE_SECONDS = 5;

struct run {
    const struct launch *launch;
    const char *names;
    struct job *jobs;
    size_t count;
    struct output output;
    int ending_signals, child_signals, control, input;
    enum stage stage;
    double since; /* when the stage began */
    struct ending ending;
};

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static const struct failure *first_failure(const struct run *run)
{
    const struct failure *first = &run->jobs[0].failure;
    for (size_t i = 1; i < run->count; i++)
        if (failure_precedes(&run->jobs[i].failure, first))
            first = &run->jobs[i].failure;
    return first;
}

static void enter(struct run *run, enum stage stage)
{
    run->stage = stage;
    run->since = now();
    for (size_t i = 0; i < run->count; i++) {
        if (stage == ASKING)
            job_ask_to_end(&run->jobs[i]);
        else if (stage == INSISTING)
            job_give_up(&run->jobs[i]);
    }
    if (stage == SWEEPING)
        descendants_signal(SIGTERM);
}

/* For a cause that is not a program's failure. */
static void end_early(struct run *run, struct ending ending)
{
    if (run->stage == RUNNING)
        run->ending = ending;
    if (run->stage < ASKING)
        enter(run, ASKING);
}

static struct ending ending_by(int signal, const char *text)
{
    return (struct ending){128 + signal, signal, text};
}

static bool must_wait(const struct run *run, size_t index)
{
    for (size_t i = 0; i < run->count; i++) {
        const struct job *job = &run->jobs[i];
        const bool is_awaited =
            job->process && !job->step && rank_clock() < job->started_at + PRECEDENCE_SECONDS;
        if ((job->started_at == 0 || is_awaited) && launch_precedes(run->launch, i, index))
            return true;
    }
    return false;
}

/* True if all have been started. */
static bool start_jobs(struct run *run)
{
    bool are_all_started = true;
    for (size_t i = 0; i < run->count; i++) {
        if (run->jobs[i].started_at == 0 && !must_wait(run, i))
            job_start(&run->jobs[i], launch_command(run->launch, i, run->names), i == 0 ? run->input : -1);
        are_all_started &= run->jobs[i].started_at != 0;
    }
    return are_all_started;
}

static bool has_launchers(const struct run *run)
{
    for (size_t i = 0; i < run->count; i++)
        if (run->jobs[i].process)
            return true;
    return false;
}

/* Gives how many seconds may pass until it is called again. */
static double advance(struct run *run)
{
    if (run->stage == RUNNING) {
        const bool is_waiting = !first_failure(run)->text && !start_jobs(run);
        if (first_failure(run)->text)
            enter(run, SETTLING);
        else if (is_waiting || has_launchers(run))
            return is_waiting ? 0.1 : INFINITY;
    }
    if (run->stage < SWEEPING && !has_launchers(run))
        enter(run, SWEEPING);
    if (run->stage == KILLING)
        descendants_signal(SIGKILL);
    if (run->stage >= SWEEPING && !descendants_remain()) {
        enter(run, DONE);
        return 0;
    }
    double length = STAGE_SECONDS;
    if (run->stage == SETTLING)
        length = first_failure(run)->follows_loss ? SETTLING_AFTER_LOSS_SECONDS : SETTLING_SECONDS;
    const double left = run->since + length - now();
    if (left > 0)
        return left;
    enter(run, run->stage == INSISTING ? KILLING : run->stage + 1);
    return 0;
}

static void reap(struct run *run)
{
    struct signalfd_siginfo ignored;
    (void)!read(run->child_signals, &ignored, sizeof ignored);
    int waited;
    for (pid_t child; (child = waitpid(-1, &waited, WNOHANG)) > 0;)
        for (size_t i = 0; i < run->count; i++)
            if (run->jobs[i].process == child)
                job_note_end(&run->jobs[i], waited);
}

static void take_orders(struct run *run, bool has_control_spoken)
{
    struct signalfd_siginfo caught;
    if (read(run->ending_signals, &caught, sizeof caught) > 0) {
        const int signal = (int)caught.ssi_signo;
        run->output.is_hurried = true;
        end_early(run, ending_by(signal, run_text("ended by signal %d (%s)", signal, strsignal(signal))));
    }
    char ignored[64];
    if (has_control_spoken && read(run->output.alarms[1], ignored, sizeof ignored) <= 0) {
        run->output.alarms[1] = -1;
        run->output.is_hurried = true;
        end_early(run, ending_by(SIGTERM, "stopped by its starter"));
    }
    for (int to = STDOUT_FILENO; to <= STDERR_FILENO; to++) {
        const int error = run->output.errors[to];
        if (error == EPIPE)
            end_early(run, ending_by(SIGPIPE, "the reader of the output has gone"));
        else if (error && error != ETIMEDOUT && !run->ending.text)
            run->ending = (struct ending){1, 0, run_text("cannot write the output: %s", strerror(error))};
    }
}

static void await_events(struct run *run, struct pollfd *watched, double seconds)
{
    struct pollfd *streams = watched + 3;
    watched[0] = (struct pollfd){run->output.alarms[1], POLLIN, 0};
    watched[1] = (struct pollfd){run->ending_signals, POLLIN, 0};
    watched[2] = (struct pollfd){run->child_signals, POLLIN, 0};
    for (size_t i = 0; i < 2 * run->count; i++)
        streams[i] = (struct pollfd){run->jobs[i / 2].streams[i % 2].from, POLLIN, 0};
    poll(watched, 3 + 2 * run->count, isinf(seconds) ? -1 : (int)ceil(1000 * seconds));
    for (size_t i = 0; i < 2 * run->count; i++)
        if (streams[i].revents)
            job_read(&run->jobs[i / 2].streams[i % 2]);
    if (watched[2].revents)
        reap(run);
    take_orders(run, watched[0].revents);
}

static void conclude(struct run *run)
{
    reap(run);
    for (size_t i = 0; i < run->count; i++)
        job_close(&run->jobs[i]);
    take_orders(run, false);
    const struct failure *failure = first_failure(run);
    if (!run->ending.signal && failure->text)
        run->ending = (struct ending){failure->status, 0, failure->text};
    if (!run->ending.text)
        run->ending.text = "";
    else if (run->control < 0 && run->ending.signal != SIGPIPE)
        output_line(&run->output, STDERR_FILENO, "prmi run: ", run->ending.text, strlen(run->ending.text));
    output_flush(&run->output);
}

struct ending supervise(const struct launch *launch, const char *names, int input)
{
    const struct request *request = launch->request;
    struct run run = {launch,
                      names,
                      run_allocate(request->count * sizeof *run.jobs),
                      request->count,
                      .control = request->control,
                      .input = input};
    descendants_adopt();
    sigset_t signals = front_ending_signals();
    run.ending_signals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    run.child_signals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    if (run.ending_signals < 0 || run.child_signals < 0)
        run.ending = (struct ending){1, 0, run_text("cannot wait for signals: %m")};
    run.output = (struct output){.alarms = {run.ending_signals, run.control}};
    for (size_t i = 0; i < run.count; i++)
        job_prepare(&run.jobs[i], request->programs[i].name, &launch->launchers[i], &run.output);

    struct pollfd *watched = run_allocate((3 + 2 * run.count) * sizeof *watched);
    if (run.ending.text)
        run.stage = DONE;
    double seconds = 0;
    while (run.stage != DONE) {
        await_events(&run, watched, seconds);
        seconds = advance(&run);
    }
    conclude(&run);
    return run.ending;
}
