/* Runs the programs until all have ended. */
#ifndef TOOLS_RUN_SUPERVISE_H
#define TOOLS_RUN_SUPERVISE_H

#include "tools/run/launch.h"

struct ending {
    int status;
    int signal;       /* that told the run to end, or 0 */
    const char *text; /* "" if all went well */
};

/* Called in the front's child. `names` is as for launch_command, and `input` the first program's, or -1. When
 * this returns, nothing that it started is left, and it has said why. */
struct ending supervise(const struct launch *launch, const char *names, int input);

#endif
