/* The decoder of a link's stream. Any callback may close any channel, so after one only inbox->channel says
 * whether the frame's channel is still there. */
#include "protocols/native/link/inbox.h"

#include "protocols/native/link/channels.h"
#include "protocols/native/link/directory.h"
#include "sidl/runtime/io/blocks.h"
#include "sidl/runtime/io/direct.h"

#include <errno.h>
#include <string.h>

static const uint64_t LARGEST_PART = SIZE_MAX / 4;

static void refuse_damage(struct link *link)
{
    link_refuse(link, SIDL_LOSS_PROTOCOL, "a damaged frame arrived");
}

static struct link_channel *turn_to(struct link *link, uint32_t number)
{
    struct inbox *inbox = &link->inbox;
    if (!inbox->channel || inbox->channel->number != number)
        inbox->channel = channel_find(link, number);
    return inbox->channel;
}

static bool is_past_limit(const struct link_channel *channel, size_t header_size)
{
    return header_size > channel->link->max_header_bytes && !channel->base.is_unlimited;
}

__attribute__((noinline)) static void refuse_header(struct link_channel *channel, size_t size)
{
    struct native_failure failure;
    failure_set(
        &failure, SIDL_LOSS_PROTOCOL,
        "a message of %zu bytes is past its receiver's limit of %zu; raise PRMI_MAX_HEADER_BYTES there", size,
        channel->link->max_header_bytes);
    channel_refuse(channel, &failure);
}

static inline void hand_over(const struct link_channel *channel, const void *header, size_t size)
{
    struct sidl_sink *sink = channel->base.handler->message(channel->base.context, header, size, 0);
    if (sink)
        sink->done(sink, true);
}

static inline bool is_between_messages(const struct inbox *inbox)
{
    return (inbox->frame_left | inbox->channel->in.size | inbox->channel->in.body_size) == 0;
}

__attribute__((noinline)) static void check_and_deliver(struct link *link, uint32_t number,
                                                        const void *header, size_t size)
{
    struct link_channel *channel = turn_to(link, number);
    if (channel ? !is_between_messages(&link->inbox) : link->inbox.frame_left > 0)
        refuse_damage(link);
    else if (channel && is_past_limit(channel, size))
        refuse_header(channel, size);
    else if (channel)
        hand_over(channel, header, size);
}

/* The usual message is for the same channel as the last. */
void inbox_deliver(struct link *link, uint32_t number, const void *header, size_t size)
{
    const struct link_channel *channel = link->inbox.channel;
    if (channel && channel->number == number && is_between_messages(&link->inbox) &&
        size <= link->max_header_bytes)
        hand_over(channel, header, size);
    else
        check_and_deliver(link, number, header, size);
}

static void take_header(struct inbox *inbox, const unsigned char *header)
{
    struct link_channel *channel = inbox->channel;
    const size_t header_size = channel->in.header_size;
    const size_t body_size = channel->in.body_size;
    if (body_size == 0)
        channel->in = (struct incoming){0};
    struct sidl_sink *sink =
        channel->base.handler->message(channel->base.context, header, header_size, body_size);
    if (body_size > 0 && inbox->channel)
        inbox->channel->in.sink = sink;
    else if (sink)
        sink->done(sink, body_size == 0);
}

/* Gives how many of the bytes it has taken: a header that is there whole is read in place. */
static size_t begin_message(struct link *link, const unsigned char *bytes, size_t size)
{
    struct inbox *inbox = &link->inbox;
    struct incoming *in = &inbox->channel->in;
    if (is_past_limit(inbox->channel, inbox->frame.value)) {
        refuse_header(inbox->channel, inbox->frame.value);
        return 0;
    }
    in->header_size = inbox->frame.value;
    const size_t room = padded(in->header_size);
    in->size = room + in->body_size;
    if (room <= smaller(size, inbox->frame_left)) {
        in->offset = room;
        inbox->frame_left -= room;
        take_header(inbox, bytes);
        return room;
    }
    in->header = sidl_block_take(room);
    if (!in->header) {
        struct native_failure failure;
        failure_from_system(&failure, SIDL_LOSS_RESOURCE, ENOMEM, "cannot receive a message of %zu bytes",
                            room);
        channel_refuse(inbox->channel, &failure);
    }
    return 0;
}

