/* The channels of a link. One costs a small struct at each end, and nothing while it is silent. Its opener
 * numbers it and tells the peer by a frame, without waiting for an answer; a close is likewise one frame.
 * Everything here needs the loop's lock. */
#ifndef PROTOCOLS_NATIVE_LINK_CHANNELS_H
#define PROTOCOLS_NATIVE_LINK_CHANNELS_H

#include "protocols/native/link/link.h"

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

enum channel_failure { FAILED_NOT, FAILED_BY_LIMIT, FAILED_BY_MEMORY, FAILED_BY_FORK };

struct link_channel {
    struct sidl_channel base;
    struct link *link;
    uint32_t number;
    unsigned users;  /* its owner, and its messages in the outbox */
    bool is_open;    /* it is in the link's table, and sends and receives */
    bool is_owned;   /* its owner has not closed it */
    bool is_refused; /* by this end, for something that the peer sent */
    struct incoming in;
    struct outbox_share out;
    enum channel_failure failure; /* while it is among the link's failed channels */
    struct link_channel *prev, *next;
    UT_hash_handle hh;
};

static inline uint32_t channel_peers_number(const struct link_channel *channel)
{
    return channel->number ^ 1;
}

/* As sidl_channel_open. */
struct sidl_channel *channel_open(struct link *link, enum sidl_service service,
                                  const struct sidl_channel_handler *handler, void *context);
/* The operations of an open channel. */
extern const struct sidl_channel_ops channel_ops;
void channel_send(struct sidl_channel *base, const void *header, size_t size, struct sidl_source *body);
/* Ends one use. The last frees the channel; nothing is called back. */
void channel_release(struct link_channel *channel);

/* Has it count as that link's from now on. */
void channel_set_link(struct link_channel *channel, struct link *link);

/* For the inbox. The last three may call the owner. */

struct link_channel *channel_find(const struct link *link, uint32_t number);
void channel_accept(struct link *link, uint32_t number, uint64_t service);
void channel_hear_close(struct link_channel *channel, uint64_t closing, const char *text);
/* Ends the channel for something that the peer sent, and tells the peer why. */
void channel_refuse(struct link_channel *channel, const struct native_failure *cause);

/* For the link. */

/* Gives the notices of loss that are due. Only from the loop. */
void channels_tell(struct link *link);
/* Moves the channels of a link that has sent nothing, and all that they have queued. False, with nothing
 * moved, if a number is taken. */
bool channels_move(struct link *to, struct link *from);

#endif
