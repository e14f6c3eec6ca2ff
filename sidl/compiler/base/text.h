/* A growing piece of text. */
#ifndef SIDL_COMPILER_BASE_TEXT_H
#define SIDL_COMPILER_BASE_TEXT_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

/* Starts zeroed. After any addition `data` is terminated. The owner calls text_free. */
struct text {
    char *data;
    size_t length, capacity;
};

void text_add(struct text *text, const char *string);
void text_add_bytes(struct text *text, const char *bytes, size_t length);
void text_format(struct text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_vformat(struct text *text, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* Adds any string as a quoted literal that means the same in C and in SIDL. */
void text_add_quoted(struct text *text, const char *string);

/* The length of a control character at `at`, or 0. Those that turn the direction of writing count too. */
size_t control_length(const char *at);

/* Adds any string so that it can stand inside a block comment: it cannot close or open one, splice lines,
 * form a trigraph or look like a splicer marker. Each line after the first begins with `margin`, such as " *
 * ". */
void text_add_commented(struct text *text, const char *string, const char *margin);

/* A checksum of the bytes, and of those that gave `before`. Files record it, so it must never change. */
uint64_t text_hash(uint64_t before, const char *bytes, size_t length);

/* Leaves it empty and usable. */
void text_free(struct text *text);

#endif