/* Only a sink that has been leased can have got bytes in another way. */
static bool fits_directly(const struct inbox *inbox)
{
    const struct incoming *in = &inbox->channel->in;
    const uint64_t value = inbox->frame.value;
    if (frame_kind(&inbox->frame) == FRAME_OFFER)
        return inbox->channel->link->carrier->hear_offer != NULL;
    return value % SIDL_CHUNK_UNIT == 0 && value <= in->size - in->offset && in->sink && in->sink->direct &&
           in->sink->direct->was_leased;
}

/* Whether the frame goes on from where its channel stands. */
static bool fits(const struct inbox *inbox)
{
    const struct incoming *in = &inbox->channel->in;
    const uint64_t value = inbox->frame.value;
    if (frame_kind(&inbox->frame) == FRAME_SLICE)
        return inbox->frame_left <= in->size - in->offset;
    if (frame_kind(&inbox->frame) == FRAME_OFFER || frame_kind(&inbox->frame) == FRAME_PASS)
        return inbox->frame_left == 0 && in->size > 0 && !in->header && fits_directly(inbox);
    if (in->size > 0 || value > LARGEST_PART)
        return false;
    if (frame_kind(&inbox->frame) == FRAME_MESSAGE)
        return inbox->frame_left <= padded(value) + in->body_size;
    return inbox->frame_left == 0 && value % SIDL_CHUNK_UNIT == 0;
}

/* For a frame that is no message's, once its text is there. */
static void obey(struct link *link)
{
    const struct frame *frame = &link->inbox.frame;
    char *text = link->inbox.text;
    text[whole_units(frame->length_and_kind)] = '\0';
    struct link_channel *channel = channel_find(link, frame->channel);
    struct native_failure failure;
    switch (frame_kind(frame)) {
    case FRAME_OPEN:
        if (channel || frame->channel % 2 == 0)
            refuse_damage(link);
        else
            channel_accept(link, frame->channel, frame->value);
        break;
    case FRAME_CLOSE:
        if (channel)
            channel_hear_close(channel, frame->value, text);
        break;
    case FRAME_NAME:
        if (frame->value == 0 || link->is_on_this_host)
            directory_hear_name(link, text);
        break;
    case FRAME_IDLE:
        link_hear_idle(link);
        break;
    case FRAME_STAY:
        link_hear_stay(link);
        break;
    case FRAME_END:
        failure_set(&failure, SIDL_LOSS_PROTOCOL, "%s ended the link: %s", link->peer, text);
        link_fail(link, &failure);
        break;
    default:
        refuse_damage(link);
    }
}

static void end_body(struct incoming *in, bool is_whole)
{
    struct sidl_sink *sink = in->sink;
    *in = (struct incoming){0};
    if (!sink)
        return;
    sidl_direct_recall(sink->direct);
    sink->done(sink, is_whole);
}

static size_t begin_frame(struct link *link, const unsigned char *bytes, size_t size)
{
    struct inbox *inbox = &link->inbox;
    const struct frame *frame = memcpy(&inbox->frame, bytes, sizeof *frame);
    inbox->frame_left = whole_units(frame->length_and_kind);
    if (!frame_is_of_message(frame_kind(frame))) {
        if (inbox->frame_left > LONGEST_FRAME_TEXT)
            refuse_damage(link);
        else if (inbox->frame_left == 0)
            obey(link);
    } else if (turn_to(link, frame->channel)) {
        struct incoming *in = &inbox->channel->in;
        if (!fits(inbox))
            refuse_damage(link);
        else if (frame_kind(frame) == FRAME_BODY)
            in->body_size = frame->value;
        else if (frame_kind(frame) == FRAME_OFFER)
            link->carrier->hear_offer(link, in->sink, in->body_size, frame->value);
        else if (frame_kind(frame) == FRAME_PASS && (in->offset += frame->value) == in->size)
            end_body(in, true);
        else if (frame_kind(frame) == FRAME_MESSAGE)
            return sizeof *frame + begin_message(link, bytes + sizeof *frame, size - sizeof *frame);
    }
    return sizeof *frame;
}

