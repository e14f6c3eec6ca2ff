/* A channel: ordered two-way messages between two processes, and a notice of loss.
 *
 * A message is a header, delivered whole, and a body that is pulled from a source and pushed into a sink in
 * chunks. Everything here follows loop.h's rule on the lock. No function blocks, and none calls a handler:
 * handlers run only from the loop. A source's callbacks may run within sidl_channel_send or
 * sidl_channel_close, also of another channel to the same process. Its `pull` and `peek` must use no channel.
 */
#ifndef SIDL_RUNTIME_IO_CHANNEL_H
#define SIDL_RUNTIME_IO_CHANNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/base/shared.h"

struct sidl_direct;

struct sidl_source {
    size_t size;
    /* Writes the bytes from `offset`. Offsets ascend. */
    void (*pull)(struct sidl_source *source, size_t offset, void *to, size_t size);
    /* Optional: how many bytes from `offset` lie in a row at *at; 0 if too few to matter. The channel may
     * read them in place, but only until it next gives up the lock. It may ask ahead, and then come back to
     * any offset that it has not sent. */
    size_t (*peek)(struct sidl_source *source, size_t offset, const void **at);
    /* Once: the channel has no more use for the source, whether or not all was sent. */
    void (*done)(struct sidl_source *source);
    /* It will not come again and again, so a carrier takes no lasting memory to hurry it. */
    bool is_rare;
    struct sidl_direct *direct; /* optional, as in direct.h; `pull` then skips what is copied so */
};

struct sidl_sink {
    void (*push)(struct sidl_sink *sink, size_t offset, const void *from, size_t size);
    /* Optional: how many bytes from `offset` the channel may write at *at in place of a push, likewise. */
    size_t (*place)(struct sidl_sink *sink, size_t offset, void **at);
    /* Once; before any later message, and before the notice of loss. */
    void (*done)(struct sidl_sink *sink, bool whole);
    struct sidl_direct *direct; /* likewise */
};

enum sidl_loss {
    SIDL_LOSS_CLOSED,      /* the peer closed the channel, died or vanished */
    SIDL_LOSS_UNREACHABLE, /* it never opened: no way leads there, or the URL is wrong */
    SIDL_LOSS_VACANT,      /* it never opened: the host says that nobody listens there */
    SIDL_LOSS_UNBOUND,     /* this process cannot listen */
    SIDL_LOSS_TIMEOUT,     /* it did not open within PRMI_CONNECT_SECONDS */
    SIDL_LOSS_UNTRUSTED,   /* the keys differ, or ours is unusable */
    SIDL_LOSS_PROTOCOL,    /* damaged bytes, another version, a limit, or a peer that has no channels */
    SIDL_LOSS_RESOURCE     /* memory, descriptors or shared memory ran out */
};

struct sidl_channel;

struct sidl_channel_handler {
    /* `header` lasts for this call only. Gives the sink for a body, or NULL to drop it. */
    struct sidl_sink *(*message)(void *context, const void *header, size_t header_size, size_t body_size);
    /* Once, after every message that arrived whole. The owner still closes the channel. */
    void (*lost)(void *context, enum sidl_loss loss, const char *why);
};

struct sidl_channel_ops {
    void (*send)(struct sidl_channel *channel, const void *header, size_t size, struct sidl_source *body);
    size_t (*queued)(const struct sidl_channel *channel);
    void (*close)(struct sidl_channel *channel, bool linger);
};

/* The first member of each kind of channel. */
struct sidl_channel {
    const struct sidl_channel_ops *ops;
    const struct sidl_channel_handler *handler;
    void *context;
    bool foreign;      /* made of another protocol's ordinary calls */
    bool asynchronous; /* false if that protocol's traits deny threads or asynchronous calls */
    bool needs_caller; /* moves only while a user thread is in the library */
    bool is_unlimited; /* set by an owner who limits what its peers bring itself: PRMI_MAX_... do not hold */
    /* Set by an owner right after opening or accepting, before its first send. The messages and closings of
     * all such native channels to one process arrive in the order in which they were made. */
    bool keeps_order;
};

/* Sends what fits now, and queues the rest with a copy of the header. `body` may be NULL. On a lost channel
 * the message is dropped. */
static inline void sidl_channel_send(struct sidl_channel *channel, const void *header, size_t size,
                                     struct sidl_source *body)
{
    channel->ops->send(channel, header, size, body);
}

/* The bytes, of headers and bodies, that have not left this process. */
static inline size_t sidl_channel_queued(const struct sidl_channel *channel)
{
    return channel->ops->queued(channel);
}

/* Gives the channel up, also from within its handler, which is not called again. A sink in progress is done
 * before this returns. With `linger` what is queued still goes out, and the peer reads all of it before it
 * learns of the close; without, sources too are done before this returns. */
static inline void sidl_channel_close(struct sidl_channel *channel, bool linger)
{
    channel->ops->close(channel, linger);
}

/* What the opener wants to talk about. */
enum sidl_service { SIDL_SERVICE_CALLS, SIDL_SERVICE_TREE, SIDL_SERVICE_NAMES, SIDL_SERVICE_COUNT };

/* Starts to open a channel to the process that serves `url`: the native protocol's own for prmi://, and one
 * made of ordinary calls on that object for any other. Messages may be sent at once. Native channels to one
 * process share a link, on which long messages take turns with those of other channels. A failure comes as a
 * loss; NULL only if memory ran out. */
SIDL_SHARED struct sidl_channel *sidl_channel_open(const char *url, enum sidl_service service,
                                                   const struct sidl_channel_handler *handler, void *context);

/* Sets who takes the channels that peers open for a service. `accept` fills in the handler and its context,
 * or refuses. */
SIDL_SHARED void sidl_channel_serve(enum sidl_service service, bool (*accept)(struct sidl_channel *channel));

/* For a kind of channel: hands one that a peer opened to the service's taker. False if there is none, or it
 * refuses; the channel then has no owner. */
SIDL_SHARED bool sidl_channel_accept(enum sidl_service service, struct sidl_channel *channel);

/* For a kind of channel: stands for closed channels that may still have something to send. */
struct sidl_backlog {
    /* The bytes that are not yet safe with the peer. */
    size_t (*left)(struct sidl_backlog *backlog);
    struct sidl_backlog *prev, *next;
    bool started;
};
SIDL_SHARED void sidl_backlog_start(struct sidl_backlog *backlog);
SIDL_SHARED void sidl_backlog_stop(struct sidl_backlog *backlog);
/* The backlogs' share of sidl_channel_drain. */
SIDL_SHARED void sidl_backlogs_wait(double patience);

/* For the library's end: waits for lingering channels to empty, until none has moved for `patience` seconds.
 * Peers may be unable to open channels afterwards. */
SIDL_SHARED void sidl_channel_drain(double patience);

/* For a thread that has sent, and is about to return to the user or run a method: waits until the channels
 * over MPI have opened, and posts all that they have queued. It waits for no peer's user thread, and costs
 * one test where there are no such channels. */
SIDL_SHARED void sidl_channel_settle(void);
/* For the kind of channel that needs it: sets what sidl_channel_settle does, or NULL. */
SIDL_SHARED void sidl_channel_on_settle(void (*settle)(void));

/* The dotted class of the exception that reports a loss. */
SIDL_SHARED const char *sidl_loss_class(enum sidl_loss loss);

#endif
