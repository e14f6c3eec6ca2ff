/* Simulated channels between numbered nodes, which deliver in order but whenever the seed says. */
#ifndef TESTS_PRMI_SIMULATION_NETWORK_H
#define TESTS_PRMI_SIMULATION_NETWORK_H

#include "sidl/runtime/io/channel.h"
#include "tests/support/random.h"

enum { NETWORK_NODES = 2048 };

struct node {
    bool is_dead;
    int remotes, messages; /* that it has had, and sent */
};

extern struct node nodes[NETWORK_NODES];

/* Opens a channel, and gives the opener's end. The far one has no handler yet. */
struct sidl_channel *network_open(int from, int to, const struct sidl_channel_handler *handler, void *context,
                                  struct sidl_channel **far);
/* Delivers one message or loss. Gives the node that got it, or -1 if none is on its way. */
int network_deliver(struct random *random);
/* What the node has sent may or may not arrive. Its own handlers are called no more. */
void network_kill(int node, struct random *random);
/* Frees all channels. */
void network_reset(void);

#endif