static size_t take_text(struct link *link, const unsigned char *bytes, size_t size)
{
    struct inbox *inbox = &link->inbox;
    const size_t taken = smaller(size, inbox->frame_left);
    memcpy(inbox->text + whole_units(inbox->frame.length_and_kind) - inbox->frame_left, bytes, taken);
    inbox->frame_left -= taken;
    if (inbox->frame_left == 0)
        obey(link);
    return taken;
}

/* How much of the present header or body this frame still has. */
static size_t left_of_part(const struct inbox *inbox)
{
    const struct incoming *in = inbox->channel ? &inbox->channel->in : NULL;
    return in && in->header ? smaller(inbox->frame_left, padded(in->header_size) - in->offset)
                            : inbox->frame_left;
}

static size_t offset_in_body(const struct incoming *in)
{
    return in->offset - padded(in->header_size);
}

void inbox_skip(struct link *link, size_t size)
{
    struct inbox *inbox = &link->inbox;
    inbox->frame_left -= size;
    if (link->is_deaf || !inbox->channel || size == 0)
        return;
    struct incoming *in = &inbox->channel->in;
    in->offset += size;
    if (in->header && in->offset == padded(in->header_size)) {
        unsigned char *header = in->header;
        in->header = NULL;
        take_header(inbox, header);
        sidl_block_give(header);
    } else if (in->offset == in->size) {
        end_body(in, true);
    }
}

static size_t take_part(struct link *link, const unsigned char *bytes, size_t size)
{
    const size_t taken = smaller(size, left_of_part(&link->inbox));
    const struct incoming *in = link->inbox.channel ? &link->inbox.channel->in : NULL;
    if (in && in->header)
        memcpy(in->header + in->offset, bytes, taken);
    else if (in && in->sink)
        in->sink->push(in->sink, offset_in_body(in), bytes, taken);
    inbox_skip(link, taken);
    return taken;
}

void inbox_feed(struct link *link, const unsigned char *bytes, size_t size)
{
    while (size > 0 && !link->is_deaf) {
        size_t taken;
        if (link->inbox.frame_left == 0)
            taken = begin_frame(link, bytes, size);
        else if (!frame_is_of_message(frame_kind(&link->inbox.frame)))
            taken = take_text(link, bytes, size);
        else
            taken = take_part(link, bytes, size);
        bytes += taken;
        size -= taken;
    }
}

size_t inbox_place(struct link *link, size_t ahead, void **at)
{
    const struct inbox *inbox = &link->inbox;
    if (ahead >= left_of_part(inbox) || link->is_deaf || !inbox->channel ||
        !frame_is_of_message(frame_kind(&inbox->frame)))
        return 0;
    const struct incoming *in = &inbox->channel->in;
    const size_t left = left_of_part(inbox) - ahead;
    if (in->header) {
        *at = in->header + in->offset + ahead;
        return left;
    }
    if (!in->sink || !in->sink->place)
        return 0;
    return whole_units(smaller(in->sink->place(in->sink, offset_in_body(in) + ahead, at), left));
}

bool inbox_expects_slice(const struct inbox *inbox)
{
    return inbox->frame_left == 0 && inbox->channel && inbox->channel->in.size > 0 &&
           frame_kind(&inbox->frame) <= FRAME_SLICE;
}

void incoming_abandon(struct incoming *incoming)
{
    sidl_block_give(incoming->header);
    end_body(incoming, false);
}
