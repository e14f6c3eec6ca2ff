/* prmi-rank: the parent of one rank. It does what launchers do not do alike: it passes words and settings
 * unchanged, tells when and how the rank failed, and kills what outstays the rank, SIGTERM or the launcher.
 * It links only the C library, so as to start at once. */
#include "tools/run/rank/rank.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/run/rank/descendants.h"
#include "tools/run/rank/lifeline.h"

static bool is_reporting;

static const char *own_rank(void)
{
    static const char *const variables[] = {"PMIX_RANK", "PMI_RANK", "SLURM_PROCID"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
        if (getenv(variables[i]))
            return getenv(variables[i]);
    return "?";
}

/* JOB.STEP, or "" outside of a Slurm step. */
static char *own_step(void)
{
    static char step[64];
    if (getenv("SLURM_JOB_ID") && getenv("SLURM_STEP_ID"))
        snprintf(step, sizeof step, "%s.%s", getenv("SLURM_JOB_ID"), getenv("SLURM_STEP_ID"));
    return step;
}

static void report_failure(int waited)
{
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    fprintf(stderr, RANK_FAILED "%.6f %d rank %s on %s %s\n", rank_clock(), process_status(waited),
            own_rank(), host, process_fate(waited));
}

static pid_t start(char **command, const sigset_t *mask)
{
    const pid_t self = getpid(), rank = fork();
    if (rank > 0)
        return rank;
    if (rank == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        sigprocmask(SIG_SETMASK, mask, NULL);
        if (getppid() == self)
            execvp(command[0], command);
    }
    const int status = errno == ENOENT ? 127 : 126;
    fprintf(stderr, "cannot run '%s': %m\n", command[0]);
    _exit(status);
}

/* True if the rank was among those that have ended. */
static bool reap(pid_t rank, int *waited)
{
    bool has_ended = false;
    int status;
    for (pid_t child; (child = waitpid(-1, &status, WNOHANG)) > 0;) {
        if (child == rank) {
            *waited = status;
            has_ended = true;
        }
    }
    return has_ended;
}

/* Waits for the rank and for all that it has started. False if the time has run out. */
static bool outlast(pid_t rank, int *waited, const sigset_t *signals, unsigned seconds)
{
    alarm(seconds);
    do {
        reap(rank, waited);
        if (!descendants_remain())
            return true;
    } while (sigwaitinfo(signals, NULL) != SIGALRM);
    return false;
}

static void cancel_step(void)
{
    sigset_t none;
    sigemptyset(&none);
    start((char *[]){"scancel", "--signal=TERM", own_step(), NULL}, &none);
}

/* Returns once the rank has ended or the launcher has gone, or else true on SIGTERM. */
static bool watch(pid_t rank, pid_t launcher, struct lifeline *line, int *waited, const sigset_t *signals)
{
    while (getppid() == launcher) {
        if (lifeline_is_cut(line))
            cancel_step();
        if (sigwaitinfo(signals, NULL) == SIGTERM)
            return true;
        if (!reap(rank, waited))
            continue;
        /* This process has the launcher's sockets open too, so the launcher learns of it afterwards. */
        if (*waited != 0 && is_reporting)
            report_failure(*waited);
        /* What the rank has left may be passing on its last output. */
        outlast(rank, waited, signals, 1);
        break;
    }
    return false;
}

/* The program and its arguments as the user gave them, or NULL. They point into `words`, which it changes. */
static char **unpack(char **words)
{
    size_t most = 1;
    for (char **word = words; *word; word++)
        most += **word == RANK_BUNDLE ? strlen(*word) : 1;
    char **command = (char **)calloc(most, sizeof *command), **next = command;
    for (; command && *words; words++) {
        if (**words != RANK_BUNDLE)
            *next++ = *words + (**words == RANK_ESCAPE);
        for (char *at = *words; *at == RANK_BUNDLE;) {
            *at = '\0';
            const size_t length = strtoul(at + 1, &at, 10);
            at += *at == ':';
            *next++ = at;
            at += strnlen(at, length);
        }
    }
    return command;
}

static void take_input(const char *path)
{
    if (!path || strcmp(own_rank(), "0") != 0)
        return;
    const int input = open(path, O_RDONLY | O_CLOEXEC);
    if (input < 0) {
        fprintf(stderr, "prmi-rank: the program gets no input, since %s cannot be read here: %m\n", path);
        return;
    }
    dup2(input, STDIN_FILENO);
    close(input);
}

int main(int argc, char **argv)
{
    int first = 1;
    while (first < argc && strchr(argv[first], '='))
        putenv(argv[first++]);
    if (first + 1 >= argc || strcmp(argv[first++], "--") != 0) {
        fputs("prmi-rank is a part of `prmi run`; try `prmi run --help`\n", stderr);
        return 2;
    }
    char **command = unpack(argv + first);
    if (!command) {
        perror("prmi-rank");
        return 1;
    }

    /* Launchers signal a rank's whole process group, so nothing is passed on. */
    sigset_t signals, before;
    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, &before);
    const pid_t launcher = getppid();
    prctl(PR_SET_PDEATHSIG, SIGCHLD);
    descendants_adopt();
    struct lifeline line = {getenv("SLURM_LAUNCH_NODE_IPADDR"), getenv(RANK_LIFELINE), .socket = -1};
    is_reporting = getenv(RANK_REPORTS) != NULL;
    take_input(getenv(RANK_INPUT));
    unsetenv(RANK_LIFELINE);
    unsetenv(RANK_REPORTS);
    unsetenv(RANK_INPUT);
    const pid_t rank = start(command, &before);
    free(command);
    if (is_reporting && strcmp(own_rank(), "0") == 0) {
        lifeline_take(&line);
        fprintf(stderr, RANK_BEGUN "%s%s\n", *own_step() ? " " : "", own_step());
    }
    int waited = 0;
    if (!watch(rank, launcher, &line, &waited, &signals))
        descendants_signal(SIGTERM);
    if (!outlast(rank, &waited, &signals, RANK_GRACE_SECONDS)) {
        descendants_signal(SIGKILL);
        outlast(rank, &waited, &signals, 1);
    }
    return process_status(waited);
}
