/* The life of a link, whatever carries it: its start, its idle close, loss and the end. */
#include "protocols/native/link/link.h"

#include "protocols/native/link/channels.h"
#include "protocols/native/link/directory.h"
#include "protocols/native/link/sockets.h"
#include "sidl/runtime/base/settings.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <utlist.h>

/* A link is idle once it has had no channel for a whole period. A method that is given a reference opens and
 * closes one each time that it runs. */
static const double IDLE_PERIOD_SECONDS = 1;

static struct {
    struct link *all;
    size_t accepted;
    void (*note_new)(void);
} links;

static const struct carrier_ops no_carrier;

void link_set_carrier(struct link *link, const struct carrier_ops *carrier, void *state)
{
    link->carrier = carrier;
    link->carrier_state = state;
    link->ops = channel_ops;
    if (carrier->send)
        link->ops.send = carrier->send;
}

static void release_carrier(struct link *link)
{
    if (link->carrier != &no_carrier)
        link->carrier->release(link);
    link_set_carrier(link, &no_carrier, NULL);
    sidl_timer_stop(&link->silence);
    sidl_timer_stop(&link->idle);
    sidl_backlog_stop(&link->backlog);
    if (link->socket.descriptor >= 0 && !link->is_inherited)
        socket_leave_to_kernel(link->socket.descriptor);
    socket_close(&link->socket);
    directory_forget(link);
    links.accepted -= link->is_accepted;
    link->is_accepted = false;
}

static void run_task(struct sidl_task *task)
{
    struct link *link = SIDL_OWNER_OF(task, struct link, task);
    if (link->has_ended) {
        release_carrier(link);
        if (link->is_lost || link->users == 0)
            outbox_drop(&link->outbox);
    }
    link_flush(link);
    channels_tell(link);
    if (link->has_ended && link->users == 0 && !task->queued) {
        DL_DELETE(links.all, link);
        free(link);
    }
}

void link_release(struct link *link)
{
    if (--link->users == 0 && link->has_ended)
        sidl_task_defer(&link->task);
}

static void stop_talking(struct link *link, const struct native_failure *failure)
{
    if (!*link->failure.text)
        link->failure = *failure;
    link->is_mute = true;
    link->is_deaf = true;
}

static void end(struct link *link)
{
    link->has_ended = true;
    link->is_lost = true;
    sidl_task_defer(&link->task);
}

void link_fail(struct link *link, const struct native_failure *failure)
{
    stop_talking(link, failure);
    end(link);
}

void link_fail_for_memory(struct link *link)
{
    struct native_failure failure;
    failure_from_system(&failure, SIDL_LOSS_RESOURCE, ENOMEM, "cannot queue a message for %s", link->peer);
    link_fail(link, &failure);
}

void link_lose_peer(struct link *link, int error)
{
    struct native_failure failure;
    if (error == 0 || error == ECONNRESET || error == EPIPE)
        failure_set_closed(&failure, link->peer);
    else if (error == ETIMEDOUT || error == EHOSTUNREACH || error == ENETUNREACH)
        failure_set(&failure, SIDL_LOSS_CLOSED,
                    "the host of %s has been silent for %g s (PRMI_VANISH_SECONDS)", link->peer,
                    sidl_settings()->vanish_seconds);
    else
        failure_from_system(&failure, SIDL_LOSS_CLOSED, error, "the connection with %s broke", link->peer);
    link_fail(link, &failure);
}

void link_refuse(struct link *link, enum sidl_loss loss, const char *why)
{
    link_queue_frame(link, NULL, FRAME_END, 0, why);
    struct native_failure failure;
    failure_set(&failure, loss, "the link with %s was ended: %s", link->peer, why);
    stop_talking(link, &failure);
    link->is_lost = true;
    sidl_task_defer(&link->task);
}

void link_queue_frame(struct link *link, struct link_channel *channel, enum frame_kind kind, uint64_t value,
                      const char *text)
{
    if (link->is_mute)
        return;
    struct outgoing frame = {.kind = kind,
                             .value = value,
                             .channel = channel,
                             .header = (const unsigned char *)text,
                             .header_size = strnlen(text, LONGEST_FRAME_TEXT)};
    outbox_lend(&link->outbox, &frame);
    if (outbox_keep(&link->outbox, &frame))
        return;
    outbox_drop(&link->outbox);
    link_fail_for_memory(link);
}

size_t link_staged(const struct link *link)
{
    return link->carrier->staged ? link->carrier->staged(link) : 0;
}

static size_t unsafe(struct link *link)
{
    return link->carrier->unsafe ? link->carrier->unsafe(link) : 0;
}

void link_moved(struct link *link)
{
    if (link->outbox.finished)
        outbox_report(&link->outbox);
    if (link->is_mute && !link->has_ended && !link->outbox.waiting && unsafe(link) == 0)
        end(link);
}

void link_flush(struct link *link)
{
    if (link->outbox.waiting && !link->has_ended && link->carrier->flush)
        link->carrier->flush(link);
    link_moved(link);
}

void link_flush_soon(struct link *link)
{
    if (!link->carrier->flush_is_costly) {
        link_flush(link);
        return;
    }
    sidl_task_defer(&link->task);
    outbox_report(&link->outbox);
}

