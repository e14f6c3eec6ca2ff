/* Growing byte buffers, and checked reading of bytes. Values are unaligned, in the machine's byte order. */
#ifndef SIDL_RUNTIME_BASE_BUFFER_H
#define SIDL_RUNTIME_BASE_BUFFER_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "sidl/runtime/base/shared.h"

/* All zeros is an empty buffer. Once memory runs out `failed` stays set, so a writer checks once, at the end.
 */
struct sidl_buffer {
    unsigned char *data;
    size_t size, capacity;
    bool failed;
};

/* Makes room for `more` bytes beyond the size. */
SIDL_SHARED bool sidl_buffer_reserve(struct sidl_buffer *buffer, size_t more);
SIDL_SHARED void sidl_buffer_free(struct sidl_buffer *buffer);
/* Appends text, and keeps a terminator behind the size. */
SIDL_SHARED void sidl_buffer_printf(struct sidl_buffer *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
SIDL_SHARED void sidl_buffer_vprintf(struct sidl_buffer *buffer, const char *format, va_list values)
    __attribute__((format(printf, 2, 0)));
/* What sidl_buffer_printf wrote; never NULL. */
SIDL_SHARED const char *sidl_buffer_text(const struct sidl_buffer *buffer);

/* Empties the buffer, and keeps its memory unless that is large. */
static inline void sidl_buffer_clear(struct sidl_buffer *buffer)
{
    enum { KEPT_CAPACITY = 64 * 1024 };
    if (buffer->capacity > KEPT_CAPACITY)
        sidl_buffer_free(buffer);
    buffer->size = 0;
    buffer->failed = false;
}

/* Appends `size` bytes for the caller to fill; NULL if memory ran out. */
static inline void *sidl_buffer_extend(struct sidl_buffer *buffer, size_t size)
{
    if ((buffer->capacity - buffer->size < size || !buffer->data) && !sidl_buffer_reserve(buffer, size))
        return NULL;
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

static inline void sidl_put(struct sidl_buffer *buffer, const void *bytes, size_t size)
{
    void *to = size ? sidl_buffer_extend(buffer, size) : NULL;
    if (to)
        memcpy(to, bytes, size);
}

static inline void sidl_put_u8(struct sidl_buffer *buffer, uint8_t value)
{
    sidl_put(buffer, &value, sizeof value);
}

static inline void sidl_put_u32(struct sidl_buffer *buffer, uint32_t value)
{
    sidl_put(buffer, &value, sizeof value);
}

static inline void sidl_put_u64(struct sidl_buffer *buffer, uint64_t value)
{
    sidl_put(buffer, &value, sizeof value);
}

/* A block is a 64-bit length and that many bytes. */
static inline void sidl_put_block(struct sidl_buffer *buffer, const void *bytes, size_t size)
{
    sidl_put_u64(buffer, size);
    sidl_put(buffer, bytes, size);
}

/* A text is a block that ends in its terminator. */
static inline void sidl_put_text(struct sidl_buffer *buffer, const char *text)
{
    sidl_put_block(buffer, text, strlen(text) + 1);
}

/* Reading past the end sets `failed` for good and yields zeros, so a reader too checks once. */
struct sidl_reader {
    const unsigned char *at;
    size_t left;
    bool failed;
};

static inline struct sidl_reader sidl_reader_of(const void *bytes, size_t size)
{
    return (struct sidl_reader){.at = bytes, .left = size};
}

/* The next `size` bytes, in place; NULL if there are fewer. */
static inline const void *sidl_take(struct sidl_reader *reader, size_t size)
{
    const unsigned char *at = reader->at;
    if (size > reader->left) {
        reader->left = 0;
        reader->failed = true;
        return NULL;
    }
    if (size)
        reader->at += size;
    reader->left -= size;
    return at;
}

static inline void sidl_get(struct sidl_reader *reader, void *to, size_t size)
{
    const void *from = sidl_take(reader, size);
    if (from)
        memcpy(to, from, size);
    else
        memset(to, 0, size);
}

static inline uint8_t sidl_get_u8(struct sidl_reader *reader)
{
    uint8_t value;
    sidl_get(reader, &value, sizeof value);
    return value;
}

static inline uint32_t sidl_get_u32(struct sidl_reader *reader)
{
    uint32_t value;
    sidl_get(reader, &value, sizeof value);
    return value;
}

static inline uint64_t sidl_get_u64(struct sidl_reader *reader)
{
    uint64_t value;
    sidl_get(reader, &value, sizeof value);
    return value;
}

/* A reader of the next block's bytes. */
static inline struct sidl_reader sidl_get_block(struct sidl_reader *reader)
{
    const size_t size = sidl_get_u64(reader);
    const void *bytes = sidl_take(reader, size);
    return (struct sidl_reader){.at = bytes, .left = bytes ? size : 0, .failed = reader->failed};
}

/* The next text, in place; "" if there is none. */
static inline const char *sidl_get_text(struct sidl_reader *reader)
{
    const struct sidl_reader block = sidl_get_block(reader);
    if (block.left > 0 && block.at[block.left - 1] == '\0')
        return (const char *)block.at;
    reader->failed = true;
    return "";
}

#endif
