/* The life of a link, whatever carries it: sending, closing, loss and the end. */
#include "protocols/native/link/link.h"

#include "protocols/native/link/sockets.h"
#include "sidl/runtime/base/settings.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>
#include <utlist.h>

static struct {
    struct link *all;
    size_t accepted;
} links;

static void do_nothing(struct link *link)
{
    (void)link;
}

static const struct carrier no_carrier = {
    .ops = {link_send, link_queued, link_close}, .flush = do_nothing, .release = do_nothing};

void link_set_carrier(struct link *link, const struct carrier *carrier, void *carriage)
{
    link->carrier = carrier;
    link->carriage = carriage;
    link->channel.ops = &carrier->ops;
}

static void release(struct link *link)
{
    link->carrier->release(link);
    link_set_carrier(link, &no_carrier, NULL);
    sidl_timer_stop(&link->vigil);
    sidl_lingerer_stop(&link->lingerer);
    socket_close(&link->socket);
    links.accepted -= link->accepted;
    link->accepted = false;
}

static void tidy(struct sidl_task *task)
{
    struct link *link = SIDL_OWNER_OF(task, struct link, tidy);
    if (link->ended) {
        release(link);
        outbox_drop(&link->outbox);
    }
    inbox_abandon(&link->inbox);
    if (link->owned && !link->told) {
        link->told = true;
        link->channel.handler->lost(link->channel.context, link->failure.loss, link->failure.text);
    }
    if (link->ended && !link->owned && !link->tidy.queued) {
        DL_DELETE(links.all, link);
        free(link);
    }
}

static void note_failure(struct link *link, const struct native_failure *failure)
{
    if (!*link->failure.text)
        link->failure = *failure;
    link->mute = true;
    link->deaf = true;
}

static void end(struct link *link)
{
    link->ended = true;
    sidl_task_defer(&link->tidy);
}

void link_fail(struct link *link, const struct native_failure *failure)
{
    note_failure(link, failure);
    end(link);
}

void link_lose_peer(struct link *link, int error)
{
    struct native_failure failure;
    if (error == 0 || error == ECONNRESET || error == EPIPE)
        failure_set(&failure, SIDL_LOSS_CLOSED, "%s closed the connection or ended", link->peer);
    else if (error == ETIMEDOUT || error == EHOSTUNREACH || error == ENETUNREACH)
        failure_set(&failure, SIDL_LOSS_CLOSED,
                    "the host of %s has been silent for %g s (PRMI_VANISH_SECONDS)", link->peer,
                    sidl_settings()->vanish_seconds);
    else
        failure_from_system(&failure, SIDL_LOSS_CLOSED, error, "the connection with %s broke", link->peer);
    link_fail(link, &failure);
}

static size_t bytes_at_risk(struct sidl_lingerer *lingerer)
{
    struct link *link = SIDL_OWNER_OF(lingerer, struct link, lingerer);
    if (link->ended)
        return 0;
    if (link->outbox.bytes > 0 || !link->carrier->unsafe)
        return link->outbox.bytes;
    return link->carrier->unsafe(link);
}

void link_moved(struct link *link)
{
    if (link->outbox.finished)
        outbox_report(&link->outbox);
    if (link->mute && !link->ended && bytes_at_risk(&link->lingerer) == 0)
        end(link);
}

static void keep_vigil(struct sidl_timer *timer)
{
    struct link *link = SIDL_OWNER_OF(timer, struct link, vigil);
    const double seconds = socket_patience_left(link->socket.descriptor);
    if (seconds > 0)
        sidl_timer_start(timer, seconds);
    else
        link_lose_peer(link, ETIMEDOUT);
}

struct link *link_new(const char *peer, bool accepted)
{
    struct link *link = malloc(sizeof *link);
    if (!link)
        return NULL;
    *link = (struct link){.channel.asynchronous = true,
                          .owned = true,
                          .accepted = accepted,
                          .max_header_bytes = sidl_settings()->max_header_bytes,
                          .socket.descriptor = -1,
                          .vigil.fire = keep_vigil,
                          .tidy.run = tidy,
                          .lingerer.left = bytes_at_risk};
    snprintf(link->peer, sizeof link->peer, "%s", peer);
    link_set_carrier(link, &no_carrier, NULL);
    DL_APPEND(links.all, link);
    links.accepted += accepted;
    native_note_link();
    return link;
}

