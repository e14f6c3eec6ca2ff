/* The messages of ordinary calls: a head, then a payload.
 *
 *   request   the object's id or the class, and the method, as texts; the values; the chain of causes;
 *             unless the caller waits, the id of its sidl_origin
 *   reply     the values, an exception, or the text of a refusal
 *
 * A short payload follows the head in the channel's header. A long one is the body. */
#ifndef PROTOCOLS_NATIVE_CALLS_MESSAGE_H
#define PROTOCOLS_NATIVE_CALLS_MESSAGE_H

#include "sidl/runtime/base/buffer.h"
#include "sidl/runtime/io/channel.h"

enum call_kind {
    CALL_REQUEST,
    CALL_ONEWAY, /* its reply is empty, and only returns credit */
    CALL_NONBLOCKING,
    CALL_CREATE,
    CALL_RETURNED,
    CALL_THROWN,
    CALL_NO_OBJECT,
    CALL_REFUSED,
    CALL_SERVER_ENDED,
    CALL_KIND_COUNT
};

struct call_head {
    uint64_t number;  /* of the call, which its reply repeats */
    uint64_t process; /* the sender */
    uint64_t size;    /* of the payload */
    uint32_t kind;
    uint32_t chain_size; /* the payload's last bytes, with the origin */
};

/* Empties the buffer, and leaves room for the head. */
void call_message_begin(struct sidl_buffer *message);
static inline size_t call_payload_size(const struct sidl_buffer *message)
{
    return message->size - sizeof(struct call_head);
}
/* Completes the head and sends the message, perhaps taking the buffer's memory. False if memory ran out. */
bool call_message_send(struct sidl_channel *channel, struct call_head head, struct sidl_buffer *message);

/* False unless a channel's message is a head and its whole payload. */
bool call_head_read(struct call_head *head, const void *header, size_t header_size, size_t body_size);

/* Where a payload arrives. */
struct call_intake {
    struct sidl_sink sink;
    struct sidl_buffer payload;
    /* With the loop's lock. If not `whole`, the channel has ended. */
    void (*arrived)(struct call_intake *intake, bool whole);
};
/* Makes room for the payload; false if memory ran out. */
bool call_intake_reserve(struct call_intake *intake, const struct call_head *head);
/* Then takes it, and gives what the channel's handler must return. */
struct sidl_sink *call_intake_start(struct call_intake *intake, const void *header, size_t body_size);

#endif
