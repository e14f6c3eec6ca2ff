/* Turns a channel's messages into packets, and back.
 *
 * In the stream a message is the sizes of its header and body, the header padded to a unit, and the body. */
#include "sidl/runtime/adapter/stream.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>
#include <utlist.h>

#include "sidl/runtime/base/settings.h"

enum { PACKET_BYTES = 1024 * 1024, BOUNCE_BYTES = 4096, FRAME_BYTES = 2 * sizeof(uint64_t) };

struct sidl_outgoing {
    struct sidl_source *body;
    size_t size, sent; /* `size` is that of `bytes`; `sent` goes on into the body */
    struct sidl_outgoing *prev, *next;
    unsigned char bytes[];
};

static size_t padded(size_t size)
{
    return (size + SIDL_CHUNK_UNIT - 1) / SIDL_CHUNK_UNIT * SIDL_CHUNK_UNIT;
}

static size_t unsent(const struct sidl_outgoing *message)
{
    return message->size + (message->body ? message->body->size : 0) - message->sent;
}

static void end_first_message(struct sidl_stream *stream)
{
    struct sidl_outgoing *message = stream->queue;
    DL_DELETE(stream->queue, message);
    stream->queued -= unsent(message);
    stream->held -= message->size;
    if (message->body)
        message->body->done(message->body);
    free(message);
}

static void end_sink(struct sidl_stream *stream, bool whole)
{
    struct sidl_sink *sink = stream->sink;
    stream->sink = NULL;
    if (sink)
        sink->done(sink, whole);
}

static void stop_lingering_if_done(struct sidl_stream *stream)
{
    if (stream->backlog.started && (stream->failed || stream->queued + stream->in_flight == 0)) {
        sidl_backlog_stop(&stream->backlog);
        sidl_loop_notify();
    }
}

static void report_loss(struct sidl_task *task)
{
    struct sidl_stream *stream = SIDL_OWNER_OF(task, struct sidl_stream, notice);
    end_sink(stream, false);
    while (stream->queue)
        end_first_message(stream);
    stop_lingering_if_done(stream);
    if (!stream->closed)
        stream->channel.handler->lost(stream->channel.context, stream->loss, stream->why);
    sidl_stream_release(stream);
    sidl_loop_notify();
}

void sidl_stream_fail(struct sidl_stream *stream, enum sidl_loss loss, const char *format, ...)
{
    if (stream->failed)
        return;
    va_list values;
    va_start(values, format);
    vsnprintf(stream->why, sizeof stream->why, format, values);
    va_end(values);
    stream->failed = true;
    stream->loss = loss;
    stream->users++;
    sidl_task_defer(&stream->notice);
    stream->changed(stream);
}

static void send_message(struct sidl_channel *channel, const void *header, size_t size,
                         struct sidl_source *body)
{
    struct sidl_stream *stream = SIDL_OWNER_OF(channel, struct sidl_stream, channel);
    const size_t limit = sidl_settings()->max_queued_bytes;
    if (stream->held > limit)
        sidl_stream_fail(stream, SIDL_LOSS_RESOURCE,
                         "more than %zu bytes wait for it (PRMI_MAX_QUEUED_BYTES)", limit);
    struct sidl_outgoing *message =
        stream->failed ? NULL : malloc(sizeof *message + FRAME_BYTES + padded(size));
    if (!message) {
        sidl_stream_fail(stream, SIDL_LOSS_RESOURCE, "there is no memory for a message");
        if (body)
            body->done(body);
        return;
    }
    *message = (struct sidl_outgoing){.body = body, .size = FRAME_BYTES + padded(size)};
    memcpy(message->bytes, (uint64_t[]){size, body ? body->size : 0}, FRAME_BYTES);
    if (size > 0)
        memcpy(message->bytes + FRAME_BYTES, header, size);
    memset(message->bytes + FRAME_BYTES + size, 0, padded(size) - size);
    DL_APPEND(stream->queue, message);
    stream->queued += unsent(message);
    stream->held += message->size;
    stream->changed(stream);
}

static size_t count_queued(const struct sidl_channel *channel)
{
    const struct sidl_stream *stream = SIDL_OWNER_OF(channel, struct sidl_stream, channel);
    return stream->failed ? 0 : stream->queued + stream->in_flight;
}