void link_start(struct link *link, int socket)
{
    link->socket.descriptor = socket;
    if (!sidl_watch_start(&link->socket, EPOLLIN)) {
        struct native_failure failure;
        failure_from_system(&failure, SIDL_LOSS_RESOURCE, errno, "cannot watch the connection with %s",
                            link->peer);
        link_fail(link, &failure);
    }
    if (link->ended)
        return;
    if (socket_tune(socket))
        sidl_timer_start(&link->vigil, sidl_settings()->vanish_seconds);
    link->carrier->flush(link);
    link_moved(link);
}

/* False if the message is not in the outbox afterwards. */
static bool keep(struct link *link, struct outgoing *message)
{
    const size_t cost = outbox_cost(message);
    if (cost == 0)
        return false;
    struct native_failure failure;
    const size_t limit = sidl_settings()->max_queued_bytes;
    if (link->outbox.held > 0 && link->outbox.held + cost > limit && !link->channel.is_unlimited) {
        outbox_forget(&link->outbox, message);
        failure_set(&failure, SIDL_LOSS_PROTOCOL,
                    "more than %zu bytes wait for %s, which does not take them (PRMI_MAX_QUEUED_BYTES)",
                    limit, link->peer);
    } else if (outbox_keep(&link->outbox, message)) {
        return true;
    } else {
        failure_from_system(&failure, SIDL_LOSS_RESOURCE, ENOMEM, "cannot queue %zu bytes for %s", cost,
                            link->peer);
    }
    link_fail(link, &failure);
    return false;
}

static bool post(struct link *link, struct outgoing *message)
{
    outbox_lend(&link->outbox, message);
    link->carrier->flush(link);
    return keep(link, message);
}

void link_send(struct sidl_channel *channel, const void *header, size_t size, struct sidl_source *body)
{
    struct link *link = (struct link *)channel;
    bool queued = false;
    if (!link->mute) {
        struct outgoing message = {.frame = {size, body ? body->size : 0}, .header = header, .body = body};
        queued = post(link, &message);
        link_moved(link);
    } else if (link->inherited && !link->told) {
        end(link);
    }
    if (body && !queued)
        body->done(body);
}

size_t link_queued(const struct sidl_channel *channel)
{
    return ((const struct link *)channel)->outbox.bytes;
}

static void linger_on(struct link *link)
{
    sidl_lingerer_start(&link->lingerer);
    link_moved(link);
}

void link_close(struct sidl_channel *channel, bool linger)
{
    struct link *link = (struct link *)channel;
    link->owned = false;
    link->mute = true;
    link->deaf = true;
    inbox_abandon(&link->inbox);
    if (!link->ended && (linger || (link->refusing && !outbox_has_sources(&link->outbox)))) {
        linger_on(link);
        return;
    }
    end(link);
    outbox_drop(&link->outbox);
}

void link_refuse(struct link *link, enum sidl_loss loss, const char *format, ...)
{
    char text[LONGEST_REFUSAL / 2];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);

    if (!link->mute) {
        struct outgoing refusal = {.frame = {strlen(text), FRAME_REFUSAL}, .header = (unsigned char *)text};
        post(link, &refusal);
    }
    struct native_failure failure;
    failure_set(&failure, loss, "the link with %s was ended: %s", link->peer, text);
    note_failure(link, &failure);
    link->refusing = true;
    sidl_task_defer(&link->tidy);
    link_moved(link);
}

size_t links_accepted(void)
{
    return links.accepted;
}

void links_end(double patience)
{
    struct native_failure failure;
    failure_set(&failure, SIDL_LOSS_CLOSED, "this process has closed its connections");
    struct link *link;
    DL_FOREACH (links.all, link) {
        note_failure(link, &failure);
        if (!link->ended)
            linger_on(link);
    }
    sidl_lingerers_wait(patience);
    DL_FOREACH (links.all, link)
        link_fail(link, &failure);
    if (links.all)
        sidl_loop_turn();
}

/* It defers no task, as that would start a thread in a child that may be about to exec. */
void links_disown(void)
{
    struct native_failure failure;
    failure_set(&failure, SIDL_LOSS_CLOSED, "the connection belongs to the parent of this forked process");
    struct link *link;
    DL_FOREACH (links.all, link) {
        note_failure(link, &failure);
        link->inherited = true;
        link->ended = true;
        release(link);
    }
}
