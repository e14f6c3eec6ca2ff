/* Turns the queued messages of a link's channels into one stream of frames. */
#include "protocols/native/link/outbox.h"

#include "protocols/native/link/channels.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/io/blocks.h"
#include "sidl/runtime/io/direct.h"

#include <string.h>
#include <utlist.h>

enum { SHORTEST_STRETCH = 4096, LONGEST_SHORT_HEADER = 64 << 10 };

static bool is_message(const struct outgoing *message)
{
    return message->channel && frame_is_of_message(message->kind);
}

static size_t body_start(const struct outgoing *message)
{
    return padded(message->header_size);
}

/* What it counts for in the bytes that are left. */
static size_t weight(const struct outgoing *message)
{
    return (message->body ? 2 : 1) * sizeof(struct frame) + message->size - message->sent;
}

static size_t cost_of_copy(const struct outgoing *message, size_t header_from)
{
    return sizeof *message + message->header_size - header_from;
}

static void enqueue(struct outbox *outbox, struct outgoing *message)
{
    message->is_behind = false;
    DL_APPEND(outbox->waiting, message);
    if (message->is_bulky)
        message->sequence->is_held = true;
}

static void add(struct outbox *outbox, struct outgoing *message)
{
    struct link_channel *channel = message->channel;
    outbox->bytes += weight(message);
    if (!channel) {
        enqueue(outbox, message);
        return;
    }
    struct outbox_share *share = &channel->out;
    DL_APPEND2(share->messages, message, prev_own, next_own);
    if (is_message(message)) {
        outbox->lingering += share->lingers && share->bytes == 0;
        share->bytes += weight(message);
    }
    message->sequence = channel->base.keeps_order ? &outbox->ordered : &share->sequence;
    message->is_behind = message->sequence->is_held;
    if (message->is_behind)
        DL_APPEND(message->sequence->behind, message);
    else
        enqueue(outbox, message);
}

static struct outgoing **list_of(struct outbox *outbox, const struct outgoing *message)
{
    return message->is_behind ? &message->sequence->behind : &outbox->waiting;
}

static void let_sequence_on(struct outbox *outbox, struct sequence *sequence)
{
    sequence->is_held = false;
    while (sequence->behind && !sequence->is_held) {
        struct outgoing *message = sequence->behind;
        DL_DELETE(sequence->behind, message);
        enqueue(outbox, message);
    }
}

/* Undoes `add`. */
static void subtract(struct outbox *outbox, struct outgoing *message)
{
    struct outgoing **list = list_of(outbox, message);
    DL_DELETE(*list, message);
    outbox->bytes -= weight(message);
    if (!message->channel)
        return;
    struct outbox_share *share = &message->channel->out;
    DL_DELETE2(share->messages, message, prev_own, next_own);
    if (message->is_bulky && !message->is_behind)
        let_sequence_on(outbox, message->sequence);
    if (!is_message(message))
        return;
    share->bytes -= weight(message);
    share->position = outbox->position;
    if (share->lingers && share->bytes == 0) {
        outbox->lingering--;
        outbox->lingered = outbox->position;
    }
}

static void retire(struct outbox *outbox, struct outgoing *message)
{
    subtract(outbox, message);
    if (message->body)
        sidl_direct_recall(message->body->direct);
    if (message->is_lent) {
        message->is_lent = false;
        return;
    }
    if (is_message(message))
        message->channel->out.held -= cost_of_copy(message, message->header_from);
    if (message->channel)
        channel_release(message->channel);
    if (message->body)
        DL_APPEND(outbox->finished, message);
    else
        sidl_block_give(message);
}

void outbox_lend(struct outbox *outbox, struct outgoing *message)
{
    message->is_lent = true;
    message->size = body_start(message) + (message->body ? message->body->size : 0);
    if (message->size > body_start(message))
        message->kind = FRAME_BODY;
    message->is_bulky = is_message(message) &&
                        (message->body || message->size > smaller(outbox->slice_bytes, LONGEST_SHORT_HEADER));
    add(outbox, message);
}

size_t outbox_cost(const struct outgoing *message)
{
    return message->is_lent ? cost_of_copy(message, smaller(message->sent, message->header_size)) : 0;
}

