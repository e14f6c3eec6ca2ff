/* The decoder of a link's stream. Any callback may close the link, which makes it deaf. */
#include "protocols/native/link/inbox.h"

#include "sidl/runtime/io/blocks.h"
#include "protocols/native/link/link.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

static void refuse_header(struct link *link, uint64_t size)
{
    link_refuse(link, SIDL_LOSS_PROTOCOL,
                "a message of %" PRIu64 " bytes is past its receiver's limit of %zu; raise "
                "PRMI_MAX_HEADER_BYTES there",
                size, link->max_header_bytes);
}

static void refuse_damage(struct link *link)
{
    link_refuse(link, SIDL_LOSS_PROTOCOL, "a damaged frame arrived");
}

static void take_refusal(struct link *link, const unsigned char *text, size_t size)
{
    struct native_failure failure;
    failure_set(&failure, SIDL_LOSS_PROTOCOL, "%s ended the link: %.*s", link->peer, (int)size, text);
    link_fail(link, &failure);
}

static void take_header(struct link *link, const unsigned char *header)
{
    struct inbox *inbox = &link->inbox;
    const struct frame frame = inbox->frame;
    inbox->part = INBOX_FRAME;
    inbox->offset = 0;
    if (frame.body_size == FRAME_REFUSAL) {
        take_refusal(link, header, frame.header_size);
        return;
    }
    struct sidl_sink *sink =
        link->channel.handler->message(link->channel.context, header, frame.header_size, frame.body_size);
    if (frame.body_size > 0 && !link->deaf) {
        inbox->part = INBOX_BODY;
        inbox->sink = sink;
    } else if (sink) {
        sink->done(sink, frame.body_size == 0);
    }
}

void inbox_deliver(struct link *link, const void *header, size_t size)
{
    if (link->inbox.part != INBOX_FRAME) {
        refuse_damage(link);
    } else if (size > link->max_header_bytes && !link->channel.is_unlimited) {
        refuse_header(link, size);
    } else {
        struct sidl_sink *sink = link->channel.handler->message(link->channel.context, header, size, 0);
        if (sink)
            sink->done(sink, true);
    }
}

static size_t take_frame(struct link *link, const unsigned char *bytes, size_t size)
{
    struct inbox *inbox = &link->inbox;
    memcpy(&inbox->frame, bytes, sizeof inbox->frame);
    const struct frame frame = inbox->frame;
    const bool refusal = frame.body_size == FRAME_REFUSAL;
    if (refusal ? frame.header_size > LONGEST_REFUSAL
                : frame.body_size % SIDL_CHUNK_UNIT != 0 || frame.body_size > SIZE_MAX / 2) {
        refuse_damage(link);
        return size;
    }
    if (!refusal && frame.header_size > link->max_header_bytes && !link->channel.is_unlimited) {
        refuse_header(link, frame.header_size);
        return size;
    }
    const size_t room = padded(frame.header_size);
    if (room <= size - sizeof frame) {
        take_header(link, bytes + sizeof frame);
        return sizeof frame + room;
    }
    inbox->header = sidl_block_take(room);
    inbox->part = INBOX_HEADER;
    if (!inbox->header) {
        struct native_failure failure;
        failure_from_system(&failure, SIDL_LOSS_RESOURCE, ENOMEM, "cannot receive a message of %zu bytes",
                            room);
        link_refuse(link, failure.loss, "%s", failure.text);
    }
    return sizeof frame;
}

static size_t left_of_part(const struct inbox *inbox)
{
    const struct frame *frame = &inbox->frame;
    return (inbox->part == INBOX_HEADER ? padded(frame->header_size) : frame->body_size) - inbox->offset;
}

void inbox_skip(struct link *link, size_t size)
{
    struct inbox *inbox = &link->inbox;
    if (link->deaf || size == 0)
        return;
    inbox->offset += size;
    if (left_of_part(inbox) > 0)
        return;
    if (inbox->part == INBOX_HEADER) {
        unsigned char *header = inbox->header;
        inbox->header = NULL;
        take_header(link, header);
        sidl_block_give(header);
        return;
    }
    struct sidl_sink *sink = inbox->sink;
    *inbox = (struct inbox){0};
    if (sink)
        sink->done(sink, true);
}

static size_t take_part(struct link *link, const unsigned char *bytes, size_t size)
{
    struct inbox *inbox = &link->inbox;
    const size_t taken = smaller(size, left_of_part(inbox));
    if (inbox->part == INBOX_HEADER)
        memcpy(inbox->header + inbox->offset, bytes, taken);
    else if (inbox->sink)
        inbox->sink->push(inbox->sink, inbox->offset, bytes, taken);
    inbox_skip(link, taken);
    return taken;
}

void inbox_feed(struct link *link, const unsigned char *bytes, size_t size)
{
    while (size > 0 && !link->deaf) {
        const size_t taken =
            link->inbox.part == INBOX_FRAME ? take_frame(link, bytes, size) : take_part(link, bytes, size);
        bytes += taken;
        size -= taken;
    }
}

size_t inbox_place(struct link *link, size_t ahead, void **at)
{
    struct inbox *inbox = &link->inbox;
    if (link->deaf || inbox->part == INBOX_FRAME || ahead >= left_of_part(inbox))
        return 0;
    const size_t left = left_of_part(inbox) - ahead;
    if (inbox->part == INBOX_HEADER) {
        *at = inbox->header + inbox->offset + ahead;
        return left;
    }
    if (!inbox->sink || !inbox->sink->place)
        return 0;
    return whole_units(smaller(inbox->sink->place(inbox->sink, inbox->offset + ahead, at), left));
}

void inbox_abandon(struct inbox *inbox)
{
    struct sidl_sink *sink = inbox->sink;
    sidl_block_give(inbox->header);
    *inbox = (struct inbox){0};
    if (sink)
        sink->done(sink, false);
}
