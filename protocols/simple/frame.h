/* Frames, and the text that begins their messages. A frame's buffer holds its length, then its payload. */
#ifndef PROTOCOLS_SIMPLE_FRAME_H
#define PROTOCOLS_SIMPLE_FRAME_H

#include "protocols/simple/connection.h"
#include "sidl/runtime/base/buffer.h"
#include "sidl_io_Deserializer.h"
#include "sidl_io_Serializer.h"

enum { SIDLX_LENGTH_SIZE = 4 };

/* Empties the buffer, and aims the encoder at the payload. */
void sidlx_frame_begin(struct sidl_buffer *frame, sidl_io_Serializer encoder);
/* Fills in the length. Raises if memory ran out on the way, or if the protocol cannot carry so much. */
bool sidlx_frame_end(struct sidl_buffer *frame, sidl_BaseInterface *ex);
/* Aims the decoder at as much of the payload as the buffer has, and gives its reader. */
struct sidl_reader *sidlx_frame_open(const struct sidl_buffer *frame, sidl_io_Deserializer decoder);

/* The size of the whole frame that these SIDLX_LENGTH_SIZE bytes begin; 0 if they begin none. */
size_t sidlx_frame_size(const unsigned char *length);
/* Raises if a frame of that size is over this process's limit. */
bool sidlx_frame_is_allowed(size_t size, sidl_BaseInterface *ex);
/* Reads until the buffer has at least `size` bytes, or the whole frame if that is smaller. Memory is taken
 * as the bytes come. Without `wait` it may be false with no exception. */
bool sidlx_frame_read(struct sidlx_connection *connection, struct sidl_buffer *frame, size_t size, bool wait,
                      sidl_BaseInterface *ex);

/* Replaces a cookie by a copy of the bytes. A failure changes nothing. */
void sidlx_cookie_set(struct sidl_buffer *cookie, const char *bytes, int32_t length, sidl_BaseInterface *ex);

/* Writes "VERB:objid:ID:method:NAME:args:". */
void sidlx_header_put(struct sidl_buffer *frame, const char *verb, const char *id, const char *method);
/* Reads the same into new strings. If it is false, they are NULL and the reader has not moved. */
bool sidlx_header_get(struct sidl_reader *reader, const char *verb, char **id, char **method);
/* Moves past the text if it comes next. */
bool sidlx_skip(struct sidl_reader *reader, const char *text);

#endif
