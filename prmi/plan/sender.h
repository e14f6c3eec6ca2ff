/* A piece sender: one rank's messages of one call, packed straight from its arrays as the channels ask for
 * them. All of it needs the loop's lock. */
#ifndef PRMI_PLAN_SENDER_H
#define PRMI_PLAN_SENDER_H

#include "prmi/plan/direct.h"
#include "prmi/wire/messages.h"
#include "sidlArray.h"

/* One message on its way. Its `source` is done once, by a channel or by whoever gives it up. */
struct prmi_outgoing {
    struct sidl_source source;
    struct prmi_sender *sender;
    const struct prmi_message *message;
    struct prmi_direct direct; /* it has a packed copy once the sender is detached */
    size_t reached;            /* the channel will pull nothing before this */
    size_t asked;              /* where it last looked, which tells of its progress */
    bool finished;
    struct prmi_outgoing *prev, *next; /* for a channel that is not open yet */
};

struct prmi_sender {
    size_t references;
    size_t messages_left;
    bool is_void;
    struct prmi_piece_head head;
    struct prmi_schedule *schedule;
    struct redist_view *views;
    struct sidl__array **arrays; /* references that it drops when it no longer reads them; any may be NULL */
    struct prmi_outgoing outgoing[]; /* one for each message */
};

/* Copies the views, one for each parameter. NULL if memory ran out. */
struct prmi_sender *prmi_sender_create(struct prmi_schedule *schedule, const struct sidl_method *method,
                                       const struct redist_view views[], struct prmi_piece_head head);
/* Ignores NULL. Its outgoing messages keep it until they are done. */
void prmi_sender_release(struct prmi_sender *sender);

static inline void prmi_outgoing_send(struct prmi_outgoing *outgoing, struct sidl_channel *channel)
{
    sidl_channel_send(channel, &outgoing->sender->head, sizeof outgoing->sender->head, &outgoing->source);
}

/* Its receivers will drop it, so the arrays are read no more. */
void prmi_sender_void(struct prmi_sender *sender);
/* The bytes that the channels have yet to take. */
size_t prmi_sender_left(const struct prmi_sender *sender);
/* Copies those, into their receivers' arrays or else aside, so that the arrays may change. False if memory
 * ran out: the channels must then be closed. */
bool prmi_sender_detach(struct prmi_sender *sender);

#endif
