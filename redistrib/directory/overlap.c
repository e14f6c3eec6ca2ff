/* Looks each giver's boxes and loose elements up among those of all givers. */
#include "redistrib/directory/overlap.h"

#include <stdlib.h>

bool redist_refuse_overlap(const struct redist_terms *terms, int32_t rank, int32_t other,
                           const int64_t element[], struct redist_error *error)
{
    const struct redist_text text = redist_join(element, (int32_t)terms->dims, ", ");
    const char *givers = redist_role_name(terms, REDIST_GIVER);
    if (rank == other)
        return redist_refuse(
            error, "%s rank %d offers element (%s) twice. List each index once, or call setCombine.", givers,
            rank, text.text);
    return redist_refuse(
        error,
        "%s ranks %d and %d both offer element (%s). Give each rank's array its global bounds, or "
        "call prmi_set_part; setCombine lets ranks share elements.",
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
    struct redist_error *error;
};

static bool check_box(struct checking *checking, size_t number, size_t box)
{
    const struct redist_posted *notes = checking->givers->notes;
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
        if ((hit.note == number && !has_met_itself && (has_met_itself = true)) ||
            checking->apart[hit.note] == number + 1)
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
    bool is_sound = checking.apart || redist_no_memory(error);
    for (size_t number = 0; is_sound && number < givers->note_count; number++) {
        const struct redist_posted *note = &givers->notes[number];
        if (note->role != REDIST_GIVER)
            continue;
        for (size_t box = 0; is_sound && box < note->sizes.boxes; box++)
            is_sound = check_box(&checking, number, box);
        for (size_t k = 0; is_sound && may_loose_overlap && k < note->sizes.loose; k++)
            is_sound = check_loose(&checking, number, redist_loose_get(note->loose + k * size, size));
    }
    free(checking.hits.each);
    free(checking.apart);
    return is_sound;
}
