/* Growing byte buffers. */
#include "sidl/runtime/base/buffer.h"

#include <stdio.h>
#include <stdlib.h>

enum { FIRST_CAPACITY = 128 };

bool sidl_buffer_reserve(struct sidl_buffer *buffer, size_t more)
{
    if (buffer->data && buffer->capacity - buffer->size >= more)
        return true;
    if (buffer->failed || more > SIZE_MAX / 2 - buffer->size) {
        buffer->failed = true;
        return false;
    }
    size_t capacity = buffer->capacity ? 2 * buffer->capacity : FIRST_CAPACITY;
    if (capacity < buffer->size + more)
        capacity = buffer->size + more;
    unsigned char *data = realloc(buffer->data, capacity);
    if (!data) {
        buffer->failed = true;
        return false;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void sidl_buffer_free(struct sidl_buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct sidl_buffer){0};
}

void sidl_buffer_vprintf(struct sidl_buffer *buffer, const char *format, va_list values)
{
    char *text = NULL;
    const int length = vasprintf(&text, format, values);
    if (length < 0) {
        buffer->failed = true;
        return;
    }
    if (sidl_buffer_reserve(buffer, (size_t)length + 1)) {
        memcpy(buffer->data + buffer->size, text, (size_t)length + 1);
        buffer->size += (size_t)length;
    }
    free(text);
}

void sidl_buffer_printf(struct sidl_buffer *buffer, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    sidl_buffer_vprintf(buffer, format, values);
    va_end(values);
}

const char *sidl_buffer_text(const struct sidl_buffer *buffer)
{
    return buffer->size ? (const char *)buffer->data : "";
}