bool outbox_keep(struct outbox *outbox, struct outgoing *message)
{
    const size_t cost = outbox_cost(message);
    struct outgoing *kept = sidl_block_take(cost);
    if (!kept)
        return false;
    *kept = *message;
    kept->is_lent = false;
    kept->header = kept->copy;
    kept->header_from = smaller(message->sent, message->header_size);
    if (cost > sizeof *kept)
        memcpy(kept->copy, message->header + kept->header_from, cost - sizeof *kept);
    struct outgoing **list = list_of(outbox, message);
    DL_REPLACE_ELEM(*list, message, kept);
    if (message->channel) {
        struct outbox_share *share = &message->channel->out;
        DL_REPLACE_ELEM2(share->messages, message, kept, prev_own, next_own);
        share->held += is_message(message) ? cost : 0;
        message->channel->users++;
    }
    return true;
}

void outbox_linger(struct outbox *outbox, struct link_channel *channel)
{
    channel->out.lingers = true;
    outbox->lingering += channel->out.bytes > 0;
    if (channel->out.position > outbox->lingered)
        outbox->lingered = channel->out.position;
}

/* Writes content from `offset` on, of the header or of the body. */
static size_t copy_part(const struct outgoing *message, size_t offset, unsigned char *to, size_t capacity)
{
    const size_t start = body_start(message);
    if (offset >= start) {
        message->body->pull(message->body, offset - start, to, capacity);
        return capacity;
    }
    const size_t size = smaller(capacity, start - offset);
    memset(to + size - SIDL_CHUNK_UNIT, 0, SIDL_CHUNK_UNIT);
    memcpy(to, message->header + (offset - message->header_from),
           smaller(size, message->header_size - offset));
    return size;
}

/* A frame that has begun must be completed, so a copy of its rest takes the first message's place. */
static bool copy_rest_of_frame(struct outbox *outbox)
{
    const struct outgoing *message = outbox->waiting;
    const size_t size = outbox->frame_left;
    struct outgoing *rest = sidl_block_take(sizeof *rest + size);
    if (!rest) {
        outbox->frame_left = 0;
        return false;
    }
    *rest = (struct outgoing){.kind = FRAME_SLICE, .header = rest->copy, .header_size = size, .size = size};
    for (size_t copied = 0; copied < size;)
        copied += copy_part(message, message->sent + copied, rest->copy + copied, size - copied);
    DL_PREPEND(outbox->waiting, rest);
    outbox->bytes += weight(rest);
    return true;
}

bool outbox_cancel(struct outbox *outbox, struct link_channel *channel)
{
    const bool has_begun =
        outbox->frame_left > 0 && outbox->waiting->channel == channel && is_message(outbox->waiting);
    const bool is_intact = !has_begun || copy_rest_of_frame(outbox);
    while (channel->out.messages && channel->out.messages->kind != FRAME_CLOSE)
        retire(outbox, channel->out.messages);
    return is_intact;
}

void outbox_drop(struct outbox *outbox)
{
    while (outbox->waiting)
        retire(outbox, outbox->waiting);
    outbox->frame_left = 0;
}

