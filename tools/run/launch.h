/* From a request to the commands that start its programs. */
#ifndef TOOLS_RUN_LAUNCH_H
#define TOOLS_RUN_LAUNCH_H

#include "tools/run/launcher.h"

struct launch {
    const struct request *request;
    struct launcher *launchers; /* one for each program */
    struct allocation allocation;
    struct words changes; /* to the environment, as arguments of `env` */
    const char *keeper;   /* prmi-rank */
    const char *input; /* the file that the first program reads, or NULL if its launcher brings the input */
    bool spans_hosts;
    int lifeline; /* the port for Slurm steps, or 0 */
};

/* It changes this process's environment to that of the launchers, so no other thread may run yet. */
const char *launch_prepare(struct launch *launch, const struct request *request);
/* Refuses programs that are not there, and needs that this host cannot meet. */
const char *launch_check(const struct launch *launch);
/* Whether the standard input should go to the first program without its launcher. */
bool launch_takes_input_aside(const struct launch *launch);
/* `names` is the URL of the run's own names, or NULL. */
struct words launch_command(const struct launch *launch, size_t index, const char *names);
/* Whether one program must have its place before the other starts, as it may fit nowhere afterwards. */
bool launch_precedes(const struct launch *launch, size_t first, size_t second);

#endif
