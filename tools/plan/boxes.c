/* Reads a file of boxes, as a program prints it or a spreadsheet saves it. */
#include "tools/plan/boxes.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "redistrib/part/support.h"
#include "tools/tool.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define SEPARATORS " \t,;\""

enum { MOST_NUMBERS = 1 + 2 * REDIST_MAX_DIMS, LONGEST_QUOTE = 24 };

struct reading {
    const char *path;
    const struct plan_shape *shape;
    struct plan_layout *layout;
    size_t line, capacity;
    int count; /* of the numbers on each line; 0 before the first */
};

#define refuse(reading, format, ...)                                                                         \
    tool_fail(TOOL_FAILED, "%s:%zu: " format, (reading)->path, (reading)->line, __VA_ARGS__)

/* The word is quoted in plain ASCII, which shows what an editor hides and cannot steer a terminal. */
static int refuse_word(const struct reading *reading, char *word)
{
    for (char *at = word; *at; at++)
        if (*at < ' ' || *at > '~')
            *at = '?';
    return refuse(reading,
                  "'%.*s' is no rank or index. A line has a rank, then the first and last index in each "
                  "dimension; a heading or comment begins with #",
                  LONGEST_QUOTE, word);
}

static int check_count(struct reading *reading, int count)
{
    if (reading->count && count != reading->count)
        return refuse(reading, "it has %d numbers, and the lines before it have %d", count, reading->count);
    if (count % 2 == 0 || count < 3 || count / 2 > reading->shape->dims)
        return refuse(reading,
                      "it has %d number%s, not %d: a rank, then the first and last index in each dimension",
                      count, count == 1 ? "" : "s", 1 + 2 * reading->shape->dims);
    reading->count = count;
    return TOOL_OK;
}

static int add_box(struct reading *reading, const int64_t numbers[])
{
    struct plan_layout *layout = reading->layout;
    const int32_t ranks = layout->common.ranks ? layout->common.ranks : INT32_MAX;
    if (numbers[0] < 0 || numbers[0] >= ranks)
        return refuse(reading, "there is no rank %" PRId64 "; ranks are from 0 to %d", numbers[0], ranks - 1);
    struct plan_box box = {.rank = (int32_t)numbers[0], .line = reading->line};
    for (int32_t dim = 0; dim < reading->shape->dims; dim++) {
        const int64_t last = reading->shape->length[dim] - 1;
        const bool is_given = dim < reading->count / 2;
        box.lower[dim] = is_given ? numbers[1 + 2 * dim] : 0;
        box.upper[dim] = is_given ? numbers[2 + 2 * dim] : last;
        if (box.lower[dim] < 0 || box.lower[dim] > box.upper[dim] || box.upper[dim] > last)
            return refuse(reading,
                          "the box has %" PRId64 " to %" PRId64
                          " in dimension %d, where the array has 0 to %" PRId64
                          ". Give its first and last index, counted from 0",
                          box.lower[dim], box.upper[dim], dim, last);
    }
    if (!redist_reserve(&layout->boxes, &reading->capacity, layout->box_count + 1, sizeof box))
        return tool_fail(TOOL_FAILED, "%s is too large for memory", reading->path);
    layout->boxes[layout->box_count++] = box;
    return TOOL_OK;
}

static int read_line(struct reading *reading, char *line)
{
    int64_t numbers[MOST_NUMBERS] = {0};
    int count = 0;
    line[strcspn(line, "#")] = '\0';
    for (char *rest, *word = strtok_r(line, SEPARATORS, &rest); word;
         word = strtok_r(NULL, SEPARATORS, &rest)) {
        char *end;
        errno = 0;
        const int64_t number = strtoll(word, &end, 10);
        if (*end || errno)
            return refuse_word(reading, word);
        if (count < MOST_NUMBERS)
            numbers[count] = number;
        count++;
    }
    if (count == 0)
        return TOOL_OK;
    return check_count(reading, count) ? TOOL_FAILED : add_box(reading, numbers);
}

static int read_lines(struct reading *reading, char *text)
{
    int status = TOOL_OK;
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);
    while (*text && !status) {
        char *line = text, *end = text + strcspn(text, "\r\n");
        text = end + (end[0] == '\r' && end[1] == '\n' ? 2 : *end != '\0');
        *end = '\0';
        reading->line++;
        status = read_line(reading, line);
    }
    return status;
}

static int compare_boxes(const void *left, const void *right)
{
    const struct plan_box *a = left, *b = right;
    return a->rank != b->rank ? a->rank - b->rank : (a->line > b->line) - (a->line < b->line);
}

int plan_read_boxes(const char *path, const struct plan_shape *shape, struct plan_layout *layout)
{
    FILE *file = fopen(path, "re");
    char *text = NULL;
    size_t capacity = 0;
    const ssize_t size = file ? getdelim(&text, &capacity, '\0', file) : -1;
    int status = TOOL_OK;
    if (size < 0 && !(file && feof(file)))
        status = tool_fail(TOOL_FAILED, "cannot read %s: %m", path);
    else if (size > 0 && text[size - 1] == '\0')
        status = tool_fail(TOOL_FAILED, "%s is binary, or UTF-16; save it as plain text in UTF-8", path);
    else if (size > 0)
        status = read_lines(&(struct reading){.path = path, .shape = shape, .layout = layout}, text);
    free(text);
    if (file)
        fclose(file);
    if (status || !layout->boxes)
        return status ? status : tool_fail(TOOL_FAILED, "%s has no boxes", path);
    qsort(layout->boxes, layout->box_count, sizeof *layout->boxes, compare_boxes);
    if (!layout->common.ranks)
        layout->common.ranks = layout->boxes[layout->box_count - 1].rank + 1;
    return TOOL_OK;
}