/* In two steps, since a channel's own sequence can be in only one outbox. */
void outbox_merge(struct outbox *outbox, struct outbox *from)
{
    struct outgoing *moved = NULL;
    while (from->waiting) {
        struct outgoing *message = from->waiting;
        subtract(from, message);
        DL_APPEND(moved, message);
    }
    while (moved) {
        struct outgoing *message = moved;
        DL_DELETE(moved, message);
        if (message->channel)
            channel_set_link(message->channel, SIDL_OWNER_OF(outbox, struct link, outbox));
        add(outbox, message);
    }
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

static bool may_go_directly(const struct outbox *outbox, const struct outgoing *message)
{
    const struct sidl_source *body = message->body;
    return outbox->direct_bytes > 0 && body && body->size >= outbox->direct_bytes && body->direct &&
           (!body->direct->is_declined || body_start(message) + body->direct->passed > message->sent);
}

/* A body's slices begin at multiples of their size, where packing is quickest. */
static size_t next_slice(const struct outbox *outbox, const struct outgoing *message)
{
    const size_t left = message->size - message->sent;
    const size_t of_header = body_start(message) - smaller(message->sent, body_start(message));
    if (!message->is_bulky)
        return left;
    if (may_go_directly(outbox, message))
        return smaller(of_header, outbox->slice_bytes);
    return smaller(left, (of_header > outbox->slice_bytes ? 0 : of_header) + outbox->slice_bytes);
}

struct sidl_source *outbox_junction(const struct outbox *outbox, size_t *offset)
{
    const struct outgoing *message = outbox->waiting;
    if (!message || outbox->frame_left > 0 || message->kind != FRAME_SLICE || message->is_steered ||
        message->sent < body_start(message) || !may_go_directly(outbox, message))
        return NULL;
    *offset = message->sent - body_start(message);
    return message->body;
}

void outbox_steer(struct outbox *outbox, enum frame_kind kind, uint64_t value)
{
    outbox->waiting->is_steered = true;
    outbox->waiting->kind = kind;
    outbox->waiting->value = value;
}

bool outbox_give_way(struct outbox *outbox)
{
    struct outgoing *message = outbox->waiting;
    DL_DELETE(outbox->waiting, message);
    DL_APPEND(outbox->waiting, message);
    return outbox->waiting != message;
}

/* Counts some of the first message's content as sent. */
static void advance(struct outbox *outbox, size_t size)
{
    struct outgoing *message = outbox->waiting;
    message->sent += size;
    if (is_message(message))
        message->channel->out.bytes -= size;
    outbox->bytes -= size;
    if (message->sent == message->size)
        retire(outbox, message);
    else if (outbox->frame_left == 0)
        outbox_give_way(outbox);
}

static size_t begin_frame(struct outbox *outbox, unsigned char *to)
{
    struct outgoing *message = outbox->waiting;
    const enum frame_kind kind = message->kind;
    struct frame frame = {message->channel ? channel_peers_number(message->channel) : 0, kind,
                          message->value};
    outbox->position += sizeof frame;
    if (kind == FRAME_BODY) {
        frame.value = message->body->size;
        message->kind = FRAME_MESSAGE;
    } else {
        if (kind == FRAME_MESSAGE)
            frame.value = message->header_size;
        if (frame_is_of_message(kind))
            message->kind = FRAME_SLICE;
        if (kind != FRAME_OFFER && kind != FRAME_PASS)
            outbox->frame_left = message->is_steered ? message->value : next_slice(outbox, message);
        frame.length_and_kind += (uint32_t)outbox->frame_left;
        message->is_steered = false;
        if (outbox->frame_left == 0)
            advance(outbox, kind == FRAME_PASS ? frame.value : 0);
    }
    memcpy(to, &frame, sizeof frame);
    return sizeof frame;
}

void outbox_skip(struct outbox *outbox, size_t size)
{
    outbox->position += size;
    outbox->frame_left -= size;
    advance(outbox, size);
}

void outbox_note_bypass(struct outbox *outbox, struct link_channel *channel, size_t size)
{
    outbox->position += size;
    channel->out.position = outbox->position;
}

size_t outbox_stretch(const struct outbox *outbox, size_t *whole_size)
{
    if (outbox->frame_left == 0)
        return 0;
    const struct outgoing *message = outbox->waiting;
    const size_t start = body_start(message);
    const bool in_header = message->sent < start;
    *whole_size = in_header ? message->header_size : message->size - start;
    if (*whole_size < SHORTEST_STRETCH && *whole_size <= sidl_settings()->chunk_bytes)
        return 0;
    if (!in_header && message->body->is_rare)
        return 0;
    return in_header ? smaller(start - message->sent, outbox->frame_left) : outbox->frame_left;
}

static size_t continue_frame(struct outbox *outbox, unsigned char *to, size_t capacity)
{
    const size_t size =
        copy_part(outbox->waiting, outbox->waiting->sent, to, smaller(capacity, outbox->frame_left));
    outbox_skip(outbox, size);
    return size;
}

size_t outbox_fill(struct outbox *outbox, unsigned char *to, size_t capacity)
{
    size_t filled = 0;
    size_t unused;
    while (outbox->waiting && filled < capacity &&
           (filled == 0 || (!outbox_stretch(outbox, &unused) && !outbox_junction(outbox, &unused))))
        filled += outbox->frame_left > 0 ? continue_frame(outbox, to + filled, capacity - filled)
                                         : begin_frame(outbox, to + filled);
    return filled;
}

size_t outbox_peek(const struct outbox *outbox, size_t ahead, const void **at)
{
    size_t whole_size;
    const size_t left = outbox_stretch(outbox, &whole_size);
    if (ahead >= left)
        return 0;
    const struct outgoing *message = outbox->waiting;
    const size_t offset = message->sent + ahead;
    size_t in_a_row = 0;
    if (offset < body_start(message)) {
        *at = message->header + (offset - message->header_from);
        in_a_row = message->header_size - offset;
    } else if (message->body->peek) {
        in_a_row = message->body->peek(message->body, offset - body_start(message), at);
    }
    return whole_units(smaller(in_a_row, left - ahead));
}
