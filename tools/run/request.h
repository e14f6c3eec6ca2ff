/* What the command line of `prmi run` asks for. Here and in the folder's other headers, a function that can
 * refuse gives the reason, or else NULL. */
#ifndef TOOLS_RUN_REQUEST_H
#define TOOLS_RUN_REQUEST_H

#include <stdint.h>

#include "tools/run/words.h"

struct program {
    const char *name;
    int64_t ranks;
    int64_t cores, memory; /* for each rank, in CPUs and MiB; 0 if not stated */
    struct words hosts;    /* no more than there are ranks */
    const char *launcher;  /* or NULL */
    struct words launcher_options, command;
};

struct request {
    struct program *programs;
    size_t count;
    bool is_dry;
    int control; /* the socket of a sidl.prmi.Job, or -1 */
};

const char *request_parse(struct request *request, int argc, char **argv);

static inline int64_t program_cores(const struct program *program)
{
    return program->cores ? program->cores : 1;
}

/* How many of its ranks go to that one of its hosts. */
static inline int64_t program_ranks_on(const struct program *program, size_t host)
{
    const int64_t hosts = (int64_t)program->hosts.count;
    return program->ranks / hosts + ((int64_t)host < program->ranks % hosts);
}

#endif
