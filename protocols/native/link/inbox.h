/* Turns the frames that arrive on a link into messages for its channels' owners. Sizes are whole units. */
#ifndef PROTOCOLS_NATIVE_LINK_INBOX_H
#define PROTOCOLS_NATIVE_LINK_INBOX_H

#include "protocols/native/link/frame.h"

struct link;
struct link_channel;

/* The message that is under way on a channel. All zeros is none. */
struct incoming {
    size_t header_size, body_size;
    size_t size, offset;   /* of its content, from its first slice on */
    unsigned char *header; /* of one that arrives in several chunks */
    struct sidl_sink *sink;
};

/* All zeros stands before a frame. */
struct inbox {
    /* Whose message the last frame was. Whoever takes that channel out of the link's table sets this to NULL.
     */
    struct link_channel *channel;
    size_t frame_left; /* of the present frame's content */
    struct frame frame;
    char text[LONGEST_FRAME_TEXT + 1];
};

/* Takes the next bytes of the stream, from an address that is a multiple of the unit. */
void inbox_feed(struct link *link, const unsigned char *bytes, size_t size);
/* Takes a whole message without a body, which came between two frames. */
void inbox_deliver(struct link *link, uint32_t number, const void *header, size_t size);

/* How many bytes of the present header or body, from `ahead` bytes on, may be written at *at. */
size_t inbox_place(struct link *link, size_t ahead, void **at);
/* Passes over bytes that were written so. */
void inbox_skip(struct link *link, size_t size);
/* True if the next frame is likely another slice of the same message. */
bool inbox_expects_slice(const struct inbox *inbox);

/* Gives the message up, and tells its sink. */
void incoming_abandon(struct incoming *incoming);

#endif