/* Ends the link once what is queued is safe with the peer. */
static void finish(struct link *link)
{
    struct native_failure failure;
    failure_set(&failure, SIDL_LOSS_CLOSED, "this process has closed its connections");
    stop_talking(link, &failure);
    link_flush(link);
}

/* Only a process that is about to end its links asks this. One without channels may as well end now, which
 * has TCP acknowledge its last bytes without the usual delay. */
static size_t bytes_lingering(struct sidl_backlog *backlog)
{
    struct link *link = SIDL_OWNER_OF(backlog, struct link, backlog);
    const struct outbox *outbox = &link->outbox;
    if (!link->channels)
        finish(link);
    if (link->has_ended)
        return 0;
    const size_t at_risk = unsafe(link);
    if (outbox->lingering > 0)
        return outbox->bytes + at_risk;
    return at_risk - smaller(at_risk, outbox->position - outbox->lingered);
}

void link_note_vacant(struct link *link)
{
    link->was_used = true;
    if (!link->idle.started && !link->is_mute)
        sidl_timer_start(&link->idle, IDLE_PERIOD_SECONDS);
}

static bool is_idle(const struct link *link)
{
    return !link->channels && !link->was_used && link->outbox.lingering == 0;
}

/* The peer may be opening a channel at this very moment, so it is the peer that ends an idle link: it knows
 * its own channels, and after the FRAME_IDLE that no more will come from here. */
static void check_idle(struct sidl_timer *timer)
{
    struct link *link = SIDL_OWNER_OF(timer, struct link, idle);
    if (link->channels || link->is_mute)
        return;
    if (!is_idle(link)) {
        link->was_used = false;
        sidl_timer_start(timer, IDLE_PERIOD_SECONDS);
    } else if (link->socket.descriptor < 0) {
        link_lose_peer(link, 0);
    } else if (!link->is_leaving) {
        link->is_leaving = true;
        link->is_chosen = false;
        link_queue_frame(link, NULL, FRAME_IDLE, 0, "");
        link_flush(link);
    }
}

void link_hear_idle(struct link *link)
{
    if (is_idle(link)) {
        finish(link);
        return;
    }
    link_queue_frame(link, NULL, FRAME_STAY, 0, "");
    link_flush(link);
}

void link_hear_stay(struct link *link)
{
    link->is_leaving = false;
    if (!link->channels)
        sidl_timer_start(&link->idle, IDLE_PERIOD_SECONDS);
}

static void check_silence(struct sidl_timer *timer)
{
    struct link *link = SIDL_OWNER_OF(timer, struct link, silence);
    const double seconds = socket_patience_left(link->socket.descriptor);
    if (seconds > 0)
        sidl_timer_start(timer, seconds);
    else
        link_lose_peer(link, ETIMEDOUT);
}

static struct link *create(const char *peer, bool is_accepted, bool is_aside)
{
    struct link *link = malloc(sizeof *link);
    if (!link)
        return NULL;
    *link = (struct link){.is_accepted = is_accepted,
                          .is_aside = is_aside,
                          .max_header_bytes = sidl_settings()->max_header_bytes,
                          .outbox.slice_bytes = frame_slice_bytes(sidl_settings()->chunk_bytes),
                          .socket.descriptor = -1,
                          .silence.fire = check_silence,
                          .idle.fire = check_idle,
                          .task.run = run_task,
                          .backlog.left = bytes_lingering};
    snprintf(link->peer, sizeof link->peer, "%s", peer);
    link_set_carrier(link, &no_carrier, NULL);
    DL_APPEND(links.all, link);
    links.accepted += is_accepted;
    directory_introduce(link);
    link_note_vacant(link);
    if (links.note_new)
        links.note_new();
    return link;
}

struct link *link_new(const char *peer, bool is_accepted)
{
    return create(peer, is_accepted, false);
}

struct link *link_new_aside(const char *peer)
{
    return create(peer, false, true);
}

void link_start(struct link *link, int socket, bool may_vanish)
{
    link->socket.descriptor = socket;
    if (!sidl_watch_start(&link->socket, EPOLLIN)) {
        struct native_failure failure;
        failure_from_system(&failure, SIDL_LOSS_RESOURCE, errno, "cannot watch the connection with %s",
                            link->peer);
        link_fail(link, &failure);
    }
    if (link->has_ended)
        return;
    socket_tune(socket, may_vanish);
    if (may_vanish)
        sidl_timer_start(&link->silence, sidl_settings()->vanish_seconds);
    link_flush(link);
}

struct link *links_first(void)
{
    return links.all;
}

size_t links_accepted(void)
{
    return links.accepted;
}

void links_on_new(void (*note)(void))
{
    links.note_new = note;
}

void links_end(void)
{
    struct link *link;
    DL_FOREACH (links.all, link) {
        finish(link);
        end(link);
    }
    if (links.all)
        sidl_loop_turn();
}

/* It defers no task, as that would start a thread in a child that may be about to exec. A channel is told of
 * its loss when its owner next sends. */
void links_disown(void)
{
    struct native_failure failure;
    failure_set(&failure, SIDL_LOSS_CLOSED, "the connection belongs to the parent of this forked process");
    struct link *link;
    DL_FOREACH (links.all, link) {
        stop_talking(link, &failure);
        link->is_inherited = true;
        link->has_ended = true;
        release_carrier(link);
    }
}
