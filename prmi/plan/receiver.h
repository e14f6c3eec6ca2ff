/* A piece receiver: the messages that one rank receives in one call, unpacked straight into its arrays.
 *
 * A message that cannot be unpacked yet is stashed, which is to keep its bytes as they came. A stray is one
 * that was packed by another plan than the receiver's. Unless it says otherwise, all needs the loop's lock.
 */
#ifndef PRMI_PLAN_RECEIVER_H
#define PRMI_PLAN_RECEIVER_H

#include "prmi/plan/schedule.h"
#include "prmi/wire/messages.h"
#include "sidlArray.h"

/* All zeros but for `arrived` and `keeps_strays` is an empty one. */
struct prmi_receiver {
    void (*arrived)(struct prmi_receiver *receiver); /* a message is whole */
    struct prmi_incoming *strays;                    /* and, until it is bound, all messages */
    bool lacks_memory;                               /* a message found no memory */
    bool keeps_strays;                               /* they are stashed, and not dropped */

    /* Once it is bound to a schedule: */
    struct prmi_schedule *schedule;
    uint64_t tag;
    size_t missing;                  /* messages that are not whole yet */
    bool stashes;                    /* it unpacks only in prmi_receiver_finish */
    struct prmi_incoming **arrivals; /* for each message of the schedule, once it has begun to come */
    /* For each parameter: */
    struct redist_view *views; /* that the pieces go into */
    struct sidl__array *
        *arrays;     /* those that it created, or was asked to fill; their new owner sets them to NULL */
    bool *are_given; /* the view is of memory that the user has */
    struct prmi_afterwork *afterwork;
};

/* The sink for a message that was packed by the plan `tag`, or NULL if it is of no use. */
struct sidl_sink *prmi_receiver_accept(struct prmi_receiver *receiver, int32_t peer, uint64_t tag,
                                       const struct prmi_piece_head *head, size_t size);

/* Where the elements go. */
enum prmi_destination {
    PRMI_ALL_CREATED,
    PRMI_ALL_GIVEN,   /* the views are those of the arrays */
    PRMI_INOUT_GIVEN, /* those of the inout arrays; the others are created */
    PRMI_INOUT_LATER  /* the owner sets those `views` before prmi_receiver_finish */
};

struct prmi_binding {
    enum prmi_destination destination;
    const struct redist_view *given;
    struct sidl__array *const *into; /* for each parameter, an array to fill in place of a new one; or NULL */
};

/* Creates the arrays that the schedule fills. False after a fault. */
bool prmi_receiver_bind(struct prmi_receiver *receiver, struct prmi_schedule *schedule, uint64_t tag,
                        struct prmi_binding binding, struct sidl_buffer *faults);

static inline bool prmi_receiver_is_whole(const struct prmi_receiver *receiver)
{
    return receiver->schedule && receiver->missing == 0;
}

/* True if it is bound, and lacks some of that peer's message. */
bool prmi_receiver_awaits(const struct prmi_receiver *receiver, int32_t peer);

/* Gives up the schedule and the arrays. What was unpacked into them is packed again as strays, unless its
 * sender has kept it. False if memory ran out. */
bool prmi_receiver_unbind(struct prmi_receiver *receiver);

/* A stray's bytes. Its taker gives `bytes` back to the pool. */
struct prmi_stray {
    int32_t peer;
    uint64_t orders;
    unsigned char *bytes;
    size_t size;
};

/* Takes out a whole stray of an epoch before this one. False if there is none. */
bool prmi_receiver_take_stray(struct prmi_receiver *receiver, uint16_t epoch, struct prmi_stray *stray);
void prmi_receiver_drop_strays(struct prmi_receiver *receiver);

/* Unpacks and combines what is stashed, applies weights, and fills what nothing else has. The receiver is
 * whole. Needs no lock. False after a fault. */
bool prmi_receiver_finish(struct prmi_receiver *receiver, struct sidl_buffer *faults);
/* Makes it empty again. The rest of a message that is under way is dropped. */
void prmi_receiver_clear(struct prmi_receiver *receiver);

#endif
