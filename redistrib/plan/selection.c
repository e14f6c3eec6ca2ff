/* Builds and reads selections. */
#include "redistrib/plan/selection.h"

#include <stdlib.h>

/* A pattern of runs this short on average is copied faster from a list, which is made at least so long. */
enum { SHORT_RUN = 8, LIST_LENGTH = 256 };
/* So many consecutive positions are worth the break in a list. */
enum { WORTHWHILE_RUN = 32 };

static struct redist_run simplified(struct redist_run run)
{
    if (run.list)
        return run;
    if (run.count <= run.block || run.jump == run.block * run.step)
        return redist_even_run(run.position, run.count, run.step);
    return run.block == 1 ? redist_even_run(run.position, run.count, run.jump) : run;
}

static bool extend(struct redist_run *last, const struct redist_run *run)
{
    if (!redist_run_is_even(last) || !redist_run_is_even(run))
        return false;
    int64_t step = last->count > 1 ? last->step : run->count > 1 ? run->step : run->position - last->position;
    if ((run->count > 1 && run->step != step) || run->position != last->position + last->count * step)
        return false;
    last->step = step;
    last->count += run->count;
    last->block = last->count;
    return true;
}

static bool open_section(struct redist_selection *selection)
{
    if (!redist_reserve(&selection->sections, &selection->section_capacity, selection->section_count + 1,
                        sizeof *selection->sections))
        return false;
    selection->sections[selection->section_count++] =
        (struct redist_section){.before = selection->count, .first_run = selection->run_count};
    selection->open = true;
    return true;
}

void redist_selection_add(struct redist_selection *selection, struct redist_run run)
{
    if (run.count > 0 && !selection->failed)
        selection->failed =
            (!selection->open && !open_section(selection)) ||
            !redist_reserve(&selection->runs, &selection->run_capacity, selection->run_count + 1, sizeof run);
    if (run.count == 0 || selection->failed) {
        if (!selection->borrows)
            free((void *)run.list);
        return;
    }
    struct redist_section *section = &selection->sections[selection->section_count - 1];
    run = simplified(run);
    run.before = section->period;
    if (section->runs == 0 || !extend(&selection->runs[selection->run_count - 1], &run)) {
        selection->runs[selection->run_count++] = run;
        section->runs++;
    }
    section->period += run.count;
    section->count += run.count;
    selection->count += run.count;
}

void redist_selection_begin_pattern(struct redist_selection *selection)
{
    selection->open = false;
}

/* Replaces the runs of the last section by a list of some whole periods. */
static void list_pattern(struct redist_selection *selection, struct redist_section *section)
{
    int64_t periods = redist_min((LIST_LENGTH - 1) / section->period + 1, section->count / section->period);
    int64_t length = periods * section->period;
    int32_t *list = malloc((size_t)length * sizeof *list);
    if (!list) {
        selection->failed = true;
        return;
    }
    int64_t positions[LIST_LENGTH];
    for (int64_t from = 0; from < length; from += LIST_LENGTH) {
        int64_t count = redist_min(LIST_LENGTH, length - from);
        redist_selection_expand(selection, section->before + from, count, 1, positions);
        for (int64_t k = 0; k < count; k++)
            list[from + k] = (int32_t)positions[k];
    }
    selection->runs[section->first_run] = (struct redist_run){.count = length, .list = list};
    selection->run_count = section->first_run + 1;
    section->runs = 1;
    section->period = length;
    section->shift *= periods;
}

void redist_selection_end_pattern(struct redist_selection *selection, int64_t count, int64_t shift)
{
    if (!selection->open || selection->failed)
        return;
    selection->open = false;
    struct redist_section *section = &selection->sections[selection->section_count - 1];
    struct redist_run *first = &selection->runs[section->first_run];
    section->count = count;
    section->shift = shift;
    selection->count = section->before + count;
    if (section->runs == 1 && redist_run_is_even(first)) {
        first->count = count;
        first->jump = shift;
        *first = simplified(*first);
        section->period = count;
    } else if (section->period < (int64_t)section->runs * SHORT_RUN) {
        list_pattern(selection, section);
    }
}

void redist_selection_clear(struct redist_selection *selection)
{
    for (size_t i = 0; i < selection->run_count && !selection->borrows; i++)
        free((void *)selection->runs[i].list);
    free(selection->runs);
    free(selection->sections);
    *selection = (struct redist_selection){0};
}

