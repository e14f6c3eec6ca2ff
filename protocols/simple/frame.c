/* Writes and reads frames and their headers. */
#include "protocols/simple/frame.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <sys/param.h>

#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/marshal/codec.h"
#include "sidl_dynamic.h"

/* The buffer starts with room for a small message, and never has more than this many times what has come. */
enum { FIRST_ROOM = 1024, GROWTH = 16 };

void sidlx_frame_begin(struct sidl_buffer *frame, sidl_io_Serializer encoder)
{
    frame->size = 0;
    frame->failed = false;
    sidl_put_u32(frame, 0);
    sidl_encoder_aim(encoder, frame, SIDL_DIALECT_SIMPLE);
}

bool sidlx_frame_end(struct sidl_buffer *frame, sidl_BaseInterface *ex)
{
    if (frame->failed) {
        sidl_raise_memory(ex, "a message");
        return false;
    }
    const size_t length = frame->size - SIDLX_LENGTH_SIZE;
    if (length > INT32_MAX) {
        sidl_raise(
            ex, SIDLX_UNRECOVERABLE,
            "a message of %zu bytes is too long: simhandle:// carries less than 2 GiB. Send the data in "
            "several calls, or use prmi://.",
            length);
        return false;
    }
    memcpy(frame->data, &(uint32_t){htonl((uint32_t)length)}, SIDLX_LENGTH_SIZE);
    return true;
}

struct sidl_reader *sidlx_frame_open(const struct sidl_buffer *frame, sidl_io_Deserializer decoder)
{
    const size_t size = MIN(frame->size, sidlx_frame_size(frame->data));
    sidl_decoder_aim(decoder, frame->data + SIDLX_LENGTH_SIZE, size - SIDLX_LENGTH_SIZE, SIDL_DIALECT_SIMPLE);
    return sidl_decoder_reader(decoder);
}

size_t sidlx_frame_size(const unsigned char *length)
{
    uint32_t value;
    memcpy(&value, length, sizeof value);
    value = ntohl(value);
    return value > 0 && value <= INT32_MAX ? value + (size_t)SIDLX_LENGTH_SIZE : 0;
}

bool sidlx_frame_is_allowed(size_t size, sidl_BaseInterface *ex)
{
    const size_t limit = sidl_settings()->max_header_bytes;
    if (size - SIDLX_LENGTH_SIZE <= limit)
        return true;
    sidl_raise(ex, SIDLX_UNRECOVERABLE,
               "a message of %zu bytes is over its receiver's limit of %zu (PRMI_MAX_HEADER_BYTES)",
               size - SIDLX_LENGTH_SIZE, limit);
    return false;
}

static void raise_early_close(const struct sidlx_connection *connection, size_t received,
                              sidl_BaseInterface *ex)
{
    if (received > 0)
        sidl_raise(ex, "sidlx.rmi.UnexpectedCloseException",
                   "%s closed the connection after %zu bytes of a longer message", connection->peer,
                   received);
    else
        sidl_raise(ex, SIDLX_UNRECOVERABLE,
                   "%s closed the connection without a reply. A server does so if the cookie is wrong, if it "
                   "cannot create the class, or if it ends; its getExceptions tells which.",
                   connection->peer);
}

/* A connection carries one frame each way, so reading too far loses nothing. */
static bool fill(struct sidlx_connection *connection, struct sidl_buffer *frame, size_t size, bool wait,
                 sidl_BaseInterface *ex)
{
    while (frame->size < size) {
        const size_t room = MAX((size_t)FIRST_ROOM, MIN(size - frame->size, GROWTH * frame->size));
        if (frame->size == frame->capacity && !sidl_buffer_reserve(frame, room)) {
            sidl_raise_memory(ex, "a message");
            return false;
        }
        const size_t count = sidlx_connection_read(connection, frame->data + frame->size,
                                                   frame->capacity - frame->size, wait, ex);
        if (connection->ended)
            raise_early_close(connection, frame->size, ex);
        if (count == 0)
            return false;
        frame->size += count;
    }
    return true;
}

bool sidlx_frame_read(struct sidlx_connection *connection, struct sidl_buffer *frame, size_t size, bool wait,
                      sidl_BaseInterface *ex)
{
    if (!fill(connection, frame, SIDLX_LENGTH_SIZE, wait, ex))
        return false;
    const size_t whole = sidlx_frame_size(frame->data);
    if (whole == 0) {
        sidl_raise(ex, SIDLX_UNRECOVERABLE, "%s does not speak the Simple Protocol: a length is not positive",
                   connection->peer);
        return false;
    }
    return fill(connection, frame, MIN(size, whole), wait, ex);
}

void sidlx_cookie_set(struct sidl_buffer *cookie, const char *bytes, int32_t length, sidl_BaseInterface *ex)
{
    struct sidl_buffer copy = {0};
    sidl_put(&copy, bytes, bytes && length > 0 ? (size_t)length : 0);
    if (copy.failed) {
        sidl_raise_memory(ex, "a cookie");
        return;
    }
    sidl_buffer_free(cookie);
    *cookie = copy;
}

void sidlx_header_put(struct sidl_buffer *frame, const char *verb, const char *id, const char *method)
{
    const char *const parts[] = {verb, ":objid:", id, ":method:", method, ":args:"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        sidl_put(frame, parts[i], strlen(parts[i]));
}

bool sidlx_skip(struct sidl_reader *reader, const char *text)
{
    const size_t length = strlen(text);
    return reader->left >= length && memcmp(reader->at, text, length) == 0 && sidl_take(reader, length);
}

/* The text before the next colon, as a new string; NULL if there is none. */
static char *take_word(struct sidl_reader *reader)
{
    const unsigned char *colon = memchr(reader->at, ':', MIN(reader->left, (size_t)UINT16_MAX));
    const size_t length = colon ? (size_t)(colon - reader->at) : 0;
    if (length == 0 || memchr(reader->at, '\0', length))
        return NULL;
    return strndup(sidl_take(reader, length), length);
}

bool sidlx_header_get(struct sidl_reader *reader, const char *verb, char **id, char **method)
{
    struct sidl_reader rest = *reader;
    *id = sidlx_skip(&rest, verb) && sidlx_skip(&rest, ":objid:") ? take_word(&rest) : NULL;
    *method = *id && sidlx_skip(&rest, ":method:") ? take_word(&rest) : NULL;
    if (*method && sidlx_skip(&rest, ":args:")) {
        *reader = rest;
        return true;
    }
    free(*id);
    free(*method);
    *id = *method = NULL;
    return false;
}
