/* A selection: the positions along one dimension of a local array that a piece visits, in the piece's order.
 * Its size depends on the period of the two layouts, and not on the length of the array. */
#ifndef REDISTRIB_PLAN_SELECTION_H
#define REDISTRIB_PLAN_SELECTION_H

#include "redistrib/part/support.h"

/* The k-th of `count` positions is `position + k / block * jump + k % block * step`; or, if there is a list,
 * `position + list[k]`. */
struct redist_run {
    int64_t position, count, block, step, jump;
    const int32_t *list;
    int64_t before; /* positions before it in its pattern */
};

/* A pattern of runs with `period` positions, repeated `shift` further on until there are `count`. */
struct redist_section {
    int64_t before, count, period, shift;
    size_t first_run, runs;
};

struct redist_selection {
    int64_t count;
    struct redist_section *sections;
    struct redist_run *runs;
    size_t section_count, section_capacity, run_count, run_capacity;
    bool open;    /* the last section takes further runs */
    bool failed;  /* memory ran out while it was built */
    bool borrows; /* its lists are not its own */
};

static inline struct redist_run redist_even_run(int64_t position, int64_t count, int64_t step)
{
    return (struct redist_run){.position = position, .count = count, .block = count, .step = step};
}

static inline bool redist_run_is_even(const struct redist_run *run)
{
    return !run->list && run->count <= run->block;
}

/* Takes over the run's list. */
void redist_selection_add(struct redist_selection *selection, struct redist_run run);
/* The runs that are added between these two are repeated until they have given `count` positions. */
void redist_selection_begin_pattern(struct redist_selection *selection);
void redist_selection_end_pattern(struct redist_selection *selection, int64_t count, int64_t shift);
void redist_selection_clear(struct redist_selection *selection);

/* Adds positions to a selection: as runs where many are consecutive, and else as lists. All zeros but for the
 * selection is a new one. */
struct redist_collector {
    struct redist_selection *selection;
    int64_t first, count; /* the consecutive ones that came last */
    int32_t *list;
    size_t length, capacity;
};

void redist_collector_break(struct redist_collector *collector);
void redist_collector_end(struct redist_collector *collector);

static inline void redist_collect(struct redist_collector *collector, int64_t position, int64_t count)
{
    if (position != collector->first + collector->count) {
        if (collector->count == 1 && collector->length < collector->capacity && collector->first <= INT32_MAX)
            collector->list[collector->length++] = (int32_t)collector->first;
        else
            redist_collector_break(collector);
        collector->first = position;
        collector->count = 0;
    }
    collector->count += count;
}

/* The same for a whole list from malloc, which it takes. */
void redist_selection_add_list(struct redist_selection *selection, int32_t *positions, size_t count);

/* Reads a selection from any of its positions on. */
struct redist_reader {
    const struct redist_selection *selection;
    const struct redist_section *section;
    size_t run;
    int64_t shift, within_run, left_in_section;
};

void redist_reader_start(struct redist_reader *reader, const struct redist_selection *selection,
                         int64_t from);
/* The next positions, from one to `most` of them. There must be some. */
struct redist_run redist_reader_next(struct redist_reader *reader, int64_t most);

/* Writes `count` positions, from number `from` on, each times `scale`. */
void redist_selection_expand(const struct redist_selection *selection, int64_t from, int64_t count,
                             int64_t scale, int64_t positions[]);

#endif
