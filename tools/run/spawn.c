/* Finds and starts other programs. */
#include "tools/run/spawn.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool can_run(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && access(path, X_OK) == 0;
}

const char *spawn_find(const char *name)
{
    if (strchr(name, '/'))
        return can_run(name) ? name : NULL;
    char *rest = run_text("%s", getenv("PATH") ? getenv("PATH") : "/bin:/usr/bin");
    for (const char *folder; (folder = strsep(&rest, ":"));) {
        const char *path = run_text("%s/%s", *folder ? folder : ".", name);
        if (can_run(path))
            return path;
    }
    return NULL;
}

pid_t spawn_start(struct words command, const int standard[3], int last_signal)
{
    const char *complaint = run_text("cannot run '%s'\n", command.at[0]);
    const pid_t self = getpid(), child = fork();
    if (child != 0)
        return child;
    setsid();
    prctl(PR_SET_PDEATHSIG, last_signal);
    for (int to = 0; to < 3; to++)
        dup2(standard[to] >= 0 ? standard[to] : open("/dev/null", O_RDWR | O_CLOEXEC), to);
    for (int number = 1; number < SIGRTMIN; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (getppid() == self)
        execvp(command.at[0], command.at);
    (void)!write(STDERR_FILENO, complaint, strlen(complaint));
    _exit(127);
}

bool spawn_ask(struct words command, const char **output)
{
    int ends[2], waited = 1;
    if (pipe2(ends, O_CLOEXEC) != 0) {
        *output = run_text("%m");
        return false;
    }
    const pid_t child = spawn_start(command, (int[]){-1, ends[1], ends[1]}, SIGKILL);
    close(ends[1]);
    FILE *file = fdopen(ends[0], "r");
    char *text = NULL;
    size_t room = 0;
    *output = run_text("%s", file && getdelim(&text, &room, '\0', file) > 0 ? text : "");
    free(text);
    if (file)
        fclose(file);
    if (child > 0)
        waitpid(child, &waited, 0);
    return waited == 0;
}
