/* The launchers that prmi knows, and the options with which each starts a program. */
#ifndef TOOLS_RUN_LAUNCHER_H
#define TOOLS_RUN_LAUNCHER_H

#include "tools/run/allocation.h"

enum launcher_kind { LAUNCHER_OTHER, LAUNCHER_HYDRA, LAUNCHER_OPEN_MPI, LAUNCHER_SRUN };

/* Hydra puts this, the rank and a '>' before each piece of output, so that lines can be put together again.
 */
#define LAUNCHER_TAG "<prmi-rank "

struct launcher {
    enum launcher_kind kind;
    const char *path;
    struct words options; /* the user's */
};

const char *launcher_choose(struct launcher *launcher, const struct program *program);
/* The launcher with all its options. What the user's options set is left to them. A dry one's output has no
 * tags. */
struct words launcher_command(const struct launcher *launcher, const struct program *program,
                              const struct allocation *allocation, bool is_dry);
/* Whether it is told of hosts in some way of its own. */
bool launcher_has_hosts(const struct launcher *launcher);
/* Whether srun is told which of an allocation's devices to take. */
bool launcher_has_devices(const struct launcher *launcher);

#endif
