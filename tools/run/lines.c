/* Puts lines together from a launcher's output, in which the pieces of several ranks may alternate. */
#include "tools/run/lines.h"

#include <stdlib.h>
#include <utlist.h>

#include "tools/run/launcher.h"
#include "tools/run/rank/rank.h"

/* Output without newlines is broken into lines of about this length. */
enum { LONGEST_LINE = 16 << 20 };
enum { NO_RANK = -1 };

struct unfinished {
    long rank;
    struct sidl_buffer text;
    struct unfinished *next;
};

static const char *find(const char *text, size_t size, const char *part)
{
    return memmem(text, size, part, strlen(part));
}

/* A report may follow a rank's last words on their line. */
static void give(struct lines *lines, long rank, const char *text, size_t size)
{
    const char *report = find(text, size, RANK_FAILED);
    report = report ? report : find(text, size, RANK_BEGUN);
    const size_t before = report ? (size_t)(report - text) : size;
    if (!report || before > 0)
        lines->take(lines, lines->is_tagged && rank == NO_RANK ? LINE_OF_LAUNCHER : LINE_OF_RANK, text,
                    before);
    if (report)
        lines->take(lines, LINE_OF_REPORT, run_text("%.*s", (int)(size - before), report), size - before);
}

static void give_unfinished(struct lines *lines, struct unfinished *line)
{
    if (line->text.size)
        give(lines, line->rank, (const char *)line->text.data, line->text.size);
    LL_DELETE(lines->unfinished, line);
    sidl_buffer_free(&line->text);
    free(line);
}

static void add_piece(struct lines *lines, long rank, const char *text, size_t size, bool ends_line)
{
    struct unfinished *line;
    LL_SEARCH_SCALAR(lines->unfinished, line, rank, rank);
    if (!line && !ends_line && size > 0 && (line = calloc(1, sizeof *line))) {
        line->rank = rank;
        LL_PREPEND(lines->unfinished, line);
    }
    if (!line) {
        if (ends_line || size > 0)
            give(lines, rank, text, size);
        return;
    }
    sidl_put(&line->text, text, size);
    if (ends_line || line->text.size >= LONGEST_LINE)
        give_unfinished(lines, line);
}

/* The next tag, with its rank and what follows it; or NULL. */
static const char *find_tag(const char *text, const char *end, long *rank, const char **behind)
{
    for (const char *tag; (tag = find(text, (size_t)(end - text), LAUNCHER_TAG)); text = tag + 1) {
        const char *digits = tag + strlen(LAUNCHER_TAG), *at = digits;
        for (*rank = 0; at < end && at < digits + 9 && *at >= '0' && *at <= '9'; at++)
            *rank = 10 * *rank + (*at - '0');
        *behind = at + 1;
        if (at > digits && at < end && *at == '>')
            return tag;
    }
    return NULL;
}

/* Takes text in which there is no newline. */
static void take_pieces(struct lines *lines, const char *text, const char *end, bool ends_line)
{
    long rank = NO_RANK, next;
    for (const char *tag, *behind; lines->is_tagged && (tag = find_tag(text, end, &next, &behind));) {
        add_piece(lines, rank, text, (size_t)(tag - text), false);
        text = behind;
        rank = next;
    }
    add_piece(lines, rank, text, (size_t)(end - text), ends_line);
}

static void take_unread(struct lines *lines, size_t size, bool ends_line)
{
    const char *text = (const char *)lines->unread.data;
    take_pieces(lines, text, text + size, ends_line);
    memmove(lines->unread.data, text + size, lines->unread.size -= size);
}

/* All but the last piece, which may not be whole yet. */
static size_t size_of_whole_pieces(const struct lines *lines)
{
    const char *text = (const char *)lines->unread.data, *last = text, *behind = text;
    long rank;
    for (const char *tag;
         lines->is_tagged && (tag = find_tag(behind, text + lines->unread.size, &rank, &behind));)
        last = tag;
    return last > text ? (size_t)(last - text) : lines->unread.size;
}

void lines_feed(struct lines *lines, const char *bytes, size_t size)
{
    const char *end = bytes + size;
    for (const char *newline; (newline = memchr(bytes, '\n', (size_t)(end - bytes))); bytes = newline + 1) {
        if (lines->unread.size == 0) {
            take_pieces(lines, bytes, newline, true);
            continue;
        }
        sidl_put(&lines->unread, bytes, (size_t)(newline - bytes));
        take_unread(lines, lines->unread.size, true);
    }
    sidl_put(&lines->unread, bytes, (size_t)(end - bytes));
    if (lines->unread.size >= LONGEST_LINE)
        take_unread(lines, size_of_whole_pieces(lines), false);
}

void lines_finish(struct lines *lines)
{
    if (lines->unread.size)
        take_unread(lines, lines->unread.size, false);
    while (lines->unfinished)
        give_unfinished(lines, lines->unfinished);
    sidl_buffer_free(&lines->unread);
}
