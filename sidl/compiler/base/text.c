/* Growing text, and the escapes that keep foreign text inside a literal or a comment. */
#include "sidl/compiler/base/text.h"

#include "sidl/compiler/base/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Makes room for that many more bytes and a terminator. */
static void reserve(struct text *text, size_t more)
{
    if (more < text->capacity - text->length)
        return;
    size_t capacity = 2 * (text->length + more) + 256;
    char *data = realloc(text->data, capacity);
    if (!data) {
        text_free(text);
        out_of_memory();
    }
    text->data = data;
    text->capacity = capacity;
}

void text_add_bytes(struct text *text, const char *bytes, size_t length)
{
    reserve(text, length);
    if (length)
        memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void text_add(struct text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

void text_vformat(struct text *text, const char *format, va_list arguments)
{
    reserve(text, 0);
    va_list again;
    va_copy(again, arguments);
    size_t room = text->capacity - text->length;
    int length = vsnprintf(text->data + text->length, room, format, arguments);
    if (length >= 0 && (size_t)length >= room) {
        reserve(text, (size_t)length);
        length = vsnprintf(text->data + text->length, (size_t)length + 1, format, again);
    }
    va_end(again);
    if (length < 0)
        out_of_memory();
    text->length += (size_t)length;
}

void text_format(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vformat(text, format, arguments);
    va_end(arguments);
}

void text_add_quoted(struct text *text, const char *string)
{
    text_add(text, "\"");
    for (const char *at = string; *at; at++) {
        unsigned char byte = (unsigned char)*at;
        bool begins_trigraph = byte == '?' && at[1] == '?';
        if (byte == '"' || byte == '\\')
            text_format(text, "\\%c", byte);
        else if (byte == '\n')
            text_add(text, "\\n");
        else if (byte < ' ' || byte > '~' || begins_trigraph)
            text_format(text, "\\%03o", byte);
        else
            text_add_bytes(text, at, 1);
    }
    text_add(text, "\"");
}

size_t control_length(const char *at)
{
    const unsigned char *byte = (const unsigned char *)at;
    if ((byte[0] < ' ' && byte[0] != '\t') || byte[0] == 0x7f)
        return 1;
    if (byte[0] != 0xe2)
        return 0;
    bool is_embedding = byte[1] == 0x80 && byte[2] >= 0xaa && byte[2] <= 0xae;
    bool is_isolate = byte[1] == 0x81 && byte[2] >= 0xa6 && byte[2] <= 0xa9;
    return is_embedding || is_isolate ? 3 : 0;
}

static bool ends_with(const struct text *text, const char *tail)
{
    size_t length = strlen(tail);
    return text->length >= length && memcmp(text->data + text->length - length, tail, length) == 0;
}

/* Whether `next` would complete something that has a meaning inside a comment. */
static bool needs_separation(const struct text *text, char next)
{
    switch (next) {
    case '/':
        return ends_with(text, "*") || ends_with(text, "??");
    case '*':
        return ends_with(text, "/");
    case '.':
        return ends_with(text, "splicer");
    case 'D':
        return ends_with(text, "DO-NOT-");
    default:
        return false;
    }
}

static void end_commented_line(struct text *text)
{
    while (ends_with(text, " ") || ends_with(text, "\t"))
        text->data[--text->length] = '\0';
    if (ends_with(text, "\\"))
        text_add(text, ".");
}

void text_add_commented(struct text *text, const char *string, const char *margin)
{
    text_add(text, "");
    for (const char *at = string; *at; at++) {
        if (*at == '\n') {
            end_commented_line(text);
            text_add(text, "\n");
            text_add(text, margin);
        } else if (control_length(at)) {
            at += control_length(at) - 1;
            text_add(text, " ");
        } else {
            if (needs_separation(text, *at))
                text_add(text, " ");
            text_add_bytes(text, at, 1);
        }
    }
    if (*string)
        end_commented_line(text);
}

/* FNV-1a, with its upper half folded in so that sums of hashes are as good. */
uint64_t text_hash(uint64_t before, const char *bytes, size_t length)
{
    uint64_t hash = before ^ 0xcbf29ce484222325;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)bytes[i]) * 0x100000001b3;
    hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 29;
}

void text_free(struct text *text)
{
    free(text->data);
    *text = (struct text){0};
}
