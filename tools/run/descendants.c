/* Finds this process's descendants in /proc. */
#include "tools/run/descendants.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t *inherited;
static size_t inherited_count;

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
    if (!name_end || strlen(name_end) < 5 || name_end[2] == 'Z')
        return 0;
    return (pid_t)strtol(name_end + 4, NULL, 10);
}

static bool is_descendant(pid_t process)
{
    const pid_t self = getpid();
    while (process > 1) {
        for (size_t i = 0; i < inherited_count; i++)
            if (inherited[i] == process)
                return false;
        process = process_parent(process);
        if (process == self)
            return true;
    }
    return false;
}

/* The caller frees the list. */
static size_t list_descendants(pid_t **list)
{
    siginfo_t ignored;
    const bool has_children = waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0;
    DIR *folder = has_children ? opendir("/proc") : NULL;
    *list = NULL;
    if (!folder)
        return 0;
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
        pid_t *longer = is_descendant(process) ? reallocarray(*list, count + 1, sizeof process) : NULL;
        if (longer) {
            longer[count++] = process;
            *list = longer;
        }
    }
    closedir(folder);
    return count;
}

void descendants_adopt(void)
{
    pid_t *present;
    inherited_count = list_descendants(&present);
    inherited = present;
    signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

bool descendants_signal(int signal)
{
    pid_t *list;
    const size_t count = list_descendants(&list);
    bool is_any = false;
    for (size_t i = 0; i < count; i++)
        is_any |= kill(list[i], signal) == 0;
    free(list);
    return is_any;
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
