/* Follows each `prmi run` by its control socket, on which it writes these lines:
 *
 *   names WHERE URL      its program is being launched, "here" or "anywhere"; or else
 *   error TEXT           it refuses; and at the end
 *   ended STATUS TEXT
 *
 * It ends the job once this side of the socket is shut, which the death of this process does too. */
#include "bos/job/launch.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utlist.h>

#include "bos/job/spawn.h"
#include "bos/thread/wait.h"
#include "sidl/runtime/io/interrupt.h"
#include "sidl/runtime/io/loop.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/text.h"

/* How long a job that has been given up may take to end by itself. */
static const double GRACE_SECONDS = 3;
/* A process's descriptors close a moment before it can be reaped. */
static const double REAPING_SECONDS = 1e-3;
enum { STATUS_UNKNOWN = -1, STATUS_OF_SIGNALS = 128 };

struct bos_launch {
    struct bos_news news;
    pid_t process;
    struct sidl_watch control; /* started for as long as it is open */
    struct sidl_buffer line;   /* what has come of the next */
    struct sidl_timer grace, reaping;
    bool is_released;
    struct bos_launch *prev, *next;
};

static struct bos_launch *running;

static void destroy(struct bos_launch *launch)
{
    free(launch->news.names);
    free(launch->news.text);
    free(launch);
}

static void close_control(struct bos_launch *launch)
{
    if (!launch->control.started)
        return;
    sidl_watch_stop(&launch->control);
    close(launch->control.descriptor);
    sidl_buffer_free(&launch->line);
}

static void conclude(struct bos_launch *launch)
{
    sidl_timer_stop(&launch->grace);
    DL_DELETE(running, launch);
    launch->news.has_gone = true;
    if (launch->is_released)
        destroy(launch);
}

/* A program that ignores SIGCHLD, or reaps all its children, leaves nothing here. That is why the status
 * comes by the socket; the process's own counts only if it has died without a word. */
static void reap(struct sidl_timer *timer)
{
    struct bos_launch *launch = SIDL_OWNER_OF(timer, struct bos_launch, reaping);
    int how = 0;
    if (waitpid(launch->process, &how, WNOHANG) == 0) {
        sidl_timer_start(timer, REAPING_SECONDS);
        return;
    }
    if (launch->news.status == STATUS_UNKNOWN && WIFSIGNALED(how))
        launch->news.status = STATUS_OF_SIGNALS + WTERMSIG(how);
    else if (launch->news.status == STATUS_UNKNOWN)
        launch->news.status = WEXITSTATUS(how) ? WEXITSTATUS(how) : EXIT_FAILURE;
    conclude(launch);
    sidl_loop_notify();
}

static void take_line(struct bos_news *news, char *line)
{
    const char *word = strsep(&line, " ");
    if (!line)
        return;
    if (strcmp(word, "names") == 0 && !news->names) {
        news->spans_hosts = strcmp(strsep(&line, " "), "here") != 0;
        news->names = line ? strdup(line) : NULL;
    } else if (strcmp(word, "error") == 0 && !news->text) {
        news->text = strdup(line);
    } else if (strcmp(word, "ended") == 0) {
        news->status = (int32_t)strtol(strsep(&line, " "), NULL, 10);
        if (line && *line && !news->text)
            news->text = strdup(line);
        news->is_over = true;
    }
}

static void read_control(struct sidl_watch *watch, SIDL_UNUSED uint32_t events)
{
    struct bos_launch *launch = SIDL_OWNER_OF(watch, struct bos_launch, control);
    char bytes[512];
    const ssize_t count = read(watch->descriptor, bytes, sizeof bytes);
    if (count < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    for (ssize_t i = 0; i < count; i++) {
        sidl_put_u8(&launch->line, bytes[i] == '\n' ? 0 : (uint8_t)bytes[i]);
        if (bytes[i] != '\n')
            continue;
        if (!launch->line.failed)
            take_line(&launch->news, (char *)launch->line.data);
        sidl_buffer_clear(&launch->line);
    }
    if (count > 0)
        return;
    launch->news.is_over = true;
    close_control(launch);
    reap(&launch->reaping);
}

void bos_launch_stop(struct bos_launch *launch)
{
    if (launch->control.started)
        shutdown(launch->control.descriptor, SHUT_WR);
}

static void end_grace(struct sidl_timer *timer)
{
    bos_launch_stop(SIDL_OWNER_OF(timer, struct bos_launch, grace));
}

static void begin_grace(struct bos_launch *launch)
{
    if (!launch->grace.started)
        sidl_timer_start(&launch->grace, GRACE_SECONDS);
}

/* The lock keeps other threads from forking while the socket is open and not yet on the list. */
struct bos_launch *bos_launch_start(struct sidl_reader arguments, const char *setting, sidl_BaseInterface *ex)
{
    struct bos_child child;
    struct bos_launch *launch = sidl_allocate(sizeof *launch, "a job", ex);
    if (!launch || !bos_spawn_run(arguments, setting, &child, ex)) {
        free(launch);
        return NULL;
    }
    *launch = (struct bos_launch){.news.status = STATUS_UNKNOWN,
                                  .process = child.process,
                                  .control = {.ready = read_control, .descriptor = child.control},
                                  .grace.fire = end_grace,
                                  .reaping.fire = reap};
    DL_APPEND(running, launch);
    if (sidl_watch_start(&launch->control, EPOLLIN))
        return launch;
    sidl_raise_errno(ex, BOS_JOB_EXCEPTION, errno, "Job.start cannot watch the job");
    close(child.control);
    launch->is_released = true;
    reap(&launch->reaping);
    return NULL;
}

const struct bos_news *bos_launch_news(const struct bos_launch *launch)
{
    return &launch->news;
}

void bos_launch_release(struct bos_launch *launch)
{
    if (!launch)
        return;
    launch->is_released = true;
    if (launch->news.has_gone)
        destroy(launch);
    else
        begin_grace(launch);
}

static bool have_all_gone(SIDL_UNUSED void *context)
{
    return !running;
}

void bos_launches_finish(sidl_BaseInterface *ex)
{
    struct bos_launch *launch;
    DL_FOREACH (running, launch)
        begin_grace(launch);
    if (!running || bos_wait(&(struct sidl_wait){have_all_gone, .seconds = INFINITY}))
        return;
    DL_FOREACH (running, launch)
        bos_launch_stop(launch);
    sidl_raise(ex, SIDL_INTERRUPTED_EXCEPTION, "prmi_finalize: prmi_interrupt has ended the wait for jobs.");
}

/* A child that kept the sockets would let the jobs outlive their starter. Where the list cannot be trusted,
 * the loop has cut them off already. */
static void let_go_in_child(void)
{
    while (!sidl_loop_is_torn() && running) {
        close_control(running);
        conclude(running);
    }
}

__attribute__((constructor)) static void prepare_for_forks(void)
{
    pthread_atfork(NULL, NULL, let_go_in_child);
}
