/* Reads a round's notes, and answers those about routes. */
#include "redistrib/directory/answer.h"

#include <stdlib.h>

#include "redistrib/directory/links.h"
#include "redistrib/directory/meeting.h"
#include "redistrib/directory/overlap.h"

static bool answer_routes(const struct redist_mail *notes, int32_t rank, struct redist_mail *answers,
                          struct redist_error *error)
{
    const struct redist_note *own = notes->count ? &notes->notes[notes->count - 1] : NULL;
    if (!own || !own->callee || own->rank != rank)
        return true;
    for (const struct redist_note *note = notes->notes; note < own; note++) {
        if (note->callee || note->bytes.size != sizeof(uint64_t))
            return redist_damaged(error);
        sidl_put_u64(&answers->notes[notes->count - 1].bytes, (uint64_t)note->rank);
        sidl_put(&answers->notes[notes->count - 1].bytes, note->bytes.data, note->bytes.size);
    }
    return true;
}

static bool answer_elements(const struct redist_round *round, int32_t rank,
                            const struct redist_posted notes[], size_t count, struct redist_mail *answers,
                            struct redist_error *error)
{
    const struct redist_terms *terms = round->terms;
    struct redist_lookup givers;
    const bool is_done = ((redist_lookup_start(&givers, round, notes, count, REDIST_GIVER) &&
                           redist_lookup_add_loose(&givers, REDIST_GIVER)) ||
                          redist_no_memory(error)) &&
                         (terms->combination != REDIST_REFUSE || terms->is_tiled[REDIST_GIVER] ||
                          redist_check_overlaps(&givers, error)) &&
                         (redist_find_meetings(&givers, rank, answers) || redist_no_memory(error));
    redist_lookup_clear(&givers);
    return is_done;
}

static bool answer_holdings(const struct redist_round *round, int32_t rank, struct redist_mail *notes,
                            struct redist_mail *answers, struct redist_error *error)
{
    struct redist_posted *posted = calloc(notes->count + 1, sizeof *posted);
    bool is_done = posted || redist_no_memory(error);
    for (size_t i = 0; is_done && i < notes->count; i++)
        is_done = redist_note_read(round, &notes->notes[i], &posted[i], error);
    if (is_done && round->is_for_links)
        is_done = redist_forward_links(round, posted, notes->count, answers, error);
    else if (is_done)
        is_done = answer_elements(round, rank, posted, notes->count, answers, error);
    for (size_t i = 0; posted && i < notes->count; i++)
        redist_header_clear(&posted[i].holding);
    free(posted);
    return is_done;
}

bool redist_answer(const struct redist_terms *terms, int32_t round, int32_t rank, struct redist_mail *notes,
                   struct redist_mail *answers, struct redist_error *error)
{
    const struct redist_round this_round = redist_round_of(terms, round);
    bool is_done = true;
    redist_mail_sort(notes);
    for (size_t i = 0; is_done && i < notes->count; i++)
        is_done =
            redist_mail_add(answers, notes->notes[i].callee, notes->notes[i].rank) || redist_no_memory(error);
    is_done = is_done &&
              (terms->way == REDIST_WAY_ROUTES ? answer_routes(notes, rank, answers, error)
                                               : answer_holdings(&this_round, rank, notes, answers, error));
    for (size_t i = 0; is_done && i < answers->count; i++)
        is_done = !answers->notes[i].bytes.failed || redist_no_memory(error);
    for (size_t i = 0; !is_done && i < answers->count; i++)
        redist_note_empty(&answers->notes[i]);
    redist_mail_clear(notes);
    return is_done;
}
