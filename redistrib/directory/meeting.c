/* Looks each receiver's boxes and loose elements up among the givers', and each giver's loose elements among
 * the receivers' boxes. */
#include "redistrib/directory/meeting.h"

#include <stdlib.h>

#include "redistrib/directory/overlap.h"

enum { LONGEST_STEP = 5, STEP_BITS = 7, MORE = 1 << STEP_BITS };

/* What the note at hand has in common with one other. */
struct partner {
    bool is_listed;
    enum { UNTRIED, HERE, ELSEWHERE } loose; /* where their loose elements meet, by the other dimensions */
    struct sidl_buffer boxes;                /* pairs of their places in the two notes, by role */
    struct sidl_buffer steps, positions;
    int64_t last; /* of the receiver's positions */
};

struct finding {
    const struct redist_round *round;
    const struct redist_posted *notes;
    int32_t rank;
    struct redist_mail *answers;
    size_t number; /* of the note at hand */
    struct partner *partners;
    uint32_t *listed;
    size_t listed_count;
    struct redist_hits hits;
    bool has_failed;
};

static struct partner *partner_of(struct finding *finding, uint32_t number)
{
    struct partner *partner = &finding->partners[number];
    if (!partner->is_listed)
        finding->listed[finding->listed_count++] = number;
    partner->is_listed = true;
    return partner;
}

/* Whether two boxes meet here. The dimensions `known` are taken from `element`. */
static bool meet_here(struct finding *finding, const struct redist_hit boxes[2], struct redist_dims known,
                      int64_t element[])
{
    const struct redist_round *round = finding->round;
    bool is_met = false;
    finding->has_failed |=
        !redist_first_common(&finding->notes[boxes[0].note], boxes[0].at, &finding->notes[boxes[1].note],
                             boxes[1].at, known, &is_met, element);
    return is_met && redist_round_rank(round, (struct redist_dims){0, round->dims}, element) == finding->rank;
}

static void meet_boxes(struct finding *finding, struct redist_lookup *givers)
{
    const struct redist_posted *note = &finding->notes[finding->number];
    for (uint32_t box = 0; box < note->sizes.boxes && !finding->has_failed; box++) {
        finding->has_failed = !redist_lookup_box(givers, note, box, &finding->hits);
        for (size_t i = 0; i < finding->hits.count; i++) {
            const struct redist_hit both[] = {finding->hits.each[i], {(uint32_t)finding->number, box}};
            int64_t element[REDIST_MAX_DIMS];
            if (meet_here(finding, both, (struct redist_dims){0}, element))
                sidl_put(&partner_of(finding, both[0].note)->boxes, (uint32_t[]){both[0].at, box},
                         2 * sizeof box);
        }
    }
}

/* The sign goes into the lowest bit, so that short steps either way are short numbers. */
static inline void put_step(struct sidl_buffer *to, int64_t step)
{
    if (to->capacity - to->size < LONGEST_STEP && !sidl_buffer_reserve(to, LONGEST_STEP))
        return;
    uint64_t bits = step < 0 ? ~((uint64_t)step << 1) : (uint64_t)step << 1;
    for (; bits >= MORE; bits >>= STEP_BITS)
        to->data[to->size++] = (unsigned char)(bits | MORE);
    to->data[to->size++] = (unsigned char)bits;
}

static void try_partner(struct finding *finding, uint32_t number, int64_t address)
{
    const bool gives = finding->notes[finding->number].role == REDIST_GIVER;
    const struct redist_hit both[] = {{gives ? (uint32_t)finding->number : number, 0},
                                      {gives ? number : (uint32_t)finding->number, 0}};
    int64_t element[REDIST_MAX_DIMS];
    redist_round_indices(finding->round, address, element);
    partner_of(finding, number)->loose =
        meet_here(finding, both, finding->round->keyed, element) ? HERE : ELSEWHERE;
}

static void meet_loose(struct finding *finding, struct redist_lookup *others)
{
    const struct redist_posted *note = &finding->notes[finding->number];
    const size_t size = finding->round->loose_size;
    const bool gives = note->role == REDIST_GIVER;
    for (size_t k = 0; k < note->sizes.loose && !finding->has_failed; k++) {
        const struct redist_loose loose = redist_loose_get(note->loose + k * size, size);
        redist_lookup_ahead(others, note, k);
        finding->has_failed = !redist_lookup_address(others, loose.address, &finding->hits);
        for (size_t i = 0; i < finding->hits.count; i++) {
            const struct redist_hit hit = finding->hits.each[i];
            struct partner *partner = &finding->partners[hit.note];
            if (partner->loose == UNTRIED)
                try_partner(finding, hit.note, loose.address);
            if (partner->loose != HERE)
                continue;
            const int64_t wanted = gives ? hit.at : loose.position;
            put_step(&partner->steps, wanted - partner->last);
            partner->last = wanted;
            sidl_put_u32(&partner->positions, gives ? (uint32_t)loose.position : hit.at);
        }
    }
}

