/* Messages that are made and read whole, and may be long: independent calls and their answers. All that
 * follows the prmi_header of a long one travels as its body, so that no channel copies it. All here needs the
 * loop's lock. */
#ifndef PRMI_WIRE_WHOLE_H
#define PRMI_WIRE_WHOLE_H

#include "prmi/wire/messages.h"

/* Sends a message that begins with its prmi_header, and perhaps takes the buffer's memory. False if memory
 * ran out. */
bool prmi_whole_send(struct sidl_channel *channel, struct sidl_buffer *message);

struct prmi_whole {
    struct prmi_header header;
    struct sidl_reader rest;
    struct sidl_buffer *storage; /* of the rest of a long one, which the reader may take; else NULL */
    const char *refusal;         /* why the rest was dropped, or NULL */
};
typedef void prmi_whole_reader(void *context, const struct prmi_whole *message);

/* Gives the sink for the body of a long one. Unless the channel ends first, `read` gets it, perhaps at once.
 */
struct sidl_sink *prmi_whole_gather(struct prmi_header header, size_t body_size, prmi_whole_reader *read,
                                    void *context);

#endif
