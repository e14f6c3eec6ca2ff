/* Moves long messages between buffers and channels. */
#include "prmi/wire/whole.h"

#include <stdlib.h>

#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/io/loop.h"

enum { LONGEST_HEADER = 2048 };

struct outgoing {
    struct sidl_source source;
    struct sidl_buffer message;
};

static size_t peek(struct sidl_source *source, size_t offset, const void **at)
{
    *at = SIDL_OWNER_OF(source, struct outgoing, source)->message.data + sizeof(struct prmi_header) + offset;
    return source->size - offset;
}

static void pull(struct sidl_source *source, size_t offset, void *to, size_t size)
{
    const void *from;
    peek(source, offset, &from);
    memcpy(to, from, size);
}

static void end_outgoing(struct sidl_source *source)
{
    struct outgoing *outgoing = SIDL_OWNER_OF(source, struct outgoing, source);
    sidl_buffer_free(&outgoing->message);
    free(outgoing);
}

bool prmi_whole_send(struct sidl_channel *channel, struct sidl_buffer *message)
{
    static const unsigned char zeros[SIDL_CHUNK_UNIT];
    if (message->size <= LONGEST_HEADER && !message->failed) {
        sidl_channel_send(channel, message->data, message->size, NULL);
        return true;
    }
    const size_t padding = -message->size % SIDL_CHUNK_UNIT;
    sidl_put(message, zeros, padding);
    struct outgoing *outgoing = message->failed ? NULL : malloc(sizeof *outgoing);
    if (!outgoing)
        return false;
    struct prmi_header header;
    memcpy(&header, message->data, sizeof header);
    header.version = (uint32_t)padding;
    *outgoing =
        (struct outgoing){{message->size - sizeof header, pull, peek, .done = end_outgoing}, *message};
    *message = (struct sidl_buffer){0};
    sidl_channel_send(channel, &header, sizeof header, &outgoing->source);
    return true;
}

struct incoming {
    struct sidl_sink sink;
    struct prmi_header header;
    struct sidl_buffer rest;
    prmi_whole_reader *read;
    void *context;
};

static size_t place(struct sidl_sink *sink, size_t offset, void **at)
{
    const struct sidl_buffer *rest = &SIDL_OWNER_OF(sink, struct incoming, sink)->rest;
    *at = rest->data + offset;
    return rest->size - offset;
}

static void push(struct sidl_sink *sink, size_t offset, const void *from, size_t size)
{
    void *to;
    place(sink, offset, &to);
    memcpy(to, from, size);
}

static void end_incoming(struct sidl_sink *sink, bool is_whole)
{
    struct incoming *incoming = SIDL_OWNER_OF(sink, struct incoming, sink);
    struct sidl_buffer *rest = &incoming->rest;
    rest->size -= incoming->header.version % SIDL_CHUNK_UNIT;
    if (is_whole)
        incoming->read(incoming->context,
                       &(struct prmi_whole){incoming->header, prmi_bytes_of(rest), .storage = rest});
    sidl_buffer_free(rest);
    free(incoming);
}

struct sidl_sink *prmi_whole_gather(struct prmi_header header, size_t body_size, prmi_whole_reader *read,
                                    void *context)
{
    const bool is_too_long = body_size > sidl_settings()->max_header_bytes;
    struct incoming *incoming = is_too_long ? NULL : malloc(sizeof *incoming);
    if (incoming) {
        *incoming = (struct incoming){{push, place, .done = end_incoming}, header, {0}, read, context};
        if (sidl_buffer_extend(&incoming->rest, body_size))
            return &incoming->sink;
    }
    free(incoming);
    read(context,
         &(struct prmi_whole){header, .refusal = is_too_long ? "longer than PRMI_MAX_HEADER_BYTES"
                                                             : "too long for the memory that is left"});
    return NULL;
}
