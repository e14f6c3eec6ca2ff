/* Turns queued messages into a stream of bytes. */
#include "protocols/native/link/outbox.h"

#include "sidl/runtime/io/blocks.h"
#include "sidl/runtime/base/settings.h"

#include <string.h>
#include <utlist.h>

enum { SHORTEST_STRETCH = 4096 };

static size_t body_start(const struct outgoing *message)
{
    return sizeof message->frame + padded(message->frame.header_size);
}

static size_t size_of(const struct outgoing *message)
{
    return body_start(message) + (message->body ? message->frame.body_size : 0);
}

/* How much of the header has left. */
static size_t header_sent(const struct outgoing *message)
{
    const size_t sent = message->sent ? message->sent - sizeof message->frame : 0;
    return smaller(sent, message->frame.header_size);
}

static size_t cost_of_copy(const struct outgoing *message, size_t header_from)
{
    return sizeof *message + message->frame.header_size - header_from;
}

void outbox_lend(struct outbox *outbox, struct outgoing *message)
{
    message->lent = true;
    DL_APPEND(outbox->waiting, message);
    outbox->bytes += size_of(message);
}

size_t outbox_cost(const struct outgoing *message)
{
    return message->sent == size_of(message) ? 0 : cost_of_copy(message, header_sent(message));
}

void outbox_forget(struct outbox *outbox, struct outgoing *message)
{
    DL_DELETE(outbox->waiting, message);
    outbox->bytes -= size_of(message) - message->sent;
}

bool outbox_keep(struct outbox *outbox, struct outgoing *message)
{
    const size_t cost = cost_of_copy(message, header_sent(message));
    struct outgoing *copy = sidl_block_take(cost);
    if (!copy) {
        outbox_forget(outbox, message);
        return false;
    }
    *copy = *message;
    copy->lent = false;
    copy->header = (const unsigned char *)(copy + 1);
    copy->header_from = header_sent(message);
    if (cost > sizeof *copy)
        memcpy(copy + 1, message->header + copy->header_from, cost - sizeof *copy);
    DL_REPLACE_ELEM(outbox->waiting, message, copy);
    outbox->held += cost;
    return true;
}

static void retire(struct outbox *outbox, struct outgoing *message)
{
    DL_DELETE(outbox->waiting, message);
    if (message->lent)
        return;
    outbox->held -= cost_of_copy(message, message->header_from);
    if (message->body)
        DL_APPEND(outbox->finished, message);
    else
        sidl_block_give(message);
}

void outbox_skip(struct outbox *outbox, size_t size)
{
    struct outgoing *message = outbox->waiting;
    message->sent += size;
    outbox->bytes -= size;
    if (message->sent == size_of(message))
        retire(outbox, message);
}

size_t outbox_stretch(const struct outbox *outbox, size_t *whole_size)
{
    const struct outgoing *message = outbox->waiting;
    if (!message || message->sent == 0)
        return 0;
    const bool in_header = message->sent < body_start(message);
    *whole_size = in_header ? message->frame.header_size : message->frame.body_size;
    if (*whole_size < SHORTEST_STRETCH && *whole_size <= sidl_settings()->chunk_bytes)
        return 0;
    return (in_header ? body_start(message) : size_of(message)) - message->sent;
}

/* Writes from one of the message's three parts. */
static size_t fill_part(const struct outgoing *message, unsigned char *to, size_t capacity)
{
    if (message->sent == 0) {
        memcpy(to, &message->frame, sizeof message->frame);
        return sizeof message->frame;
    }
    const size_t start = body_start(message);
    if (message->sent >= start) {
        const size_t size = smaller(capacity, size_of(message) - message->sent);
        message->body->pull(message->body, message->sent - start, to, size);
        return size;
    }
    const size_t offset = header_sent(message);
    const size_t size = smaller(capacity, start - message->sent);
    memset(to + size - SIDL_CHUNK_UNIT, 0, SIDL_CHUNK_UNIT);
    memcpy(to, message->header + (offset - message->header_from),
           smaller(size, message->frame.header_size - offset));
    return size;
}

size_t outbox_fill(struct outbox *outbox, unsigned char *to, size_t capacity)
{
    size_t filled = 0;
    size_t whole_size;
    while (outbox->waiting && filled < capacity && (filled == 0 || !outbox_stretch(outbox, &whole_size))) {
        const size_t size = fill_part(outbox->waiting, to + filled, capacity - filled);
        outbox_skip(outbox, size);
        filled += size;
    }
    return filled;
}

size_t outbox_peek(const struct outbox *outbox, size_t ahead, const void **at)
{
    size_t whole_size;
    const size_t left = outbox_stretch(outbox, &whole_size);
    if (ahead >= left)
        return 0;
    const struct outgoing *message = outbox->waiting;
    if (message->sent < body_start(message)) {
        const size_t offset = header_sent(message) + ahead;
        *at = message->header + (offset - message->header_from);
        return whole_units(message->frame.header_size - offset);
    }
    if (!message->body->peek)
        return 0;
    const size_t offset = message->sent - body_start(message) + ahead;
    return whole_units(smaller(message->body->peek(message->body, offset, at), left - ahead));
}

void outbox_report(struct outbox *outbox)
{
    while (outbox->finished) {
        struct outgoing *message = outbox->finished;
        struct sidl_source *body = message->body;
        DL_DELETE(outbox->finished, message);
        sidl_block_give(message);
        body->done(body);
    }
}

void outbox_drop(struct outbox *outbox)
{
    while (outbox->waiting)
        retire(outbox, outbox->waiting);
    outbox->bytes = 0;
    outbox_report(outbox);
}

bool outbox_has_sources(const struct outbox *outbox)
{
    const struct outgoing *message;
    DL_FOREACH (outbox->waiting, message)
        if (message->body)
            return true;
    return outbox->finished;
}
