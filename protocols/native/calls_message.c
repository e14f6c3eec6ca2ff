/* Puts the messages of ordinary calls on a channel, and takes them off. */
#include "protocols/native/calls_message.h"

#include <stdlib.h>

#include "sidl/runtime/io/cause.h"
#include "sidl/runtime/io/loop.h"

enum { LONGEST_INLINE_PAYLOAD = 2048 };

struct body {
    struct sidl_source source;
    struct sidl_buffer message;
};

static size_t padded(size_t size)
{
    return (size + SIDL_CHUNK_UNIT - 1) / SIDL_CHUNK_UNIT * SIDL_CHUNK_UNIT;
}

static size_t peek_body(struct sidl_source *source, size_t offset, const void **at)
{
    *at = SIDL_OWNER_OF(source, struct body, source)->message.data + sizeof(struct call_head) + offset;
    return source->size - offset;
}

static void pull_body(struct sidl_source *source, size_t offset, void *to, size_t size)
{
    const void *from;
    peek_body(source, offset, &from);
    memcpy(to, from, size);
}

static void free_body(struct sidl_source *source)
{
    struct body *body = SIDL_OWNER_OF(source, struct body, source);
    sidl_buffer_free(&body->message);
    free(body);
}

void call_message_begin(struct sidl_buffer *message)
{
    sidl_buffer_clear(message);
    message->failed = false;
    sidl_buffer_extend(message, sizeof(struct call_head));
}

bool call_message_send(struct sidl_channel *channel, struct call_head head, struct sidl_buffer *message)
{
    static const unsigned char zeros[SIDL_CHUNK_UNIT];
    if (message->failed)
        return false;
    head.process = sidl_process_id();
    head.size = call_payload_size(message);
    if (head.size <= LONGEST_INLINE_PAYLOAD) {
        memcpy(message->data, &head, sizeof head);
        sidl_channel_send(channel, message->data, message->size, NULL);
        return true;
    }
    sidl_put(message, zeros, padded(head.size) - head.size);
    struct body *body = message->failed ? NULL : malloc(sizeof *body);
    if (!body)
        return false;
    body->source = (struct sidl_source){
        .size = padded(head.size), .pull = pull_body, .peek = peek_body, .done = free_body};
    body->message = *message;
    *message = (struct sidl_buffer){0};
    sidl_channel_send(channel, &head, sizeof head, &body->source);
    return true;
}

bool call_head_read(struct call_head *head, const void *header, size_t header_size, size_t body_size)
{
    if (header_size < sizeof *head)
        return false;
    memcpy(head, header, sizeof *head);
    if (head->kind >= CALL_KIND_COUNT || head->chain_size > head->size)
        return false;
    if (body_size == 0)
        return head->size == header_size - sizeof *head;
    return header_size == sizeof *head && head->size <= body_size && padded(head->size) == body_size;
}

static size_t place_payload(struct sidl_sink *sink, size_t offset, void **at)
{
    const struct sidl_buffer *payload = &SIDL_OWNER_OF(sink, struct call_intake, sink)->payload;
    *at = payload->data + offset;
    return padded(payload->size) - offset;
}

static void push_payload(struct sidl_sink *sink, size_t offset, const void *from, size_t size)
{
    void *to;
    place_payload(sink, offset, &to);
    memcpy(to, from, size);
}

static void end_payload(struct sidl_sink *sink, bool whole)
{
    struct call_intake *intake = SIDL_OWNER_OF(sink, struct call_intake, sink);
    intake->arrived(intake, whole);
}

bool call_intake_reserve(struct call_intake *intake, const struct call_head *head)
{
    intake->payload.size = 0;
    intake->payload.failed = false;
    if (head->size > 0 && !sidl_buffer_reserve(&intake->payload, padded(head->size)))
        return false;
    intake->payload.size = head->size;
    return true;
}

struct sidl_sink *call_intake_start(struct call_intake *intake, const void *header, size_t body_size)
{
    if (body_size > 0) {
        intake->sink = (struct sidl_sink){.push = push_payload, .place = place_payload, .done = end_payload};
        return &intake->sink;
    }
    if (intake->payload.size > 0)
        memcpy(intake->payload.data, (const char *)header + sizeof(struct call_head), intake->payload.size);
    intake->arrived(intake, true);
    return NULL;
}
