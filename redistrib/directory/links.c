/* Lends each link to the receivers that have its target, looking once for a whole run of targets. */
#include "redistrib/directory/links.h"

#include <stdlib.h>

#include "redistrib/directory/lookup.h"

struct forwarding {
    struct redist_lookup receivers;
    struct redist_hits hits;
    struct redist_mail *answers;
    int64_t addresses;
    struct redist_error *error;
};

static void put_shift(struct sidl_buffer *to, struct redist_shift shift)
{
    struct redist_shift last = {0};
    if (to->size > 0)
        memcpy(&last, to->data + to->size - sizeof last, sizeof last);
    if (to->size > 0 && last.by == shift.by && last.count <= UINT32_MAX - shift.count) {
        to->size -= sizeof last;
        shift.count += last.count;
    }
    sidl_put(to, &shift, sizeof shift);
}

/* How many of the links, from the first, have targets less than `reach` after the first one's. */
static size_t count_within(const struct redist_link links[], size_t count, int64_t reach)
{
    size_t within = 1;
    while (within < count && (uint64_t)links[within].target - links->target < (uint64_t)reach)
        within++;
    return within;
}

static bool forward(struct forwarding *forwarding, struct redist_links *owner,
                    const struct redist_link *links, size_t count)
{
    const struct redist_hits *hits = &forwarding->hits;
    for (size_t some; count > 0; links += some, count -= some) {
        const size_t most = count < UINT32_MAX ? count : UINT32_MAX;
        int64_t reach = 1;
        if (links->target >= forwarding->addresses)
            return redist_damaged(forwarding->error);
        some = count_within(links, most, 1);
        /* Links in no order would pay for a second look, and gain nothing. */
        const bool ascends = some < most && links[some].target == links->target + 1;
        if (!redist_lookup_address(&forwarding->receivers, links->target, &forwarding->hits) ||
            (ascends && !redist_lookup_reach(&forwarding->receivers, links->target, &reach)))
            return redist_no_memory(forwarding->error);
        some = reach > 1 ? count_within(links, most, reach) : some;
        for (size_t i = 0; i < hits->count; i++) {
            const struct redist_hit *hit = &hits->each[i];
            struct redist_note *answer = &forwarding->answers->notes[hit->note];
            if (!redist_loan_add(&answer->loan, owner, links, some))
                return redist_no_memory(forwarding->error);
            put_shift(&answer->bytes, (struct redist_shift){(uint32_t)some, hit->at - links->target});
        }
    }
    return true;
}

bool redist_forward_links(const struct redist_round *round, const struct redist_posted notes[], size_t count,
                          struct redist_mail *answers, struct redist_error *error)
{
    struct forwarding forwarding = {
        .answers = answers, .addresses = redist_volume(round->extents, round->keyed), .error = error};
    bool is_done = (redist_lookup_start(&forwarding.receivers, round, notes, count, REDIST_RECEIVER) &&
                    redist_lookup_add_loose(&forwarding.receivers, REDIST_RECEIVER)) ||
                   redist_no_memory(error);
    for (size_t i = 0; i < count; i++) {
        const struct redist_loan *loan = notes[i].links;
        for (size_t k = 0; is_done && k < loan->count; k++)
            is_done =
                forward(&forwarding, *loan->owners, loan->stretches[k].first, redist_stretch_length(loan, k));
    }
    for (size_t i = 0; i < count; i++)
        if (answers->notes[i].loan.links > 0)
            sidl_put_u64(&answers->notes[i].bytes, answers->notes[i].loan.links);
    redist_lookup_clear(&forwarding.receivers);
    free(forwarding.hits.each);
    return is_done;
}

static struct redist_shift shift_of(const struct redist_note *answer, size_t number)
{
    struct redist_shift shift;
    memcpy(&shift, answer->bytes.data + number * sizeof shift, sizeof shift);
    return shift;
}

bool redist_links_open(struct redist_note *answer, struct redist_error *error)
{
    struct sidl_buffer *bytes = &answer->bytes;
    uint64_t links = 0;
    if (bytes->size % sizeof links != 0)
        return redist_damaged(error);
    if (bytes->size > 0)
        memcpy(&links, bytes->data + (bytes->size -= sizeof links), sizeof links);
    if (!redist_note_lend(answer, links, error))
        return false;
    for (size_t i = 0; i < bytes->size / sizeof(struct redist_shift); i++)
        links -= shift_of(answer, i).count;
    return links == 0 || redist_damaged(error);
}

bool redist_links_next(struct redist_link_reader *reader)
{
    const struct redist_note *answers = reader->answers->notes;
    if (reader->left_in_stretch > 0) {
        reader->first += reader->count;
    } else {
        while (reader->answer < reader->answers->count &&
               reader->stretch == answers[reader->answer].loan.count)
            *reader = (struct redist_link_reader){reader->answers, .answer = reader->answer + 1};
        if (reader->answer == reader->answers->count)
            return false;
        const struct redist_loan *loan = &answers[reader->answer].loan;
        reader->first = loan->stretches[reader->stretch].first;
        reader->left_in_stretch = redist_stretch_length(loan, reader->stretch++);
    }
    while (reader->left_in_shift == 0) {
        const struct redist_shift shift = shift_of(&answers[reader->answer], reader->shift++);
        reader->left_in_shift = shift.count;
        reader->by = shift.by;
    }
    reader->count = (size_t)redist_min((int64_t)reader->left_in_stretch, (int64_t)reader->left_in_shift);
    reader->left_in_stretch -= reader->count;
    reader->left_in_shift -= reader->count;
    return true;
}
