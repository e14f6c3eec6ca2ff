/* Evens out the encodings and line ends of input files. */
#include "sidl/compiler/base/source.h"

#include "sidl/compiler/base/text.h"

#include <string.h>

static bool begins_with(const char *bytes, size_t length, const char *head, size_t head_length)
{
    return length >= head_length && memcmp(bytes, head, head_length) == 0;
}

const char *wide_encoding(const char *bytes, size_t length)
{
    if (begins_with(bytes, length, "\xff\xfe\0\0", 4) || begins_with(bytes, length, "\0\0\xfe\xff", 4))
        return "UTF-32";
    if (begins_with(bytes, length, "\xff\xfe", 2) || begins_with(bytes, length, "\xfe\xff", 2))
        return "UTF-16";
    if (length < 4)
        return NULL;
    /* Without a mark, the null halves of the first ASCII characters give it away. */
    if (!bytes[1] && !bytes[2] && !bytes[0] != !bytes[3])
        return "UTF-32";
    if (!bytes[0] == !bytes[2] && !bytes[1] == !bytes[3] && !bytes[0] != !bytes[1])
        return "UTF-16";
    return NULL;
}

size_t utf8_length(const char *bytes, size_t available)
{
    const unsigned char *byte = (const unsigned char *)bytes;
    if (byte[0] < 0x80)
        return 1;
    size_t length = byte[0] >= 0xf0 ? 4 : byte[0] >= 0xe0 ? 3 : 2;
    if (byte[0] < 0xc2 || byte[0] > 0xf4 || length > available)
        return 0;
    for (size_t i = 1; i < length; i++)
        if ((byte[i] & 0xc0) != 0x80)
            return 0;
    bool is_overlong = (byte[0] == 0xe0 && byte[1] < 0xa0) || (byte[0] == 0xf0 && byte[1] < 0x90);
    bool is_no_character = (byte[0] == 0xed && byte[1] >= 0xa0) || (byte[0] == 0xf4 && byte[1] >= 0x90);
    return is_overlong || is_no_character ? 0 : length;
}

struct source *source_from_c(struct arena *arena, const char *path, const char *bytes, size_t length)
{
    size_t start = begins_with(bytes, length, "\xef\xbb\xbf", 3) ? 3 : 0;
    bool has_line_feeds = length && memchr(bytes, '\n', length);
    char *text = arena_alloc(arena, length + 1);
    size_t used = 0;
    for (size_t i = start; i < length; i++) {
        while (bytes[i] == '\n' && used && text[used - 1] == '\r')
            used--;
        text[used++] = bytes[i] == '\r' && !has_line_feeds ? '\n' : bytes[i];
    }
    text[used] = '\0';
    struct source *source = arena_alloc(arena, sizeof *source);
    *source = (struct source){.path = path, .text = text, .length = used};
    return source;
}

struct source *source_from_sidl(struct arena *arena, const char *path, const char *bytes, size_t length)
{
    struct source *source = source_from_c(arena, path, bytes, length);
    struct text text = {0};
    size_t copied = 0;
    for (size_t i = 0; i < source->length;) {
        unsigned char byte = (unsigned char)source->text[i];
        size_t step = byte && byte != '\r' ? utf8_length(source->text + i, source->length - i) : 0;
        if (step) {
            i += step;
            continue;
        }
        text_add_bytes(&text, source->text + copied, i - copied);
        if (byte >= 0x80)
            text_format(&text, "%c%c", 0xc0 | byte >> 6, 0x80 | (byte & 0x3f));
        else
            text_add(&text, byte ? "\n" : "\x7f"); /* like a null byte, DEL may only stand in a comment */
        copied = ++i;
    }
    if (copied) {
        text_add_bytes(&text, source->text + copied, source->length - copied);
        source->text = arena_copy(arena, text.data, text.length);
        source->length = text.length;
    }
    text_free(&text);
    return source;
}
