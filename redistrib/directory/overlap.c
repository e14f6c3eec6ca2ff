/* Looks each giver's boxes and loose elements up among those of all givers. */
#include "redistrib/directory/overlap.h"

#include <stdlib.h>

#include "redistrib/plan/cover.h"

/* Lines that interleave, as strided ranges do, meet by their hulls and then miss each other. After so many
 * misses for each box, one sweep over all is quicker than trying the remaining pairs. */
enum { MISSES_FOR_EACH = 2 };

bool redist_refuse_overlap(const struct redist_terms *terms, int32_t rank, int32_t other,
                           const int64_t element[], struct redist_error *error)
{
    const struct redist_text text = redist_join(element, (int32_t)terms->dims, ", ");
    const char *givers = redist_role_name(terms, REDIST_GIVER);
    if (rank == other)
        return redist_refuse(
            error, "%s rank %d offers element (%s) twice. List each index once, or call setCombine.", givers,
            rank, text.text);
    return redist_refuse(error,
                         "%s ranks %d and %d both offer element (%s). Give each rank's array its global "
                         "bounds (in Fortran, NAME_lower; in Python, prmi.at), or "
                         "a part without the others' elements; setCombine lets ranks share elements.",
                         givers, rank < other ? rank : other, rank < other ? other : rank, text.text);
}

bool redist_first_common(const struct redist_posted *giver, size_t box, const struct redist_posted *other,
                         size_t other_box, struct redist_dims known, bool *is_met, int64_t element[])
{
    *is_met = true;
    for (int32_t dim = 0; *is_met && dim < giver->holding.dims; dim++) {
        if (redist_among(known, dim))
            continue;
        const struct redist_line lines[] = {redist_posted_line(giver, box, dim),
                                            redist_posted_line(other, other_box, dim)};
        if (!redist_lines_first(&lines[0], &lines[1], is_met, &element[dim]))
            return false;
    }
    return true;
}

struct checking {
    struct redist_lookup *givers;
    struct redist_hits hits;
    size_t *apart; /* for each note, one more than the last that its lines were found to miss */
    size_t misses; /* between boxes */
    struct redist_error *error;
};

static bool check_box(struct checking *checking, struct redist_hit which)
{
    const struct redist_posted *notes = checking->givers->notes;
    const size_t number = which.note;
    const size_t box = which.at;
    if (!redist_lookup_box(checking->givers, &notes[number], box, &checking->hits))
        return redist_no_memory(checking->error);
    for (size_t i = 0; i < checking->hits.count; i++) {
        const struct redist_hit hit = checking->hits.each[i];
        int64_t element[REDIST_MAX_DIMS];
        bool is_met;
        if (hit.note < number || (hit.note == number && hit.at <= box))
            continue;
        if (!redist_first_common(&notes[number], box, &notes[hit.note], hit.at, (struct redist_dims){0},
                                 &is_met, element))
            return redist_no_memory(checking->error);
        if (is_met)
            return redist_refuse_overlap(checking->givers->round->terms, notes[number].rank,
                                         notes[hit.note].rank, element, checking->error);
        checking->misses++;
    }
    return true;
}

static bool has_element(const struct redist_line lines[], int32_t dims, const int64_t element[])
{
    bool is_met = true;
    int64_t index;
    for (int32_t dim = 0; is_met && dim < dims; dim++)
        if (!redist_lines_first(&lines[dim], &(struct redist_line){.range = {element[dim], 1, 0}}, &is_met,
                                &index))
            return false;
    return is_met;
}

/* Gives the number of the box to go on with: one that overlaps a later one, or else the end. If it cannot
 * tell, that is `next`. */
static size_t sweep_boxes(const struct redist_lookup *givers, size_t next)
{
    const int32_t dims = givers->round->dims;
    const size_t count = givers->boxes.count - next;
    struct redist_line *lines = redist_allocate(count * (size_t)dims, sizeof *lines);
    int64_t element[REDIST_MAX_DIMS];
    for (size_t i = 0; lines && i < count; i++) {
        const struct redist_hit box = givers->boxes.each[next + i];
        for (int32_t dim = 0; dim < dims; dim++)
            lines[i * (size_t)dims + (size_t)dim] = redist_posted_line(&givers->notes[box.note], box.at, dim);
    }
    const enum redist_search overlap =
        lines ? redist_find_shared(dims, lines, count, element) : REDIST_UNKNOWN;
    size_t skipped = 0;
    while (overlap == REDIST_FOUND && skipped < count &&
           !has_element(&lines[skipped * (size_t)dims], dims, element))
        skipped++;
    free(lines);
    return overlap == REDIST_NOT_FOUND ? next + count : skipped < count ? next + skipped : next;
}

static bool check_boxes(struct checking *checking)
{
    const struct redist_hits *boxes = &checking->givers->boxes;
    bool has_swept = false;
    for (size_t next = 0; next < boxes->count;) {
        if (!has_swept && checking->misses > MISSES_FOR_EACH * boxes->count) {
            next = sweep_boxes(checking->givers, next);
            has_swept = true;
        } else if (!check_box(checking, boxes->each[next++])) {
            return false;
        }
    }
    return true;
}

static bool check_loose(struct checking *checking, size_t number, struct redist_loose loose)
{
    const struct redist_round *round = checking->givers->round;
    const struct redist_posted *notes = checking->givers->notes;
    if (!redist_lookup_address(checking->givers, loose.address, &checking->hits))
        return redist_no_memory(checking->error);
    bool has_met_itself = false;
    for (size_t i = 0; checking->hits.count > 1 && i < checking->hits.count; i++) {
        const struct redist_hit hit = checking->hits.each[i];
        int64_t element[REDIST_MAX_DIMS];
        bool is_met;
        const bool is_itself = hit.note == number && !has_met_itself;
        has_met_itself |= is_itself;
        if (is_itself || checking->apart[hit.note] == number + 1)
            continue;
        if (!redist_first_common(&notes[number], 0, &notes[hit.note], 0, round->keyed, &is_met, element))
            return redist_no_memory(checking->error);
        checking->apart[hit.note] = number + 1;
        redist_round_indices(round, loose.address, element);
        if (is_met)
            return redist_refuse_overlap(round->terms, notes[number].rank, notes[hit.note].rank, element,
                                         checking->error);
    }
    return true;
}

bool redist_check_overlaps(struct redist_lookup *givers, struct redist_error *error)
{
    const size_t size = givers->round->loose_size;
    const bool may_loose_overlap = givers->next || givers->boxes.count > 0;
    struct checking checking = {givers, .apart = calloc(givers->note_count + 1, sizeof(size_t)),
                                .error = error};
    bool is_sound = (checking.apart || redist_no_memory(error)) && check_boxes(&checking);
    for (size_t number = 0; is_sound && may_loose_overlap && number < givers->note_count; number++) {
        const struct redist_posted *note = &givers->notes[number];
        for (size_t k = 0; is_sound && note->role == REDIST_GIVER && k < note->sizes.loose; k++)
            is_sound = check_loose(&checking, number, redist_loose_get(note->loose + k * size, size));
    }
    free(checking.hits.each);
    free(checking.apart);
    return is_sound;
}
