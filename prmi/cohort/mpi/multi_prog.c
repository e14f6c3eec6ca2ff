/* Reads which tasks each line of a --multi-prog file starts, as slurmstepd does. */
#include "prmi/cohort/mpi/multi_prog.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* srun refuses longer lines than 16 KiB. */
enum { LINE_BYTES = 1 << 16 };

static const char BLANKS[] = " \t\n\v\f\r";

/* A task's first line holds. */
static void give(long first, long last, int line, int size, int lines[])
{
    for (long task = first; task <= last && task < size; task++)
        if (!lines[task])
            lines[task] = line;
}

/* tasks: "*" | range ("," range)*
 * range: number | number "-" number */
static bool give_tasks(char *tasks, int line, int size, int lines[])
{
    if (strcmp(tasks, "*") == 0) {
        give(0, size, line, size, lines);
        return true;
    }
    char *rest;
    for (char *range = strtok_r(tasks, ",", &rest); range; range = strtok_r(NULL, ",", &rest)) {
        char *end;
        const long first = strtol(range, &end, 10);
        const long last = *end == '-' ? strtol(end + 1, &end, 10) : first;
        if (!isdigit((unsigned char)*range) || *end)
            return false;
        give(first, last, line, size, lines);
    }
    return true;
}

static bool read_lines(FILE *file, char *text, int size, int lines[])
{
    bool goes_on = false;
    for (int line = 1; fgets(text, LINE_BYTES, file); line++) {
        const size_t length = strcspn(text, "\n");
        if (length == 0)
            continue;
        const bool is_continuation = goes_on;
        goes_on = text[length - 1] == '\\';
        char *rest;
        char *tasks = strtok_r(text, BLANKS, &rest);
        if (is_continuation || !tasks || *tasks == '#')
            continue;
        if (!strtok_r(NULL, BLANKS, &rest) || !give_tasks(tasks, line, size, lines))
            return false;
    }
    return true;
}

bool prmi_multi_prog_read(FILE *file, int size, int lines[])
{
    memset(lines, 0, (size_t)size * sizeof *lines);
    char *text = malloc(LINE_BYTES);
    bool is_whole = text && read_lines(file, text, size, lines);
    free(text);
    for (int task = 0; task < size; task++)
        is_whole = is_whole && lines[task];
    return is_whole;
}
