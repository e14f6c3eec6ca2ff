/* Reads the splicer markers of an Impl file. */
#include "sidl/compiler/splice/blocks.h"

#include <ctype.h>
#include <string.h>

enum marker_kind { MARKER_NONE, MARKER_BEGIN, MARKER_END, MARKER_DAMAGED };

struct marker {
    enum marker_kind kind;
    const char *name;
};

static const char *find(const char *line, const char *end, const char *text)
{
    return memmem(line, (size_t)(end - line), text, strlen(text));
}

/* Code on a marker's line would be dropped with it. */
static bool holds_code(const char *from, const char *to)
{
    for (; from < to; from++)
        if (*from && strchr(";{}=()", *from))
            return true;
    return false;
}

/* A Fortran statement, such as `return`, needs none of those signs. */
static bool follows_statement(const char *line, const char *word)
{
    const char *comment = memchr(line, '!', (size_t)(word - line));
    return comment && !find(line, comment, "/*") && !find(line, comment, "//") &&
           line + strspn(line, " \t") < comment;
}

static struct marker read_marker(struct arena *arena, const char *line, const char *end, bool is_inside)
{
    const char *warning = find(line, end, "DO-NOT-DELETE");
    const char *begin = find(line, end, "splicer.begin");
    const char *word = begin ? begin : find(line, end, "splicer.end");
    if (!warning || !word)
        return (struct marker){(warning || word) && !is_inside ? MARKER_DAMAGED : MARKER_NONE, NULL};
    const char *open = word + strlen(begin ? "splicer.begin" : "splicer.end");
    const char *close = memchr(open, ')', (size_t)(end - open));
    if (*open != '(' || !close || close == open + 1 || holds_code(line, word) || holds_code(close + 1, end) ||
        follows_statement(line, word))
        return (struct marker){MARKER_DAMAGED, NULL};
    for (const char *at = open + 1; at < close; at++)
        if (!*at || !strchr("._abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-:", *at))
            return (struct marker){MARKER_DAMAGED, NULL};
    return (struct marker){begin ? MARKER_BEGIN : MARKER_END,
                           arena_copy(arena, open + 1, (size_t)(close - open - 1))};
}

static const char *end_of_line(const char *line, const char *file_end)
{
    const char *end = memchr(line, '\n', (size_t)(file_end - line));
    return end ? end : file_end;
}

/* In C++ the second half of a broken marker is a comment of its own. */
static const char *end_of_line_comments(const char *line, const char *end, const char *file_end)
{
    if (end == file_end || !find(line, end, "// DO-NOT-DELETE") || find(line, end, "splicer."))
        return end;
    const char *second_end = end_of_line(end + 1, file_end);
    return find(end + 1, second_end, "// splicer.") ? second_end : end;
}

/* A formatter may break a long marker's comment, twice at most. Then its lines count as one. */
static const char *end_of_marker(const char *line, const char *file_end)
{
    const char *first_end = end_of_line(line, file_end);
    const char *end = first_end;
    const char *warning = find(line, end, "/* DO-NOT-DELETE");
    if (!warning)
        return end_of_line_comments(line, end, file_end);
    for (int breaks = 0; breaks < 2 && end < file_end && !find(warning, end, "*/"); breaks++)
        end = end_of_line(end + 1, file_end);
    return find(warning, end, "*/") && find(warning, end, "splicer.") ? end : first_end;
}

static const char *fault_of(struct arena *arena, const struct blocks *blocks, const struct block *open,
                            struct marker marker)
{
    if (marker.kind == MARKER_DAMAGED)
        return "this splicer marker is damaged, or shares its line with code";
    if (marker.kind == MARKER_BEGIN && open)
        return arena_format(arena, "the block '%s' begins inside the block '%s'", marker.name, open->name);
    if (marker.kind == MARKER_BEGIN && table_find(&blocks->by_name, marker.name))
        return arena_format(arena, "the block '%s' appears twice", marker.name);
    if (marker.kind == MARKER_END && !open)
        return arena_format(arena, "the block '%s' ends, but has not begun", marker.name);
    if (marker.kind == MARKER_END && strcmp(open->name, marker.name) != 0)
        return arena_format(arena, "the block '%s' is ended by the marker of '%s'", open->name, marker.name);
    return NULL;
}

bool block_is_just(const struct block *block, const char *text)
{
    const char *at = block->text, *end = at + block->length;
    for (const char *text_end = text + strlen(text);; at++, text++) {
        while (at < end && isspace((unsigned char)*at))
            at++;
        while (text < text_end && isspace((unsigned char)*text))
            text++;
        if (at == end || text == text_end || *at != *text)
            return at == end && text == text_end;
    }
}

bool block_equals(const struct block *block, const struct block *other)
{
    return other && block->length == other->length && memcmp(block->text, other->text, block->length) == 0;
}

bool blocks_read(struct blocks *blocks, const struct source *source, struct diagnostics *diagnostics)
{
    struct arena *arena = diagnostics->arena;
    const char *file_end = source->text + source->length;
    struct block *open = NULL;
    blocks->source = source;
    for (const char *line = source->text, *end; line < file_end; line = end + 1) {
        end = end_of_marker(line, file_end);
        struct place place = {source, (uint32_t)(line - source->text), (uint32_t)(end - line)};
        struct marker marker = read_marker(arena, line, end, open != NULL);
        const char *fault = fault_of(arena, blocks, open, marker);
        if (fault) {
            report_error(diagnostics, place, "%s; the file is left as it is", fault);
            return false;
        }
        if (marker.kind == MARKER_BEGIN) {
            open = arena_alloc(arena, sizeof *open);
            *open = (struct block){.name = marker.name, .text = end + 1, .place = place};
            LIST_ADD(arena, blocks->list, open);
            table_add(arena, &blocks->by_name, open->name, open);
        } else if (marker.kind == MARKER_END && open) {
            open->length = (size_t)(line - open->text);
            open = NULL;
        }
    }
    if (open)
        report_error(diagnostics, open->place, "the block '%s' never ends; the file is left as it is",
                     open->name);
    return !open;
}