static size_t count_left(struct sidl_backlog *backlog)
{
    return count_queued(&SIDL_OWNER_OF(backlog, struct sidl_stream, backlog)->channel);
}

static void close_channel(struct sidl_channel *channel, bool linger)
{
    struct sidl_stream *stream = SIDL_OWNER_OF(channel, struct sidl_stream, channel);
    stream->closed = true;
    end_sink(stream, false);
    while (!linger && stream->queue)
        end_first_message(stream);
    if (linger && count_queued(channel) > 0)
        sidl_backlog_start(&stream->backlog);
    stream->changed(stream);
    sidl_stream_release(stream);
}

void sidl_stream_init(struct sidl_stream *stream, void (*changed)(struct sidl_stream *stream),
                      void (*destroy)(struct sidl_stream *stream))
{
    static const struct sidl_channel_ops ops = {send_message, count_queued, close_channel};
    *stream = (struct sidl_stream){.channel = {.ops = &ops, .foreign = true, .asynchronous = true},
                                   .changed = changed,
                                   .destroy = destroy,
                                   .users = 1,
                                   .notice.run = report_loss,
                                   .backlog.left = count_left};
}

void sidl_stream_release(struct sidl_stream *stream)
{
    if (--stream->users > 0)
        return;
    while (stream->queue)
        end_first_message(stream);
    sidl_backlog_stop(&stream->backlog);
    sidl_buffer_free(&stream->header);
    stream->destroy(stream);
}

struct sidl_char__array *sidl_packet_create(struct sidl_packet_head head, const void *bytes, size_t size)
{
    struct sidl_char__array *packet = sidl_char__array_create1d((int32_t)(sizeof head + size));
    if (!packet)
        return NULL;
    head.version = SIDL_PACKET_VERSION;
    memcpy(packet->d_firstElement, &head, sizeof head);
    if (bytes)
        memcpy(packet->d_firstElement + sizeof head, bytes, size);
    return packet;
}

bool sidl_packet_open(const struct sidl_char__array *packet, struct sidl_packet_head *head,
                      struct sidl_reader *rest)
{
    if (!packet || sidlArrayDim(packet) != 1 || sidlStride(packet, 0) != 1)
        return false;
    *rest = sidl_reader_of(packet->d_firstElement, (size_t)sidlLength(packet, 0));
    sidl_get(rest, head, sizeof *head);
    return head->version == SIDL_PACKET_VERSION;
}

/* A source may queue or drop messages whenever it is called, so each step looks at the queue afresh. */
static size_t pack_step(struct sidl_stream *stream, unsigned char *to, size_t room)
{
    struct sidl_outgoing *message = stream->queue;
    const size_t offset = message->sent;
    const size_t size = MIN(room, offset < message->size ? message->size - offset : unsent(message));
    if (offset < message->size)
        memcpy(to, message->bytes + offset, size);
    else
        message->body->pull(message->body, offset - message->size, to, size);
    message->sent += size;
    stream->queued -= size;
    stream->in_flight += size;
    if (unsent(message) == 0)
        end_first_message(stream);
    return size;
}

struct sidl_char__array *sidl_stream_pack(struct sidl_stream *stream, struct sidl_packet_head head)
{
    const size_t room = stream->failed ? 0 : MIN(stream->queued, (size_t)PACKET_BYTES);
    struct sidl_char__array *packet = sidl_packet_create(head, NULL, room);
    if (!packet) {
        sidl_stream_fail(stream, SIDL_LOSS_RESOURCE, "there is no memory for a message");
        return NULL;
    }
    size_t size = 0;
    while (stream->queue && size < room)
        size += pack_step(stream, (unsigned char *)packet->d_firstElement + sizeof head + size, room - size);
    packet->d_metadata.d_upper[0] = (int32_t)(sizeof head + size) - 1;
    if (sidl_stream_is_spent(stream)) {
        head.flags |= SIDL_PACKET_END;
        memcpy(packet->d_firstElement + offsetof(struct sidl_packet_head, flags), &head.flags,
               sizeof head.flags);
    }
    sidl_loop_notify();
    return packet;
}

void sidl_stream_confirm(struct sidl_stream *stream)
{
    if (stream->in_flight == 0)
        return;
    stream->in_flight = 0;
    stop_lingering_if_done(stream);
    sidl_loop_notify();
}

