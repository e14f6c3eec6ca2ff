/* The life of a channel on a link: opening, sending, closing and loss. */
#include "protocols/native/link/channels.h"

#include "sidl/runtime/base/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

struct link_channel *channel_find(const struct link *link, uint32_t number)
{
    struct link_channel *channel;
    HASH_FIND(hh, link->channels, &number, sizeof number, channel);
    return channel;
}

/* False if memory ran out. */
static bool attach(struct link *link, struct link_channel *channel)
{
    HASH_ADD(hh, link->channels, number, sizeof channel->number, channel);
    channel->is_open = channel->hh.tbl != NULL;
    channel->base.ops = channel->is_open ? &link->ops : &channel_ops;
    channel->base.needs_caller = link->needs_caller;
    return channel->is_open;
}

/* The channel neither sends nor receives from now on. */
static void detach(struct link_channel *channel)
{
    struct link *link = channel->link;
    HASH_DEL(link->channels, channel);
    channel->is_open = false;
    channel->base.ops = &channel_ops;
    if (link->inbox.channel == channel)
        link->inbox.channel = NULL;
    if (!link->channels)
        link_note_vacant(link);
}

static struct link_channel *create(struct link *link, uint32_t number)
{
    struct link_channel *channel = malloc(sizeof *channel);
    if (!channel)
        return NULL;
    *channel = (struct link_channel){
        .base.asynchronous = true, .link = link, .number = number, .users = 1, .is_owned = true};
    if (!attach(link, channel)) {
        free(channel);
        return NULL;
    }
    link->users++;
    return channel;
}

void channel_release(struct link_channel *channel)
{
    if (--channel->users > 0)
        return;
    link_release(channel->link);
    free(channel);
}

/* All links share the count, so that a channel keeps its number if it moves. */
static uint32_t next_number(const struct link *link)
{
    static uint32_t last;
    do
        last += 2;
    while (channel_find(link, last));
    return last;
}

/* The opening leaves with whatever comes next on the link, or in the next turn. */
struct sidl_channel *channel_open(struct link *link, enum sidl_service service,
                                  const struct sidl_channel_handler *handler, void *context)
{
    struct link_channel *channel = create(link, next_number(link));
    sidl_task_defer(&link->task);
    if (!channel)
        return NULL;
    channel->base.handler = handler;
    channel->base.context = context;
    link_queue_frame(link, channel, FRAME_OPEN, service, "");
    return &channel->base;
}

void channel_accept(struct link *link, uint32_t number, uint64_t service)
{
    struct link_channel *channel = create(link, number);
    if (!channel) {
        link_refuse(link, SIDL_LOSS_RESOURCE, "there is no memory for another channel");
        return;
    }
    if (sidl_channel_accept((enum sidl_service)smaller(service, SIDL_SERVICE_COUNT), &channel->base))
        return;
    detach(channel);
    link_queue_frame(link, channel, FRAME_CLOSE, CLOSING_UNSERVED, "");
    channel_release(channel);
    link_flush(link);
}

static void cancel(struct link_channel *channel)
{
    struct link *link = channel->link;
    if (link->has_ended)
        link->outbox.frame_left = 0;
    if (!outbox_cancel(&link->outbox, channel))
        link_fail_for_memory(link);
}

/* Takes an open channel out of its link, with or without what it has queued, and queues word of it. */
static void withdraw(struct link_channel *channel, bool linger)
{
    struct link *link = channel->link;
    detach(channel);
    const bool is_unheard_of = channel->out.messages && channel->out.messages->kind == FRAME_OPEN;
    if (!linger)
        cancel(channel);
    if (linger || !is_unheard_of)
        link_queue_frame(link, channel, FRAME_CLOSE, CLOSING_BY_OWNER, "");
}

/* For a failure outside the loop, where the owner cannot be told at once. */
static void fail_later(struct link_channel *channel, enum channel_failure failure)
{
    channel->failure = failure;
    DL_APPEND(channel->link->failed, channel);
    if (channel->is_open)
        withdraw(channel, false);
    sidl_task_defer(&channel->link->task);
}

/* Copies what is left of a lent message into the outbox. False if the message is not there afterwards. */
static bool keep(struct link_channel *channel, struct outgoing *message)
{
    const size_t cost = outbox_cost(message);
    if (cost == 0)
        return false;
    const size_t held = channel->out.held;
    if (held > 0 && held + cost > sidl_settings()->max_queued_bytes && !channel->base.is_unlimited)
        fail_later(channel, FAILED_BY_LIMIT);
    else if (outbox_keep(&channel->link->outbox, message))
        return true;
    else
        fail_later(channel, FAILED_BY_MEMORY);
    return false;
}

void channel_send(struct sidl_channel *base, const void *header, size_t size, struct sidl_source *body)
{
    struct link_channel *channel = (struct link_channel *)base;
    struct link *link = channel->link;
    bool is_queued = false;
    if (channel->is_open && !link->is_mute) {
        struct outgoing message = {
            .kind = FRAME_MESSAGE, .channel = channel, .header = header, .header_size = size, .body = body};
        outbox_lend(&link->outbox, &message);
        if (link->carrier->flush)
            link->carrier->flush(link);
        is_queued = keep(channel, &message);
    } else if (channel->is_open && link->is_inherited) {
        fail_later(channel, FAILED_BY_FORK);
    }
    /* Before the other sources: one of them may close this channel, and then count on this being done. */
    if (body && !is_queued)
        body->done(body);
    link_moved(link);
}