static void end_list(struct redist_collector *collector)
{
    if (collector->length == 0)
        return;
    int32_t *list = realloc(collector->list, collector->length * sizeof *list);
    redist_selection_add(collector->selection, (struct redist_run){.count = (int64_t)collector->length,
                                                                   .list = list ? list : collector->list});
    collector->list = NULL; /* NOLINT(clang-analyzer-unix.Malloc): the selection has taken it */
    collector->length = collector->capacity = 0;
}

void redist_collector_break(struct redist_collector *collector)
{
    const int64_t count = collector->count;
    if (count >= WORTHWHILE_RUN || collector->first + count > INT32_MAX) {
        end_list(collector);
        redist_selection_add(collector->selection, redist_even_run(collector->first, count, 1));
    } else if (redist_reserve(&collector->list, &collector->capacity, collector->length + (size_t)count,
                              sizeof *collector->list)) {
        for (int64_t k = 0; k < count; k++)
            collector->list[collector->length++] = (int32_t)(collector->first + k);
    } else {
        collector->selection->failed = true;
    }
    collector->count = 0;
}

void redist_collector_end(struct redist_collector *collector)
{
    redist_collector_break(collector);
    end_list(collector);
}

/* A worthwhile run has two of the samples in it. */
static bool may_have_run(const int32_t positions[], size_t count)
{
    enum { APART = WORTHWHILE_RUN / 2 };
    for (size_t i = APART; i < count; i += APART)
        if (positions[i] - positions[i - APART] == APART && positions[i] - positions[i - 1] == 1 &&
            positions[i] - positions[i - APART / 2] == APART / 2)
            return true;
    return count < WORTHWHILE_RUN;
}

void redist_selection_add_list(struct redist_selection *selection, int32_t *positions, size_t count)
{
    if (!may_have_run(positions, count)) {
        redist_selection_add(selection, (struct redist_run){.count = (int64_t)count, .list = positions});
        return;
    }
    struct redist_collector collector = {.selection = selection};
    for (size_t i = 0; i < count; i++)
        redist_collect(&collector, positions[i], 1);
    redist_collector_end(&collector);
    free(positions);
}

void redist_reader_start(struct redist_reader *reader, const struct redist_selection *selection, int64_t from)
{
    const struct redist_section *section = selection->sections;
    section += redist_last_not_after(&section->before, sizeof *section, selection->section_count, from);
    const struct redist_run *runs = selection->runs + section->first_run;
    int64_t within = from - section->before;
    int64_t within_pattern = within % section->period;
    size_t run = redist_last_not_after(&runs->before, sizeof *runs, section->runs, within_pattern);
    *reader = (struct redist_reader){.selection = selection,
                                     .section = section,
                                     .run = run,
                                     .shift = within / section->period * section->shift,
                                     .within_run = within_pattern - runs[run].before,
                                     .left_in_section = section->count - within};
}

struct redist_run redist_reader_next(struct redist_reader *reader, int64_t most)
{
    if (reader->left_in_section == 0)
        *reader = (struct redist_reader){.selection = reader->selection,
                                         .section = reader->section + 1,
                                         .left_in_section = reader->section[1].count};
    const struct redist_run *whole = &reader->selection->runs[reader->section->first_run + reader->run];
    struct redist_run run = *whole;
    int64_t skipped = reader->within_run;
    run.position += reader->shift;
    run.count = redist_min(redist_min(run.count - skipped, most), reader->left_in_section);
    if (run.list) {
        run.list += skipped;
    } else if (skipped) {
        run.position += skipped / run.block * run.jump + skipped % run.block * run.step;
        if (skipped % run.block)
            run.count = redist_min(run.count, run.block - skipped % run.block);
    }
    reader->left_in_section -= run.count;
    reader->within_run += run.count;
    if (reader->within_run == whole->count) {
        reader->within_run = 0;
        if (++reader->run == reader->section->runs) {
            reader->run = 0;
            reader->shift += reader->section->shift;
        }
    }
    return run;
}

void redist_selection_expand(const struct redist_selection *selection, int64_t from, int64_t count,
                             int64_t scale, int64_t positions[])
{
    struct redist_reader reader;
    redist_reader_start(&reader, selection, from);
    while (count > 0) {
        struct redist_run run = redist_reader_next(&reader, count);
        count -= run.count;
        for (int64_t k = 0; run.list && k < run.count; k++)
            *positions++ = (run.position + run.list[k]) * scale;
        for (int64_t left = run.count; !run.list && left > 0; left -= run.block, run.position += run.jump)
            for (int64_t k = 0; k < redist_min(left, run.block); k++)
                *positions++ = (run.position + k * run.step) * scale;
    }
}
