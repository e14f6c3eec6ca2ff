/* Starts one launcher, labels its output, and keeps the program's first failure. */
#include "tools/run/job.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/run/rank/descendants.h"
#include "tools/run/rank/rank.h"
#include "tools/run/spawn.h"

/* A program that fails this soon after it has lost a peer probably fails for that reason. */
enum { LOSS_SECONDS = 5 };
/* A step that has not begun after this long is probably waiting for its turn. */
enum { STARTING_SECONDS = 2 };

bool failure_precedes(const struct failure *one, const struct failure *other)
{
    if (!one->text || !other->text)
        return one->text;
    return one->follows_loss != other->follows_loss ? other->follows_loss : one->time < other->time;
}

static void note_failure(struct job *job, double time, int status, const char *text, bool is_of_rank)
{
    /* The program's other ranks may tell of a crash before its own report comes. An exception that nobody
     * catches leads to no signal but SIGABRT. */
    const bool has_crashed = status > 128 && status < 128 + SIGRTMIN && status != 128 + SIGABRT;
    const struct failure failure = {run_text("%s failed: %s", job->name, text), status, time,
                                    .follows_loss = !(is_of_rank && has_crashed) &&
                                                    rank_clock() - job->lost_peer_at < LOSS_SECONDS};
    if (failure_precedes(&failure, &job->failure))
        job->failure = failure;
}

static void take_report(struct job *job, const char *report)
{
    if (run_begins(report, RANK_BEGUN)) {
        if (report[strlen(RANK_BEGUN)] == ' ')
            job->step = report + strlen(RANK_BEGUN) + 1;
        /* Hydra misses a SIGTERM that comes while it starts, and srun has had none. */
        if (job->was_told_to_end &&
            (job->launcher->kind == LAUNCHER_HYDRA || job->launcher->kind == LAUNCHER_SRUN))
            job_ask_to_end(job);
        return;
    }
    char *rest;
    const double time = strtod(report + strlen(RANK_FAILED), &rest);
    const int status = (int)strtol(rest, &rest, 10);
    if (status > 0 && *rest == ' ')
        note_failure(job, time, status, rest + 1, true);
}

static void take_line(struct lines *lines, enum line_kind kind, const char *text, size_t size)
{
    static const char loss[] = "PeerLostException";
    const struct stream *stream = (struct stream *)lines;
    struct job *job = stream->job;
    if (kind == LINE_OF_REPORT) {
        take_report(job, text);
        return;
    }
    /* Hydra's account would be of the ranks that were killed afterwards. */
    if (kind == LINE_OF_LAUNCHER && (job->was_told_to_end || job->failure.text))
        return;
    if (memmem(text, size, loss, strlen(loss)))
        job->lost_peer_at = rank_clock();
    output_line(job->output, kind == LINE_OF_LAUNCHER ? STDERR_FILENO : stream->to, job->prefix, text, size);
}

void job_prepare(struct job *job, const char *name, const struct launcher *launcher, struct output *output)
{
    *job = (struct job){name, run_text("[%s] ", name), launcher, .output = output};
    for (int i = 0; i < 2; i++)
        job->streams[i] =
            (struct stream){{.take = take_line}, job, -1, i == 0 ? STDERR_FILENO : STDOUT_FILENO};
}

void job_start(struct job *job, struct words command, int input)
{
    int standard[3] = {input, -1, -1};
    bool has_pipes = true;
    for (struct stream *stream = job->streams; stream < job->streams + 2; stream++) {
        int ends[2] = {-1, -1};
        has_pipes = has_pipes && pipe2(ends, O_CLOEXEC) == 0 && fcntl(ends[0], F_SETFL, O_NONBLOCK) == 0;
        stream->from = ends[0];
        stream->lines.is_tagged = words_mention(command, LAUNCHER_TAG);
        standard[stream->to] = ends[1];
    }
    /* Hydra's proxies never miss its death. The other launchers must clean up. */
    const int last_signal = job->launcher->kind == LAUNCHER_HYDRA ? SIGKILL : SIGTERM;
    job->started_at = rank_clock();
    job->process = has_pipes ? spawn_start(command, standard, last_signal) : -1;
    if (job->process < 0) {
        job->process = 0;
        note_failure(job, rank_clock(), 1, run_text("cannot start its launcher: %m"), false);
    }
    close(standard[STDOUT_FILENO]);
    close(standard[STDERR_FILENO]);
}

static void close_stream(struct stream *stream)
{
    lines_finish(&stream->lines);
    if (stream->from >= 0)
        close(stream->from);
    stream->from = -1;
}

bool job_read(struct stream *stream)
{
    char bytes[1 << 16];
    const ssize_t size = stream->from < 0 ? -1 : read(stream->from, bytes, sizeof bytes);
    if (size > 0)
        lines_feed(&stream->lines, bytes, (size_t)size);
    else if (size == 0)
        close_stream(stream);
    output_flush(stream->job->output);
    return size > 0;
}

/* No more than the largest pipe holds, since an orphan may go on writing. */
static void drain(struct stream *stream)
{
    for (int reads = 0; reads < 16 && job_read(stream); reads++)
        continue;
}

void job_close(struct job *job)
{
    for (int i = 0; i < 2; i++) {
        drain(&job->streams[i]);
        close_stream(&job->streams[i]);
    }
    output_flush(job->output);
}

void job_note_end(struct job *job, int waited)
{
    const double time = rank_clock();
    job->process = 0;
    for (int i = 0; i < 2; i++)
        drain(&job->streams[i]);
    const char *hint =
        job->launcher->kind == LAUNCHER_SRUN && !job->step
            ? " before the program began; other steps may hold the CPUs, memory or GPUs that it needs"
            : "";
    if (waited != 0 && !job->was_told_to_end && !job->failure.text)
        note_failure(job, time, process_status(waited),
                     run_text("%s %s%s", basename(job->launcher->path), process_fate(waited), hint), false);
}

void job_give_up(struct job *job)
{
    /* An unknown launcher may be a script, which passes nothing on. */
    if (job->process)
        kill(job->launcher->kind == LAUNCHER_OTHER ? -job->process : job->process, SIGTERM);
}

/* On SIGTERM srun kills the ranks without warning, and loses those that it is just starting. */
void job_ask_to_end(struct job *job)
{
    job->was_told_to_end = true;
    /* After a failure Open MPI's launcher is ending the ranks already, and crashes if it is told to. */
    if (job->launcher->kind == LAUNCHER_OPEN_MPI && job->failure.text)
        return;
    const bool is_step = job->process && job->launcher->kind == LAUNCHER_SRUN;
    if (is_step && job->step) {
        struct words command = words_split("scancel --signal=TERM --", " ");
        words_add(&command, job->step);
        spawn_start(command, (int[]){-1, -1, -1}, 0);
    } else if (!is_step || rank_clock() > job->started_at + STARTING_SECONDS) {
        job_give_up(job);
    }
}
