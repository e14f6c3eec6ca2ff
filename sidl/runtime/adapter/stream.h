/* What both ends of an adapted channel share. Its messages are one stream of bytes each way, cut into
 * packets; an ordinary call carries one packet out and one back. All here needs the loop's lock. */
#ifndef SIDL_RUNTIME_ADAPTER_STREAM_H
#define SIDL_RUNTIME_ADAPTER_STREAM_H

#include <semaphore.h>

#include "sidl/runtime/base/buffer.h"
#include "sidl/runtime/io/channel.h"
#include "sidl/runtime/io/loop.h"
#include "sidl_header.h"

#define SIDL_PACKET_KEY "packet"
enum { SIDL_PACKET_VERSION = 0x70726d01 };

enum sidl_packet_flag {
    SIDL_PACKET_OPEN = 1,    /* a greeting follows in place of the stream; its answer has an id to call */
    SIDL_PACKET_FETCH = 2,   /* the answer may bring a part of the stream */
    SIDL_PACKET_HOLD = 4,    /* and may wait a while until there is one */
    SIDL_PACKET_END = 8,     /* the sender has nothing more to say */
    SIDL_PACKET_REFUSED = 16 /* the reason follows as text */
};

struct sidl_packet_head {
    uint32_t version, flags;
    uint64_t token; /* names the channel */
};

struct sidl_greeting {
    uint64_t place, pid, birth; /* as in process.h */
    uint32_t service;
    uint32_t threaded; /* the opener's own threads keep fetching, so that silence means loss */
};

struct sidl_stream {
    struct sidl_channel channel;
    /* There is something to send, or the stream has been closed or has failed. */
    void (*changed)(struct sidl_stream *stream);
    void (*destroy)(struct sidl_stream *stream);
    unsigned users;
    bool closed, failed;
    enum sidl_loss loss;
    char why[512];
    struct sidl_task notice;
    struct sidl_backlog backlog;

    struct sidl_outgoing *queue;
    size_t queued, held; /* all the bytes of the queue; those of its headers */
    size_t in_flight;    /* taken from the queue, and not known to have arrived */

    struct sidl_buffer header;
    uint64_t header_size, body_size, got;
    enum { SIDL_STREAM_AT_FRAME, SIDL_STREAM_AT_HEADER, SIDL_STREAM_AT_BODY } reading;
    struct sidl_sink *sink;
};

/* The one user is the channel's owner. */
void sidl_stream_init(struct sidl_stream *stream, void (*changed)(struct sidl_stream *stream),
                      void (*destroy)(struct sidl_stream *stream));
void sidl_stream_release(struct sidl_stream *stream);
/* Has the owner told of a loss, unless it has closed the channel. Only the first failure counts. */
void sidl_stream_fail(struct sidl_stream *stream, enum sidl_loss loss, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* True once nothing more will be sent. */
static inline bool sidl_stream_is_spent(const struct sidl_stream *stream)
{
    return stream->failed || (stream->closed && !stream->queue);
}

/* A packet with these bytes behind its head; NULL if memory ran out. Needs no lock. */
struct sidl_char__array *sidl_packet_create(struct sidl_packet_head head, const void *bytes, size_t size);
/* Reads the head, and gives the rest; false for another version or damaged bytes. Needs no lock. */
bool sidl_packet_open(const struct sidl_char__array *packet, struct sidl_packet_head *head,
                      struct sidl_reader *rest);

/* A packet of the queue's next bytes, marked if they are the last. NULL, and the stream fails, if memory ran
 * out. They are in flight until sidl_stream_confirm. */
struct sidl_char__array *sidl_stream_pack(struct sidl_stream *stream, struct sidl_packet_head head);
void sidl_stream_confirm(struct sidl_stream *stream);
/* Hands the bytes that came in a packet to the owner. The caller must be one of the stream's users. */
void sidl_stream_deliver(struct sidl_stream *stream, struct sidl_reader bytes);

/* Where one thread that is no user's waits. In the loop it would run work that is meant for users' threads.
 */
struct sidl_nap {
    sem_t wakeup;
    bool napping;
};
/* Gives up the lock until the nap is ended, or for `seconds` (INFINITY for ever). */
void sidl_nap_take(struct sidl_nap *nap, double seconds);
void sidl_nap_end(struct sidl_nap *nap);

#endif
