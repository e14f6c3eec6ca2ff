/* The process that stands for a run, and passes signals on to the one that does the work. */
#include "tools/run/front.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* nohup's choice is read before the libraries start, since UCX takes SIGHUP for itself. */
static struct sigaction on_hangup;

/* A sanitizer's sigaction does not work yet. */
extern int __sigaction(int number, const struct sigaction *wanted, struct sigaction *before);

__attribute__((no_sanitize("address", "thread"))) static void read_hangup(void)
{
    __sigaction(SIGHUP, NULL, &on_hangup);
}

__attribute__((section(".preinit_array"), used)) static void (*const before_libraries)(void) = read_hangup;

sigset_t front_ending_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGQUIT);
    if (on_hangup.sa_handler != SIG_IGN)
        sigaddset(&signals, SIGHUP);
    return signals;
}

void front_die(int number)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, number);
    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &signals, NULL);
    _exit(128 + number);
}

/* With SIGTTIN blocked, a read in the background fails with EIO. */
static _Noreturn void relay_input(int to, pid_t front)
{
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    while (getppid() == front) {
        char line[PIPE_BUF];
        poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, -1);
        const ssize_t size = read(STDIN_FILENO, line, sizeof line);
        if (size < 0 && (errno == EAGAIN || (errno == EIO && isatty(STDIN_FILENO))))
            usleep(100000);
        else if (size <= 0 || write(to, line, (size_t)size) != size)
            break;
    }
    _exit(0);
}

/* A launcher is in another session, where nothing would keep it from taking what is typed for the shell. */
int front_input(bool needs_pipe)
{
    int ends[2];
    if (!needs_pipe && tcgetpgrp(STDIN_FILENO) < 0)
        return STDIN_FILENO;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    const pid_t front = getpid();
    if (fork() == 0)
        relay_input(ends[1], front);
    close(ends[1]);
    return ends[0];
}

bool front_fork(void)
{
    sigset_t awaited = front_ending_signals();
    sigaddset(&awaited, SIGCHLD);
    sigset_t blocked = awaited;
    sigaddset(&blocked, SIGHUP);
    sigaddset(&blocked, SIGPIPE);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    signal(SIGCHLD, SIG_DFL);

    const pid_t front = getpid(), child = fork();
    if (child < 0)
        return false;
    if (child == 0) {
        setsid();
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        if (getppid() != front)
            _exit(1);
        return true;
    }
    int waited = 0;
    while (waitpid(child, &waited, WNOHANG) == 0) {
        const int number = sigwaitinfo(&awaited, NULL);
        if (number > 0 && number != SIGCHLD)
            kill(child, number);
    }
    if (WIFSIGNALED(waited))
        front_die(WTERMSIG(waited));
    _exit(WEXITSTATUS(waited));
}