/* `both` has the two notes' numbers by role. */
static void put_meeting(const struct finding *finding, const size_t both[2], enum redist_role role,
                        const struct partner *partner)
{
    struct sidl_buffer *to = &finding->answers->notes[both[role]].bytes;
    const struct redist_posted *peer = &finding->notes[both[redist_other(role)]];
    const size_t extents = (size_t)peer->holding.boxes.dims * sizeof(struct redist_extent);
    uint32_t places[2];
    sidl_put_u32(to, (uint32_t)peer->rank);
    sidl_put_block(to, peer->header.at, peer->header.left);
    sidl_put_u64(to, partner->boxes.size / sizeof places * (sizeof places + extents));
    for (size_t at = 0; at < partner->boxes.size; at += sizeof places) {
        memcpy(places, partner->boxes.data + at, sizeof places);
        for (int each = 0; each < 2; each++)
            sidl_put_u32(to, (uint32_t)*redist_posted_box(&finding->notes[both[each]], places[each]));
        sidl_put(to, redist_posted_extents(peer, places[redist_other(role)]), extents);
    }
    sidl_put_u64(to, partner->positions.size / sizeof(uint32_t));
    const size_t positions = partner->positions.size;
    if (sidl_buffer_reserve(to, 2 * sizeof(uint64_t) + partner->steps.size + positions))
        redist_prepare_pages(to->data + to->size, partner->steps.size + positions);
    sidl_put_block(to, partner->steps.data, partner->steps.size);
    sidl_put_block(to, partner->positions.data, positions);
}

static void put_meetings(struct finding *finding)
{
    const enum redist_role role = finding->notes[finding->number].role;
    while (finding->listed_count > 0) {
        size_t both[2];
        both[role] = finding->number;
        both[redist_other(role)] = finding->listed[--finding->listed_count];
        struct partner *partner = &finding->partners[both[redist_other(role)]];
        finding->has_failed |= partner->boxes.failed || partner->steps.failed || partner->positions.failed;
        if (!finding->has_failed && partner->boxes.size + partner->positions.size > 0) {
            put_meeting(finding, both, REDIST_GIVER, partner);
            put_meeting(finding, both, REDIST_RECEIVER, partner);
        }
        sidl_buffer_free(&partner->boxes);
        sidl_buffer_free(&partner->steps);
        sidl_buffer_free(&partner->positions);
        *partner = (struct partner){0};
    }
}

bool redist_find_meetings(struct redist_lookup *givers, int32_t rank, struct redist_mail *answers)
{
    const size_t count = givers->note_count;
    struct redist_lookup receivers = {0};
    struct finding finding = {givers->round,
                              givers->notes,
                              rank,
                              answers,
                              .partners = calloc(count + 1, sizeof *finding.partners),
                              .listed = calloc(count + 1, sizeof *finding.listed)};
    finding.has_failed = !finding.partners || !finding.listed ||
                         (givers->slots && !redist_lookup_start(&receivers, givers->round, givers->notes,
                                                                count, REDIST_RECEIVER));
    for (; finding.number < count && !finding.has_failed; finding.number++) {
        if (finding.notes[finding.number].role == REDIST_RECEIVER) {
            meet_boxes(&finding, givers);
            meet_loose(&finding, givers);
        } else if (receivers.boxes.count > 0) {
            meet_loose(&finding, &receivers);
        }
        put_meetings(&finding);
    }
    redist_lookup_clear(&receivers);
    free(finding.partners);
    free(finding.listed);
    free(finding.hits.each);
    return !finding.has_failed;
}

struct redist_meeting redist_meeting_get(struct sidl_reader *from)
{
    struct redist_meeting meeting = {.peer = (int32_t)sidl_get_u32(from)};
    meeting.header = sidl_get_block(from);
    meeting.boxes = sidl_get_block(from);
    meeting.pairs = sidl_get_u64(from);
    meeting.steps = sidl_get_block(from);
    meeting.positions = sidl_get_block(from);
    from->failed |= meeting.pairs > meeting.steps.left;
    return meeting;
}

bool redist_meeting_pairs(const struct redist_meeting *meeting, enum redist_role role, int64_t limit,
                          uint64_t pairs[])
{
    const unsigned char *at = meeting->steps.at;
    const unsigned char *end = at + meeting->steps.left;
    uint32_t wanted = 0;
    if (meeting->positions.left != meeting->pairs * sizeof(uint32_t))
        return false;
    for (size_t i = 0; i < meeting->pairs; i++) {
        uint64_t bits = 0;
        for (int shift = 0; shift == 0 || (at[-1] & MORE); shift += STEP_BITS) {
            if (at == end || shift == LONGEST_STEP * STEP_BITS)
                return false;
            bits |= (uint64_t)(*at++ & (MORE - 1)) << shift;
        }
        uint32_t offered;
        wanted += (uint32_t)(bits >> 1 ^ -(bits & 1));
        memcpy(&offered, meeting->positions.at + i * sizeof offered, sizeof offered);
        if ((role == REDIST_GIVER ? offered : wanted) >= limit)
            return false;
        pairs[i] = (uint64_t)wanted << 32 | offered;
    }
    return true;
}
