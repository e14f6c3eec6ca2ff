/* Collects errors and warnings, and prints each with its line and a caret. */
#include "sidl/compiler/base/diagnostics.h"

#include "sidl/compiler/base/bounds.h"
#include "sidl/compiler/base/source.h"

#include <stdlib.h>
#include <string.h>

/* Of a long line, this many bytes are shown on either side of the caret. */
enum { EXCERPT_REACH = 120, MAX_MESSAGE_LENGTH = 2000 };

struct diagnostic {
    const char *severity, *message;
    struct place place;
    size_t number;           /* in the order of reporting */
    size_t file_number;      /* of the first diagnostic about its file */
    struct diagnostic *note; /* the next one */
};

__attribute__((format(printf, 4, 0))) static struct diagnostic *
compose(struct arena *arena, const char *severity, struct place place, const char *format, va_list arguments)
{
    struct text text = {0};
    text_vformat(&text, format, arguments);
    if (text.length > MAX_MESSAGE_LENGTH) {
        text.length = MAX_MESSAGE_LENGTH;
        text_add(&text, "...");
    }
    struct diagnostic *diagnostic = arena_alloc(arena, sizeof *diagnostic);
    *diagnostic = (struct diagnostic){
        .severity = severity, .message = arena_copy(arena, text.data, text.length), .place = place};
    text_free(&text);
    return diagnostic;
}

static void keep(struct diagnostics *diagnostics, struct diagnostic *diagnostic)
{
    diagnostic->number = diagnostic->file_number = diagnostics->pending.count;
    FOR_EACH (earlier, diagnostics->pending)
        if (earlier->place.source == diagnostic->place.source)
            diagnostic->file_number = earlier->file_number;
    LIST_ADD(diagnostics->arena, diagnostics->pending, diagnostic);
    diagnostics->latest = diagnostic;
}

void report_error(struct diagnostics *diagnostics, struct place place, const char *format, ...)
{
    diagnostics->latest = NULL;
    if (++diagnostics->errors > MAX_DIAGNOSTICS)
        return;
    va_list arguments;
    va_start(arguments, format);
    keep(diagnostics, compose(diagnostics->arena, "error", place, format, arguments));
    va_end(arguments);
}

void report_warning(struct diagnostics *diagnostics, struct place place, const char *format, ...)
{
    diagnostics->latest = NULL;
    if (diagnostics->quiet || ++diagnostics->warnings > MAX_DIAGNOSTICS)
        return;
    va_list arguments;
    va_start(arguments, format);
    keep(diagnostics, compose(diagnostics->arena, "warning", place, format, arguments));
    va_end(arguments);
}

void report_notice(struct diagnostics *diagnostics, struct place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    keep(diagnostics, compose(diagnostics->arena, "warning", place, format, arguments));
    va_end(arguments);
}

void report_note(struct diagnostics *diagnostics, struct place place, const char *format, ...)
{
    if (!diagnostics->latest)
        return;
    va_list arguments;
    va_start(arguments, format);
    diagnostics->latest->note = compose(diagnostics->arena, "note", place, format, arguments);
    diagnostics->latest = diagnostics->latest->note;
    va_end(arguments);
}

bool diagnostics_are_full(const struct diagnostics *diagnostics)
{
    return diagnostics->errors >= MAX_DIAGNOSTICS;
}

/* Adds text with a question mark for each byte that could upset a terminal. */
static void add_printable(struct text *text, const char *from, const char *to)
{
    while (from < to) {
        unsigned char byte = (unsigned char)*from;
        size_t length = utf8_length(from, (size_t)(to - from));
        bool is_control = (byte < ' ' && byte != '\t') || byte == 0x7f ||
                          (byte == 0xc2 && length && (unsigned char)from[1] < 0xa0);
        if (!length || is_control)
            text_add(text, "?");
        else
            text_add_bytes(text, from, length);
        from += length ? length : 1;
    }
}

static bool begins_character(char byte)
{
    return ((unsigned char)byte & 0xc0) != 0x80;
}

static void add_excerpt(struct text *text, struct place place, const char *line)
{
    const char *at = place.source->text + place.offset;
    const char *end = strchrnul(at, '\n');
    const char *from = at - line > EXCERPT_REACH ? at - EXCERPT_REACH : line;
    const char *to = end - at > EXCERPT_REACH ? at + EXCERPT_REACH : end;
    while (from < at && !begins_character(*from))
        from++;
    text_add(text, from > line ? "..." : "");
    add_printable(text, from, to);
    text_add(text, to < end ? "...\n" : "\n");
    text_add(text, from > line ? "   " : "");
    for (; from < at; from++)
        if (begins_character(*from))
            text_add(text, *from == '\t' ? "\t" : " ");
    text_add(text, "^");
    for (const char *under = at + 1; under < at + place.length && under < to; under++)
        if (begins_character(*under))
            text_add(text, "~");
    text_add(text, "\n");
}

/* Adds FILE:LINE:COLUMN, and returns the start of the line. */
static const char *add_position(struct text *text, struct place place)
{
    const char *line = place.source->text;
    const char *at = line + place.offset;
    size_t line_number = 1;
    for (const char *end; (end = memchr(line, '\n', (size_t)(at - line))); line = end + 1)
        line_number++;
    size_t column = 1;
    for (const char *byte = line; byte < at; byte++)
        column += begins_character(*byte);
    add_printable(text, place.source->path, strchr(place.source->path, '\0'));
    text_format(text, ":%zu:%zu", line_number, column);
    return line;
}

static void add_diagnostic(struct text *text, const struct diagnostic *diagnostic)
{
    const char *line = diagnostic->place.source ? add_position(text, diagnostic->place) : NULL;
    text_format(text, "%s: %s: ", line ? "" : "sidlc", diagnostic->severity);
    add_printable(text, diagnostic->message, strchr(diagnostic->message, '\0'));
    text_add(text, "\n");
    if (line)
        add_excerpt(text, diagnostic->place, line);
}

static int compare_places(const void *left, const void *right)
{
    const struct diagnostic *a = *(struct diagnostic *const *)left;
    const struct diagnostic *b = *(struct diagnostic *const *)right;
    if (a->file_number != b->file_number)
        return a->file_number < b->file_number ? -1 : 1;
    if (a->place.offset != b->place.offset)
        return a->place.offset < b->place.offset ? -1 : 1;
    return a->number < b->number ? -1 : 1;
}

void diagnostics_spell(struct diagnostics *diagnostics, struct text *text)
{
    if (!diagnostics->pending.count)
        return;
    qsort((void *)diagnostics->pending.items, diagnostics->pending.count, sizeof(void *), compare_places);
    FOR_EACH (diagnostic, diagnostics->pending)
        for (const struct diagnostic *part = diagnostic; part; part = part->note)
            add_diagnostic(text, part);
    if (diagnostics->warnings > MAX_DIAGNOSTICS)
        text_format(text, "sidlc: note: %zu more warnings are not shown\n",
                    diagnostics->warnings - MAX_DIAGNOSTICS);
    if (diagnostics_are_full(diagnostics))
        text_format(text, "sidlc: note: stopped after %d errors\n", MAX_DIAGNOSTICS);
    diagnostics->pending.count = 0;
    diagnostics->warnings = 0;
    diagnostics->latest = NULL;
}

void diagnostics_print(struct diagnostics *diagnostics, FILE *stream)
{
    struct text text = {0};
    diagnostics_spell(diagnostics, &text);
    if (text.length)
        fputs(text.data, stream);
    text_free(&text);
}
