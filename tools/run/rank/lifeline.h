/* How a step learns that `prmi run` has been killed together with srun, as when Slurm ends the step that they
 * were in. prmi run listens on a port, but never accepts or reads. Its kernel resets what waits there when it
 * dies. */
#ifndef TOOLS_RUN_RANK_LIFELINE_H
#define TOOLS_RUN_RANK_LIFELINE_H

#include <stdbool.h>

/* Gives the port, which is open until the process ends; or 0. */
int lifeline_offer(void);

struct lifeline {
    const char *host, *port;
    int socket; /* or -1 */
};

/* Connects, and gives 0 or the error. This process gets SIGIO when the connection ends. */
int lifeline_take(struct lifeline *line);
/* True once, when a connection has ended and the port has closed. A firewall may end a connection too. */
bool lifeline_is_cut(struct lifeline *line);

#endif
