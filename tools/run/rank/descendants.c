/* Finds this process's descendants in /proc. */
#include "tools/run/rank/descendants.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

pid_t process_parent(pid_t process)
{
    char text[128];
    snprintf(text, sizeof text, "/proc/%d/stat", process);
    FILE *file = fopen(text, "re");
    if (!file)
        return 0;
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    /* PID (NAME) STATE PARENT */
    const char *name_end = strrchr(text, ')');
    if (!name_end || strlen(name_end) < 5)
        return 0;
    return (pid_t)strtol(name_end + 4, NULL, 10);
}

static bool is_descendant(pid_t process)
{
    const pid_t self = getpid();
    while (process > 1 && (process = process_parent(process)) != self)
        continue;
    return process == self;
}

void descendants_adopt(void)
{
    signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

bool descendants_remain(void)
{
    siginfo_t ignored;
    return waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0;
}

void descendants_signal(int signal)
{
    DIR *folder = descendants_remain() ? opendir("/proc") : NULL;
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
        if (is_descendant(process))
            kill(process, signal);
    }
    closedir(folder);
}

int process_status(int waited)
{
    return WIFSIGNALED(waited) ? 128 + WTERMSIG(waited) : WEXITSTATUS(waited);
}

const char *process_fate(int waited)
{
    static char text[96];
    if (WIFSIGNALED(waited))
        snprintf(text, sizeof text, "was killed by signal %d (%s)", WTERMSIG(waited),
                 strsignal(WTERMSIG(waited)));
    else
        snprintf(text, sizeof text, "exited with status %d", WEXITSTATUS(waited));
    return text;
}