static size_t queued(const struct sidl_channel *base)
{
    const struct link_channel *channel = (const struct link_channel *)base;
    const uint64_t gone = channel->link->outbox.position - link_staged(channel->link);
    return channel->out.bytes + (channel->out.position > gone ? channel->out.position - gone : 0);
}

static bool has_sources(const struct link_channel *channel)
{
    const struct outgoing *message;
    DL_FOREACH2 (channel->out.messages, message, next_own)
        if (message->body)
            return true;
    return false;
}

static void close_channel(struct sidl_channel *base, bool linger)
{
    struct link_channel *channel = (struct link_channel *)base;
    struct link *link = channel->link;
    channel->is_owned = false;
    if (channel->failure != FAILED_NOT)
        DL_DELETE(link->failed, channel);
    /* The answers to what came before a refused message should still arrive. */
    linger = !link->has_ended && (linger || (channel->is_refused && !has_sources(channel)));
    if (channel->is_open)
        withdraw(channel, linger);
    else if (!linger)
        cancel(channel);
    if (linger) {
        outbox_linger(&link->outbox, channel);
        sidl_backlog_start(&link->backlog);
    }
    incoming_abandon(&channel->in);
    channel_release(channel);
    link_flush_soon(link);
}

const struct sidl_channel_ops channel_ops = {channel_send, queued, close_channel};

/* Tells the sources, the sink and then the owner of a channel that is no longer open. */
static void tell(struct link_channel *channel, const struct native_failure *failure)
{
    channel->users++;
    link_flush(channel->link);
    incoming_abandon(&channel->in);
    if (channel->is_owned)
        channel->base.handler->lost(channel->base.context, failure->loss, failure->text);
    channel_release(channel);
}

static void lose(struct link_channel *channel, const struct native_failure *failure)
{
    detach(channel);
    cancel(channel);
    tell(channel, failure);
}

void channel_hear_close(struct link_channel *channel, uint64_t closing, const char *text)
{
    const char *peer = channel->link->peer;
    struct native_failure failure;
    if (closing == CLOSING_BY_OWNER)
        failure_set_closed(&failure, peer);
    else if (closing == CLOSING_UNSERVED)
        failure_set(&failure, SIDL_LOSS_PROTOCOL,
                    "cannot connect to %s: it refuses: it does not take this kind of call now", peer);
    else
        failure_set(&failure, SIDL_LOSS_PROTOCOL, "%s refused a message, and closed the channel: %s", peer,
                    text);
    lose(channel, &failure);
}

void channel_refuse(struct link_channel *channel, const struct native_failure *cause)
{
    struct link *link = channel->link;
    detach(channel);
    channel->is_refused = true;
    link_queue_frame(link, channel, FRAME_CLOSE, CLOSING_REFUSED, cause->text);
    struct native_failure failure;
    failure_set(&failure, cause->loss, "a message from %s was refused, and its channel closed: %s",
                link->peer, cause->text);
    tell(channel, &failure);
}

static void tell_failed(struct link_channel *channel)
{
    struct link *link = channel->link;
    struct native_failure failure = link->failure;
    if (channel->failure == FAILED_BY_LIMIT)
        failure_set(&failure, SIDL_LOSS_PROTOCOL,
                    "more than %zu bytes wait for %s, which does not take them (PRMI_MAX_QUEUED_BYTES)",
                    sidl_settings()->max_queued_bytes, link->peer);
    else if (channel->failure == FAILED_BY_MEMORY)
        failure_from_system(&failure, SIDL_LOSS_RESOURCE, ENOMEM, "cannot queue a message for %s",
                            link->peer);
    DL_DELETE(link->failed, channel);
    channel->failure = FAILED_NOT;
    tell(channel, &failure);
}

void channels_tell(struct link *link)
{
    while (link->failed)
        tell_failed(link->failed); /* NOLINT(clang-analyzer-unix.Malloc): it leaves the list */
    while (link->is_lost && link->channels)
        lose(link->channels, &link->failure); /* NOLINT(clang-analyzer-unix.Malloc): it leaves the table */
}

void channel_set_link(struct link_channel *channel, struct link *link)
{
    link->users++;
    link_release(channel->link);
    channel->link = link;
}

bool channels_move(struct link *to, struct link *from)
{
    for (const struct link_channel *channel = from->channels; channel; channel = channel->hh.next)
        if (channel_find(to, channel->number))
            return false;
    while (from->channels) {
        struct link_channel *channel = from->channels;
        detach(channel);
        channel_set_link(channel, to);
        if (!attach(to, channel))
            fail_later(channel, FAILED_BY_MEMORY);
    }
    outbox_merge(&to->outbox, &from->outbox);
    if (to->outbox.lingering > 0)
        sidl_backlog_start(&to->backlog);
    return true;
}
