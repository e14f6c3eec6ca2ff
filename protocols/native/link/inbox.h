/* Turns the bytes that arrive on a link into messages for its owner. Sizes are whole units. */
#ifndef PROTOCOLS_NATIVE_LINK_INBOX_H
#define PROTOCOLS_NATIVE_LINK_INBOX_H

#include "protocols/native/link/frame.h"

#pragma GCC visibility push(hidden)

struct link;

enum inbox_part { INBOX_FRAME, INBOX_HEADER, INBOX_BODY };

/* All zeros stands before a frame. */
struct inbox {
    enum inbox_part part;
    size_t offset; /* within the part */
    struct frame frame;
    unsigned char *header; /* of one that arrives in several chunks */
    struct sidl_sink *sink;
};

/* Takes the next bytes of the stream, from an address that is a multiple of the unit. */
void inbox_feed(struct link *link, const unsigned char *bytes, size_t size);
/* Takes a whole message without a body, which came beside the stream. */
void inbox_deliver(struct link *link, const void *header, size_t size);

/* How many bytes of the present header or body, from `ahead` bytes on, may be written at *at. */
size_t inbox_place(struct link *link, size_t ahead, void **at);
/* Passes over bytes that were written so. */
void inbox_skip(struct link *link, size_t size);

/* Gives up the message in progress, for a link that has gone deaf. */
void inbox_abandon(struct inbox *inbox);

#pragma GCC visibility pop

#endif