static void read_frame(struct sidl_stream *stream, struct sidl_reader *from)
{
    stream->header_size = sidl_get_u64(from);
    stream->body_size = sidl_get_u64(from);
    stream->reading = SIDL_STREAM_AT_HEADER;
    const size_t limit = sidl_settings()->max_header_bytes;
    if (stream->body_size % SIDL_CHUNK_UNIT != 0)
        sidl_stream_fail(stream, SIDL_LOSS_PROTOCOL, "it sent a damaged message");
    else if (stream->header_size > limit)
        sidl_stream_fail(stream, SIDL_LOSS_PROTOCOL,
                         "it sent a message of more than %zu bytes (PRMI_MAX_HEADER_BYTES)", limit);
}

/* Memory is taken only for bytes that have come. */
static void read_header(struct sidl_stream *stream, struct sidl_reader *from)
{
    const size_t wanted = padded(stream->header_size) - stream->header.size;
    const size_t size = MIN(wanted, from->left);
    const void *header = sidl_take(from, size);
    if (size < wanted || stream->header.size > 0) {
        sidl_put(&stream->header, header, size);
        header = stream->header.data;
    }
    if (stream->header.failed)
        sidl_stream_fail(stream, SIDL_LOSS_RESOURCE, "there is no memory for a message");
    if (size < wanted || stream->failed)
        return;
    stream->reading = SIDL_STREAM_AT_BODY;
    stream->got = 0;
    struct sidl_sink *sink = stream->channel.handler->message(stream->channel.context, header,
                                                              stream->header_size, stream->body_size);
    sidl_buffer_clear(&stream->header);
    stream->sink = sink;
    if (stream->closed)
        end_sink(stream, false);
}

static void read_body(struct sidl_stream *stream, struct sidl_reader *from)
{
    _Alignas(SIDL_CHUNK_UNIT) unsigned char bounce[BOUNCE_BYTES];
    const bool aligned = (uintptr_t)from->at % SIDL_CHUNK_UNIT == 0;
    const size_t size =
        MIN(MIN(stream->body_size - stream->got, from->left), aligned ? SIZE_MAX : sizeof bounce);
    const void *bytes = sidl_take(from, size);
    if (stream->sink && size > 0)
        stream->sink->push(stream->sink, stream->got, aligned ? bytes : memcpy(bounce, bytes, size), size);
    stream->got += size;
    if (stream->got < stream->body_size)
        return;
    stream->reading = SIDL_STREAM_AT_FRAME;
    end_sink(stream, true);
}

static bool can_read(const struct sidl_stream *stream, const struct sidl_reader *from)
{
    if (stream->closed || stream->failed)
        return false;
    return from->left > 0 || (stream->reading == SIDL_STREAM_AT_HEADER && stream->header_size == 0) ||
           (stream->reading == SIDL_STREAM_AT_BODY && stream->body_size == 0);
}

void sidl_stream_deliver(struct sidl_stream *stream, struct sidl_reader bytes)
{
    if (bytes.left == 0)
        return;
    if (bytes.left % SIDL_CHUNK_UNIT != 0)
        sidl_stream_fail(stream, SIDL_LOSS_PROTOCOL, "it sent a damaged message");
    while (can_read(stream, &bytes)) {
        if (stream->reading == SIDL_STREAM_AT_FRAME)
            read_frame(stream, &bytes);
        else if (stream->reading == SIDL_STREAM_AT_HEADER)
            read_header(stream, &bytes);
        else
            read_body(stream, &bytes);
    }
    sidl_loop_notify();
    sidl_loop_hand_over();
}

void sidl_nap_take(struct sidl_nap *nap, double seconds)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    const int64_t nanoseconds = until.tv_nsec + (int64_t)(fmin(seconds, 3600) * 1e9);
    until.tv_sec += nanoseconds / 1000000000;
    until.tv_nsec = nanoseconds % 1000000000;
    sem_init(&nap->wakeup, 0, 0);
    nap->napping = true;
    sidl_loop_unlock();
    sem_clockwait(&nap->wakeup, CLOCK_MONOTONIC, &until);
    sidl_loop_lock();
    nap->napping = false;
    sem_destroy(&nap->wakeup);
}

void sidl_nap_end(struct sidl_nap *nap)
{
    if (nap->napping)
        sem_post(&nap->wakeup);
}
