/* Simulated channels between numbered nodes, which deliver in order but whenever their user says. */
#ifndef BENCH_SCALE_NETWORK_H
#define BENCH_SCALE_NETWORK_H

#include "sidl/runtime/io/channel.h"

enum { NETWORK_NODES = 200000, NETWORK_NOBODY = -1 };

struct node {
    bool is_dead;
    int remotes;             /* that it has had */
    int sent, received;      /* messages */
    int64_t bytes;           /* of both */
    int64_t held, most_held; /* bytes of the heap, in a program that counts them */
};

extern struct node nodes[NETWORK_NODES];
/* The node whose code runs. A delivery sets it, and it is nobody while the network itself allocates. */
extern int network_running;

/* Opens a channel, and gives the opener's end. The far one has no handler yet. */
struct sidl_channel *network_open(int from, int to, const struct sidl_channel_handler *handler, void *context,
                                  struct sidl_channel **far);
/* Delivers one message or loss, on the channel that a number in [0, 1) picks. Gives the node that got it, or
 * nobody if none is on its way. */
int network_deliver(double choice);
/* The bits of `luck` say how much of what the node has sent arrives. Its own handlers are called no more. */
void network_kill(int node, uint64_t luck);
/* Frees all channels. One that a dead node has left open is lost first, so that its handler frees its
 * context. */
void network_reset(void);

#endif
